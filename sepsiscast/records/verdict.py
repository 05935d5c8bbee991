"""Judging a whole source: what stops the run, and what is only worth saying."""

from collections.abc import Iterator

from sepsiscast.errors import SepsiscastError
from sepsiscast.records.cleaning import GUESSED, IMPOSSIBLE
from sepsiscast.records.clock_signs import clock_problems
from sepsiscast.records.evidence import Evidence
from sepsiscast.records.filling import filled_variables, filling_note, filling_problem
from sepsiscast.records.findings import Findings
from sepsiscast.records.label_signs import label_problems, onset_problems
from sepsiscast.records.pressures import pressure_problems
from sepsiscast.records.sense import value_problems
from sepsiscast.schema.names import SYNONYM
from sepsiscast.schema.units import is_converted
from sepsiscast.schema.variables import Needs


def problems_in(evidence: Evidence, needs: Needs, *, is_folder: bool) -> list[SepsiscastError]:
    """One odd file among others does not stop a folder."""
    fewest_stays = 2 if is_folder and evidence.stays + len(evidence.refused) > 1 else 1
    # Events have no columns. They were judged already, each by its own unit.
    values = value_problems(evidence, fewest_stays=fewest_stays) if evidence.found else []
    problems = [
        *evidence.problems,
        *clock_problems(evidence.signs, evidence.hours),
        *(values or filter(None, [evidence.odd_stay, *pressure_problems(evidence.signs)])),
        *onset_problems(evidence.signs, evidence.stays),
    ]
    if evidence.tallies:  # `evaluate` scores any labels that the official scorer does.
        problems += label_problems(evidence.signs)
    if needs.counts_measurements and not values and (filling := filling_problem(evidence.tallies, fewest_stays)):
        problems = [*(problem for problem in problems if problem is not evidence.odd_stay), filling]
    return problems


def findings_in(evidence: Evidence) -> Findings:
    filled = filled_variables(evidence.tallies)
    notes = (*_notes(evidence), *([filling_note(filled)] if filled else []))
    units = {name: found.unit for name, found in evidence.found.items() if name in evidence.tallies}
    converted = (name for name, unit in units.items() if unit and is_converted(evidence.tallies[name].variable, unit))
    return evidence.findings.merged(Findings((), notes, filled, tuple(evidence.unused), tuple(converted)))


def synonym_notes(evidence: Evidence) -> list[str]:
    """The names and units that were understood without being declared, if there are any."""
    synonyms = [
        f"{found.column} as {name}" + f" in {found.unit}" * bool(found.unit)
        for name, found in evidence.found.items()
        if found.rank == SYNONYM
    ]
    return [f"Read {', '.join(synonyms)}."] if synonyms and evidence.tallies else []


def _notes(evidence: Evidence) -> Iterator[str]:
    if absent := [name for name in evidence.tallies if name in evidence.absent]:
        yield f"No column, so taken as never measured: {', '.join(absent)}."
    for what, counts in (
        ("Values converted from Fahrenheit or per cent", _counts(evidence, GUESSED)),
        ("Cells such as <0.01 or >89, each read as its bound", evidence.bounded),
        ("Impossible values, taken as not measured", _counts(evidence, IMPOSSIBLE)),
    ):
        if listed := [f"{count:,} of {name}" for name, count in counts.items() if count]:
            yield f"{what}: {', '.join(listed)}."


def _counts(evidence: Evidence, kind: int) -> dict[str, int]:
    return {name: tally.values[kind] for name, tally in evidence.tallies.items()}
