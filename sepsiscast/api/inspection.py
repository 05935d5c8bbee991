"""What `inspect` returns, and how it reads as text."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import TYPE_CHECKING, NamedTuple

from sepsiscast.errors import SepsiscastError, Setting
from sepsiscast.evaluation.plain_tables import aligned
from sepsiscast.events.survey import Unmapped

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
        assumed = " The figures above assume the first remedy of each." * bool(
            self.stays and likely_remedies(self.problems)
        )
        title = (
            f"{len(self.problems)} problem(s) would stop a run.{assumed}"
            if self.problems
            else "Nothing would stop a run."
        )
        yield "\n".join([title, *(f"- {problem.worded(word)}" for problem in self.problems)])


def likely_remedies(problems: list[SepsiscastError]) -> list[Setting]:
    return [setting for problem in problems for setting in problem.settings if setting.likely]


def _row(found: VariableFound) -> list[str]:
    medians = ("" if value is None else f"{value:.4g}" for value in (found.median, found.training_median))
    rates = ("" if value is None else f"{value:.1f}" for value in (found.per_day, found.training_per_day))
    source = found.source[:40] + f" ({found.source_unit[:24]})" * (found.source_unit != found.unit)
    return [found.name, source, found.unit, *medians, *rates]
