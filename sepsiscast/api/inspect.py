"""What is found in some records, what is wrong with them, and a draft of their mapping."""

import os
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np

from sepsiscast.api.inspection import Inspection, VariableFound, likely_remedies
from sepsiscast.evaluation.differences import unit_doubts
from sepsiscast.events.kinds import is_events
from sepsiscast.events.survey import survey
from sepsiscast.loading.trial import try_reading, with_settings
from sepsiscast.model.catalog import ModelChoice, resolve_model
from sepsiscast.model.model import Model
from sepsiscast.records.cohort import Cohort
from sepsiscast.records.verdict import synonyms_in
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
    if is_events(data, resolved):
        found = survey(data, resolved, workers, model.needs)
        cohort, problems, notes = found.cohort, found.problems, found.notes
        unmapped, codes = found.unmapped, found.draft
        sources = {name: (", ".join(each), ", ".join(found.units[name])) for name, each in found.codes.items()}
    else:
        cohort, evidence, problems = try_reading(data, resolved, workers, model.needs)
        sources = {name: (found.column, found.unit or "") for name, found in evidence.found.items()}
        synonyms, unmapped, codes = synonyms_in(evidence), [], ""
        notes = [f"Read {', '.join(synonyms)}."] * bool(synonyms) + list(cohort.findings.problems if cohort else ())
    variables = list(_variables(cohort, sources, model)) if cohort else []
    doubts = unit_doubts(cohort, model.provenance.get("profile")) if cohort else {}
    unused = list(cohort.findings.unused if cohort else ())
    remarks = [*map(str, problems), *[f"Not read: {', '.join(unused)}."] * bool(unused)]
    text = draft_text(with_settings(resolved, likely_remedies(problems)), remarks, _parent(mapping, resolved))
    inspection = Inspection(
        len(cohort or ()),
        len(cohort.values) if cohort else 0,
        int(cohort.septic.sum()) if cohort and cohort.labelled else None,
        variables,
        problems,
        [*notes, *(doubts[each.name] for each in variables if each.name in doubts and each.source_unit == each.unit)],
        unused,
        unmapped,
        f"{text}\n{codes}" if codes else text,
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
    trained, days = (model.provenance.get("profile") or {}).get("variables", {}), int(cohort.spans.sum()) / 24
    for variable in cohort.schema:
        values, facts = cohort.column(variable.name), trained.get(variable.name, {})
        values = values[~np.isnan(values)]
        source, unit = sources.get(variable.name, ("stays" * (len(values) > 0), ""))
        yield VariableFound(
            variable.name,
            source,
            unit or variable.unit,
            variable.unit,
            float(np.median(values)) if len(values) else None,
            len(values) / days,
            (facts.get("quartiles") or [None] * 3)[1],
            facts.get("per_day"),
        )
