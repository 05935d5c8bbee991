"""Whether values make sense together: units, codes and sentinels.

Each check asks for more than a very ill patient, or a slip, could show. docs/input.md states what they catch.
"""

import dataclasses
import itertools
from collections.abc import Iterator

import numpy as np

from sepsiscast.errors import SepsiscastError, Setting
from sepsiscast.records.cleaning import (
    BEYOND,
    FRESH,
    FRESH_TYPICAL,
    IMPOSSIBLE,
    MEASURED,
    NINES,
    REPEATED,
    SMALL,
    TYPICAL,
    ZERO,
    Cleaner,
)
from sepsiscast.records.columns import Columns, Found
from sepsiscast.records.evidence import Evidence, Tally, tallies_of
from sepsiscast.records.filling import filled_variables, filling_problem, may_be_filled
from sepsiscast.records.preprocessing import FEW, LARGE_VITALS, MOST, SENTINEL, is_never_zero, preprocessing_problem
from sepsiscast.schema.mapping import SEX_EXAMPLE
from sepsiscast.schema.names import DECLARED
from sepsiscast.schema.variables import Schema, Variable

_PART = 0.1
_MANY_VALUES = 12
_RARELY = 24  # Hours between values, taken for events.


def value_problems(evidence: Evidence, *, fewest_stays: int = 1) -> list[SepsiscastError]:
    """What stops a run. Nothing does that fewer than `fewest_stays` show."""
    tallies = {name: tally for name, tally in evidence.tallies.items() if tally.values[MEASURED]}
    if whole := preprocessing_problem(tallies, fewest_stays):
        return [whole]
    for name in filled_variables(tallies):
        tallies[name] = _without_fillers(tallies[name])
    problems = [_column_problem(tally, evidence.found.get(name), fewest_stays) for name, tally in tallies.items()]
    return list(filter(None, [*problems, _pulse_oximetry(evidence)]))


def _without_fillers(tally: Tally) -> Tally:
    """A cohort's mean troponin, put in every gap, is high in every stay. Only what was measured can show a unit."""
    votes = tally.votes.copy()
    is_shown = tally.values[FRESH_TYPICAL] >= MOST * tally.values[FRESH]
    votes[TYPICAL] = min(votes[TYPICAL], tally.values[FRESH_TYPICAL] * is_shown)
    return tally if tally.share(BEYOND) >= _PART else dataclasses.replace(tally, votes=votes)


def odd_stays(
    schema: Schema, counts: np.ndarray, columns: Columns, lengths: np.ndarray
) -> Iterator[tuple[int, SepsiscastError]]:
    """Stays whose values would mislead, so that they would be refused alone."""
    odd = np.maximum(counts[..., BEYOND], counts[..., SMALL] * [name in LARGE_VITALS for name in schema.names])
    odd = np.maximum(odd, counts[..., ZERO] * list(map(is_never_zero, schema)))
    is_odd = (odd >= FEW) & (odd * 3 >= counts[..., MEASURED]) & schema.are_measured
    is_suspect = may_be_filled(schema, counts) & columns.wanted.counts_measurements
    lost = counts[..., IMPOSSIBLE] - counts[..., ZERO]
    is_lost = (lost >= FEW) & (2 * lost > counts[..., MEASURED]) & schema.are_measured
    is_garbled = is_lost.sum(axis=1) >= FEW
    for stay in np.flatnonzero(is_odd.any(axis=1) | is_suspect | is_garbled).tolist():
        tallies = tallies_of(schema, lengths[stay], counts[stay : stay + 1], np.full(len(schema), np.nan))
        tallies = {name: tally for name, tally in tallies.items() if tally.values[MEASURED]}
        problem = preprocessing_problem(tallies)
        if not problem and is_garbled[stay]:
            names = ", ".join(list(itertools.compress(schema.names, is_lost[stay]))[:6])
            problem = SepsiscastError(f"most values of {names} are impossible. Check the columns, units and codes.")
        for variable in itertools.compress(schema, is_odd[stay]):
            if not problem and variable.name not in columns.conversions and _is_foreign(tallies[variable.name], 1):
                cause = f"{variable.name} looks like {variable.telltale.unit} here, and not in the other stays."
                problem = SepsiscastError(f"{cause} Convert it to {variable.unit}.")
        if problem := problem or (filling_problem(tallies) if is_suspect[stay] else None):
            yield stay, problem


def unit_problem(variable: Variable, values: np.ndarray, stays: np.ndarray) -> SepsiscastError | None:
    """For values that came with no unit, and the stay of each, in any order."""
    schema, order = Schema((variable,)), np.argsort(stays, kind="stable")
    offsets = np.append(np.unique(stays[order], return_index=True)[1], len(order))
    _, counts, examples = Cleaner(schema).clean(np.asarray(values, np.float64)[None, order], offsets)
    tally = tallies_of(schema, _RARELY * len(order), counts, examples)[variable.name]
    return _column_problem(tally, None, 1) if len(order) else None


def _is_foreign(tally: Tally, fewest_stays: int) -> bool:
    is_beyond = tally.share(BEYOND) >= 0.4 and tally.votes[TYPICAL] >= fewest_stays
    if tally.variable.kind == "vital":  # The last pressure or two of a dying patient can be as low.
        is_beyond &= tally.values[BEYOND] >= FEW or tally.values[IMPOSSIBLE] > 0
    is_common = tally.votes[TYPICAL] >= tally.variable.telltale.stays
    return tally.share(TYPICAL) >= MOST * (1 - tally.share(ZERO)) > 0 and (is_beyond or is_common)


def _is_mixed(tally: Tally, fewest_stays: int) -> bool:
    """Whether some values are plainly in the other unit, while converting them all would throw good ones away."""
    ours = 1 - tally.share(TYPICAL) - max(tally.share(IMPOSSIBLE) - tally.share(BEYOND), 0)
    if tally.values[IMPOSSIBLE] >= tally.values[BEYOND]:
        is_shown = tally.values[BEYOND] >= FEW and tally.weights[BEYOND] > fewest_stays - 1
    else:  # These values are possible, so chance can give a few.
        is_shown = tally.values[BEYOND] >= FEW and tally.votes[BEYOND] > 1
    return is_shown and tally.share(BEYOND) >= _PART and ours >= _PART / 2


def _column_problem(tally: Tally, found: Found | None, fewest_stays: int) -> SepsiscastError | None:
    variable, declared = tally.variable, found.unit if found else None
    name, theirs = variable.name, variable.telltale.unit
    if variable.is_flag:
        return _code_problem(tally, fewest_stays)
    mixed = f"Convert that part to {declared or variable.unit}, or give the values as events, each with its unit."
    is_many = tally.values[IMPOSSIBLE] >= _MANY_VALUES and tally.values[IMPOSSIBLE] > tally.values[ZERO]
    is_many &= variable.kind == "vital" or tally.values[IMPOSSIBLE] - tally.values[REPEATED] >= FEW  # Not one slip.
    is_widespread = tally.votes[IMPOSSIBLE] >= FEW or (is_many and fewest_stays == 1)
    lost = f"{tally.share(IMPOSSIBLE):.0%} of {name}"
    if tally.share(NINES) > 0.5 >= tally.share(IMPOSSIBLE) and tally.votes[NINES] >= FEW and variable.is_measured:
        cause = f"most values of {name} are 999, -999, 9999 or the like. Declare what means missing, as with "
        return SepsiscastError(cause, Setting("missing", "999", name), ".")
    if declared is None and theirs and not _could_be_made_up(tally):
        if _is_mixed(tally, fewest_stays):
            part = f"{tally.share(BEYOND):.0%} or more"
            return SepsiscastError(f"{name} is partly in {theirs}, it seems: {part}. {mixed}")
        if _is_foreign(tally, fewest_stays):
            return _foreign_unit(tally)
    if tally.share(IMPOSSIBLE) > 0.5 and is_widespread:
        cause = f"{lost} is impossible{f' in {declared}' * bool(declared)}, such as {tally.example:g}. "
        if SENTINEL.fullmatch(example := f"{tally.example:g}"):
            return SepsiscastError(cause, "If that means missing, say ", Setting("missing", example, name, True), ".")
        range_ = f"It must lie from {variable.low:,g} to {variable.high:,g} {variable.unit}".rstrip()
        return SepsiscastError(
            cause,
            range_,
            ". Check its unit, or pass over it with ",
            Setting("ignore", found.column if found else name),
            ".",
        )
    is_converted = declared is not None and variable.low <= tally.example <= variable.high and tally.example != 0
    if is_converted and tally.share(IMPOSSIBLE) >= _PART and tally.values[IMPOSSIBLE] >= FEW:
        return SepsiscastError(f"{lost} is impossible in {declared}, and may be in {variable.unit}. {mixed}")
    return None


def _could_be_made_up(tally: Tally) -> bool:
    """Nobody draws blood for this test every hour, so high values that do so are no sign of another unit."""
    is_high = tally.variable.telltale.typical[1] > tally.variable.high and tally.variable.kind == "lab"
    return (
        is_high and not tally.values[IMPOSSIBLE] and tally.values[MEASURED] - tally.values[REPEATED] >= tally.rows / 4
    )


def _foreign_unit(tally: Tally) -> SepsiscastError:
    name, ours, theirs = tally.variable.name, tally.variable.unit, tally.variable.telltale.unit
    cause = f"{name} looks like {theirs}, and {ours} is expected. Convert it with "
    if name == "HospAdmTime":
        cause = f"{name} is positive, and ours is negative, as hospital admission comes first. Declare its sign with "
    vouch = ", or vouch for the values as they are with ", Setting("units", ours, name)
    return SepsiscastError(cause, Setting("units", theirs, name, True), *vouch * (tally.share(IMPOSSIBLE) < _PART), ".")


def _code_problem(tally: Tally, fewest_stays: int) -> SepsiscastError | None:
    name, wrong = tally.variable.name, tally.share(IMPOSSIBLE)
    is_one_and_two = tally.example == 2 and not tally.values[ZERO] and wrong >= _PART
    if tally.votes[IMPOSSIBLE] < (fewest_stays if is_one_and_two else FEW) or not (is_one_and_two or wrong > 0.5):
        return None
    cause = f"{name} holds {tally.example:g}, where {tally.variable.unit} is expected. "
    if name != "Gender":
        return SepsiscastError(
            cause, "If that means missing, say ", Setting("missing", f"{tally.example:g}", name), "."
        )
    return SepsiscastError(cause, "Look up your codes and declare them, as in ", *SEX_EXAMPLE, ".")


def _pulse_oximetry(evidence: Evidence) -> SepsiscastError | None:
    found, oximetry = evidence.found.get("SaO2"), evidence.tallies.get("O2Sat")
    if not found or found.rank == DECLARED or not oximetry:
        return None
    if "O2Sat" in evidence.found and (oximetry.values[MEASURED] or evidence.stays < FEW):
        return None
    values = evidence.tallies["SaO2"].values
    if values[MEASURED] < max(evidence.hours / 2, _MANY_VALUES) or values[REPEATED] >= 0.8 * values[MEASURED]:
        return None
    return SepsiscastError(
        f"{found.column!r} is measured most hours and there is no O2Sat, so it looks like pulse oximetry. Map it with ",
        *(Setting("columns", "O2Sat", found.column, likely=True), "; if it is a blood gas, say "),
        *(Setting("columns", "SaO2", found.column), "."),
    )
