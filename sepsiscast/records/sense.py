"""Whether values make sense together: units, scaling, codes and sentinels.

Each check asks for more than a very ill patient, or a slip, could show. docs/input.md states what they catch.
"""

import itertools
import re
from collections.abc import Iterator

import numpy as np

from sepsiscast.errors import SepsiscastError, Setting
from sepsiscast.records.cleaning import BEYOND, IMPOSSIBLE, MEASURED, REPEATED, SMALL, TYPICAL, ZERO, Cleaner
from sepsiscast.records.columns import Columns, Found
from sepsiscast.records.evidence import Evidence, Tally, tallies_of
from sepsiscast.records.filling import filling_problem, may_be_filled
from sepsiscast.schema.names import DECLARED
from sepsiscast.schema.variables import Schema, Variable

_MOST = 0.8
_PART = 0.1
_FEW_VALUES = 3  # One or two odd values are slips, and count as impossible.
_MANY_VALUES = 12
_NEVER_SMALL = ("HR", "O2Sat", "Temp", "SBP", "MAP")
_SENTINEL = re.compile(r"-?9{2,}|-[19]|0")
_RARELY = 24  # Hours between values, taken for events.


def value_problems(evidence: Evidence, *, fewest_stays: int = 1) -> list[SepsiscastError]:
    """What stops a run. Nothing does that fewer than `fewest_stays` show."""
    tallies = {name: tally for name, tally in evidence.tallies.items() if tally.values[MEASURED]}
    if whole := _scaled(tallies, fewest_stays) or _zero_filled(tallies, fewest_stays):
        return [whole]
    problems = [_column_problem(tally, evidence.found.get(name), fewest_stays) for name, tally in tallies.items()]
    return list(filter(None, [*problems, _pulse_oximetry(evidence)]))


def odd_stays(
    schema: Schema, counts: np.ndarray, columns: Columns, lengths: np.ndarray
) -> Iterator[tuple[int, SepsiscastError]]:
    """Stays whose values would mislead, so that they would be refused alone."""
    odd = np.maximum(counts[..., BEYOND], counts[..., SMALL])
    odd = np.maximum(odd, counts[..., ZERO] * list(map(_is_never_zero, schema)))
    is_odd = (odd >= _FEW_VALUES) & (odd * 3 >= counts[..., MEASURED]) & [each.is_measured for each in schema]
    is_suspect = may_be_filled(schema, counts) & columns.wanted.counts_measurements
    for stay in np.flatnonzero(is_odd.any(axis=1) | is_suspect).tolist():
        tallies = tallies_of(schema, lengths[stay], counts[stay : stay + 1], np.full(len(schema), np.nan))
        tallies = {name: tally for name, tally in tallies.items() if tally.values[MEASURED]}
        problem = _scaled(tallies, 1) or _zero_filled(tallies, 1)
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


def _scaled(tallies: dict[str, Tally], fewest_stays: int) -> SepsiscastError | None:
    vitals = [tallies[name] for name in _NEVER_SMALL if name in tallies]
    if (len(vitals) > 1 or "HR" in tallies) and all(_is_mostly_small(tally, fewest_stays) for tally in vitals):
        return SepsiscastError(
            "these are not values in clinical units: the vital signs all lie near 0, as if standardised, scaled or "
            "logged. Give the values as they were measured."
        )
    return None


def _is_mostly_small(tally: Tally, fewest_stays: int) -> bool:
    varied = tally.values[SMALL] - max(tally.values[ZERO], tally.values[REPEATED] + tally.votes[MEASURED])
    return tally.share(SMALL) >= _MOST and tally.votes[SMALL] >= fewest_stays and varied >= _FEW_VALUES - 1


def _is_never_zero(variable: Variable) -> bool:
    return variable.is_measured and variable.normal is not None and variable.normal[0] > 0


def _zero_filled(tallies: dict[str, Tally], fewest_stays: int) -> SepsiscastError | None:
    zeroed = [
        tally
        for tally in tallies.values()
        if _is_never_zero(tally.variable)
        and tally.values[ZERO] >= max(tally.rows / 2, _FEW_VALUES)
        and tally.votes[ZERO] >= fewest_stays
    ]
    # Zeros that are impossible do no harm in one stay, and one white cell count of 0 is no more than illness.
    is_harmful = any(tally.variable.low <= 0 for tally in zeroed)
    if (is_harmful and len(zeroed) > 1) or any(tally.votes[ZERO] >= _FEW_VALUES for tally in zeroed):
        names = ", ".join(tally.variable.name for tally in zeroed[:6]) + " and others" * (len(zeroed) > 6)
        return SepsiscastError(
            f"most values of {names} are 0, so gaps seem to be filled with zeros. Declare 0 as missing with ",
            *(Setting("missing", "0", likely=True), "."),
        )
    return None


def _is_foreign(tally: Tally, fewest_stays: int) -> bool:
    is_beyond = tally.share(BEYOND) >= 0.4 and tally.votes[TYPICAL] >= fewest_stays
    if tally.variable.kind == "vital":  # The last pressure or two of a dying patient can be as low.
        is_beyond &= tally.values[BEYOND] >= _FEW_VALUES or tally.values[IMPOSSIBLE] > 0
    is_common = tally.votes[TYPICAL] >= tally.variable.telltale.stays
    return tally.share(TYPICAL) >= _MOST * (1 - tally.share(ZERO)) > 0 and (is_beyond or is_common)


def _is_mixed(tally: Tally, fewest_stays: int) -> bool:
    """Whether some values are plainly in the other unit, while converting them all would throw good ones away."""
    ours = 1 - tally.share(TYPICAL) - max(tally.share(IMPOSSIBLE) - tally.share(BEYOND), 0)
    if tally.values[IMPOSSIBLE] >= tally.values[BEYOND]:
        is_shown = tally.values[BEYOND] >= _FEW_VALUES and tally.weights[BEYOND] > fewest_stays - 1
    else:  # These values are possible, so chance can give a few.
        is_shown = tally.values[BEYOND] >= _FEW_VALUES and tally.votes[BEYOND] > 1
    return is_shown and tally.share(BEYOND) >= _PART and ours >= _PART / 2


def _column_problem(tally: Tally, found: Found | None, fewest_stays: int) -> SepsiscastError | None:
    variable, declared = tally.variable, found.unit if found else None
    name, theirs = variable.name, variable.telltale.unit
    if variable.is_flag:
        return _code_problem(tally, fewest_stays)
    mixed = f"Convert that part to {declared or variable.unit}, or give the values as events, each with its unit."
    is_many = tally.values[IMPOSSIBLE] >= _MANY_VALUES and tally.values[IMPOSSIBLE] > tally.values[ZERO]
    is_widespread = tally.votes[IMPOSSIBLE] >= _FEW_VALUES or (is_many and fewest_stays == 1)
    lost = f"{tally.share(IMPOSSIBLE):.0%} of {name}"
    if declared is None and theirs and not _could_be_made_up(tally):
        if _is_mixed(tally, fewest_stays):
            part = f"{tally.share(BEYOND):.0%} or more"
            return SepsiscastError(f"{name} is partly in {theirs}, it seems: {part}. {mixed}")
        if _is_foreign(tally, fewest_stays):
            return _foreign_unit(tally)
    if tally.share(IMPOSSIBLE) > 0.5 and is_widespread:
        cause = f"{lost} is impossible{f' in {declared}' * bool(declared)}, such as {tally.example:g}. "
        if _SENTINEL.fullmatch(example := f"{tally.example:g}"):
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
    if is_converted and tally.share(IMPOSSIBLE) >= _PART and tally.values[IMPOSSIBLE] >= _FEW_VALUES:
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
    if tally.votes[IMPOSSIBLE] < (fewest_stays if is_one_and_two else _FEW_VALUES) or not (
        is_one_and_two or wrong > 0.5
    ):
        return None
    cause = f"{name} holds {tally.example:g}, where {tally.variable.unit} is expected. "
    if name != "Gender":
        return SepsiscastError(
            cause, "If that means missing, say ", Setting("missing", f"{tally.example:g}", name), "."
        )
    female, male = Setting("sex", "2", "female"), Setting("sex", "1", "male")
    return SepsiscastError(cause, "Look up your codes and declare them, as in ", female, " with ", male, ".")


def _pulse_oximetry(evidence: Evidence) -> SepsiscastError | None:
    found = evidence.found.get("SaO2")
    if not found or found.rank == DECLARED or "O2Sat" in evidence.found or "SaO2" not in evidence.tallies:
        return None
    values = evidence.tallies["SaO2"].values
    if values[MEASURED] < max(evidence.hours / 2, _MANY_VALUES) or values[REPEATED] >= 0.8 * values[MEASURED]:
        return None
    return SepsiscastError(
        f"{found.column!r} is measured most hours and there is no O2Sat, so it looks like pulse oximetry. Map it with ",
        *(Setting("columns", "O2Sat", found.column, likely=True), "; if it is a blood gas, say "),
        *(Setting("columns", "SaO2", found.column), "."),
    )
