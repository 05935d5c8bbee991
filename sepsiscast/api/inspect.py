"""What is found in some records, what is wrong with them, and a draft of their mapping."""

import os
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from sepsiscast.errors import SepsiscastError, Setting
from sepsiscast.evaluation.plain_tables import aligned
from sepsiscast.evaluation.profile import unit_doubts
from sepsiscast.events.kinds import is_events
from sepsiscast.events.survey import Unmapped, survey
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

if TYPE_CHECKING:
    import polars as pl

_MOST_CODES_SHOWN = 20


class VariableFound(NamedTuple):
    name: str
    source: str  # The column or the codes; empty if there is none.
    source_unit: str
    unit: str  # Ours, which the medians are in.
    median: float | None
    per_day: float  # Measurements in a patient-day.
    training_median: float | None
    training_per_day: float | None


@dataclass(frozen=True)
class Inspection:
    stays: int
    hours: int
    septic: int | None  # None where there are no labels.
    variables: list[VariableFound]
    problems: list[SepsiscastError]  # Each would stop a run.
    notes: list[str]
    unused: list[str]  # Columns that are not read.
    unmapped: list[Unmapped]  # Codes of events that are not read, from the commonest.
    draft: str  # A mapping, as TOML.

    def to_frame(self) -> "pl.DataFrame":
        import polars as pl

        return pl.DataFrame(self.variables, list(VariableFound._fields), orient="row", infer_schema_length=None)

    def worded(self, word: Callable[[Setting], str]) -> str:
        return "\n\n".join(self._sections(word))

    def __str__(self) -> str:
        return self.worded(str)

    def _sections(self, word: Callable[[Setting], str]) -> Iterator[str]:
        if self.stays:
            outcomes = "no labels" if self.septic is None else f"{self.septic:,} septic"
            yield f"{self.stays:,} stay(s), {self.hours:,} hours, {outcomes}."
            header = ["Variable", "Source", "Unit", "Median", "In training", "A day", "In training"]
            yield aligned([header, *(_row(variable) for variable in self.variables if variable.source)])
        if self.unused:
            yield f"Not read: {', '.join(map(repr, self.unused))}."
        if self.unmapped:
            codes = self.unmapped[:_MOST_CODES_SHOWN]
            rows = [
                [each.code, f"{each.rows:,}", ", ".join(each.units[:3]), each.description[:40], each.suggestion or ""]
                for each in codes
            ]
            title = f"The commonest of {len(self.unmapped):,} unmapped code(s):\n"
            yield title + aligned([["Code", "Rows", "Units", "Description", "May be"], *rows])
        if self.notes:
            yield "\n".join(self.notes)
        assumed = " The figures above assume the first remedy of each." * bool(self.stays and _remedies(self.problems))
        title = (
            f"{len(self.problems)} problem(s) would stop a run.{assumed}"
            if self.problems
            else "Nothing would stop a run."
        )
        yield "\n".join([title, *(f"- {problem.worded(word)}" for problem in self.problems)])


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
    text = draft_text(with_settings(resolved, _remedies(problems)), remarks, _parent(mapping, resolved))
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


def _remedies(problems: list[SepsiscastError]) -> list[Setting]:
    return [setting for problem in problems for setting in problem.settings if setting.likely]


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


def _row(found: VariableFound) -> list[str]:
    medians = ("" if value is None else f"{value:.4g}" for value in (found.median, found.training_median))
    rates = ("" if value is None else f"{value:.1f}" for value in (found.per_day, found.training_per_day))
    source = found.source[:40] + f" ({found.source_unit[:24]})" * (found.source_unit != found.unit)
    return [found.name, source, found.unit, *medians, *rates]
