"""What is found in some records, what is wrong with them, and a draft of their mapping."""

import os
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from sepsiscast.api.inspection import Inspection, VariableFound, likely_remedies
from sepsiscast.evaluation.profile import median_of, values_a_day
from sepsiscast.evaluation.unit_doubts import unit_doubts
from sepsiscast.events.code_draft import draft_codes
from sepsiscast.loading.trial import try_reading, with_settings
from sepsiscast.model.catalog import ModelChoice, resolve_model
from sepsiscast.model.model import Model
from sepsiscast.records.cohort import Cohort
from sepsiscast.schema.draft import draft_text
from sepsiscast.schema.layout import Layout
from sepsiscast.schema.mapping import Mapping, MappingChoice, resolve_mapping
from sepsiscast.workers import Workers
from sepsiscast.writing.files import check_replaceable, write_whole


def inspect(
    data: Any,
    model: ModelChoice = None,
    *,
    draft: str | os.PathLike[str] | None = None,
    mapping: MappingChoice = None,
    declared: Mapping | None = None,
    jobs: int | None = None,
) -> Inspection:
    """Each variable beside the model's training data, and every problem. `draft` is where to write the mapping."""
    model, resolved, workers = resolve_model(model), resolve_mapping(mapping, declared), Workers(jobs)
    cohort, sources, problems, notes, unmapped = try_reading(data, resolved, workers, model.needs)
    variables = list(_variables(cohort, sources, model)) if cohort else []
    doubts = unit_doubts(cohort, model.trained_variables) if cohort else {}
    unused = list(cohort.findings.unused if cohort else ())
    remarks = [*map(str, problems), *[f"Not read: {', '.join(unused)}."] * bool(unused)]
    text = draft_text(with_settings(resolved, likely_remedies(problems)), remarks, _parent(mapping, resolved))
    inspection = Inspection(
        len(cohort or ()),
        len(cohort.values) if cohort else 0,
        cohort.septic_count if cohort else None,
        variables,
        problems,
        [*notes, *doubts.values()],
        unused,
        unmapped,
        text + draft_codes(unmapped),
    )
    if draft is not None:
        content = inspection.draft.encode()
        check_replaceable(Path(draft), "this very draft", lambda old: old.read_bytes() == content)
        write_whole(Path(draft), content)
    return inspection


def _parent(choice: MappingChoice, mapping: Mapping) -> str | None:
    if choice is None or isinstance(choice, Mapping) or mapping.layout == Layout():
        return None
    return os.path.abspath(choice) if os.path.isfile(choice) else os.fspath(choice)


def _variables(cohort: Cohort, sources: dict[str, tuple[str, str]], model: Model) -> Iterator[VariableFound]:
    for variable, rate in zip(cohort.schema, values_a_day(cohort).values(), strict=True):
        source, unit = sources.get(variable.name, ("stays" if rate else "", ""))
        facts = model.trained_variables.get(variable.name, {})
        yield VariableFound(
            variable.name,
            source,
            unit or variable.unit,
            variable.unit,
            median_of(cohort, variable.name),
            rate,
            (facts.get("quartiles") or [None] * 3)[1],
            facts.get("per_day"),
        )
