"""Values that were prepared for some other model: scaled, or with a number in every gap."""

import collections
import re

from sepsiscast.errors import SepsiscastError, Setting
from sepsiscast.records.cleaning import IMPOSSIBLE, REPEATED, SMALL, ZERO
from sepsiscast.records.evidence import Tally
from sepsiscast.schema.variables import Variable

LARGE_VITALS = ("HR", "O2Sat", "Temp", "SBP", "MAP")
SENTINEL = re.compile(r"-?9{2,}|-[19]|0")
FEW = 3  # One or two odd values are slips, and count as impossible.
MOST = 0.8
_LARGE_TESTS = ("HCO3", "Chloride", "Platelets")  # No unit that we know puts these near 0.


def preprocessing_problem(tallies: dict[str, Tally], fewest_stays: int = 1) -> SepsiscastError | None:
    """It would explain whatever is wrong with single columns."""
    problems = (check(tallies, fewest_stays) for check in (_scaled, _zero_filled, _sentinel_filled))
    return next(filter(None, problems), None)


def is_never_zero(variable: Variable) -> bool:
    return variable.is_measured and variable.normal is not None and variable.normal[0] > 0


def _scaled(tallies: dict[str, Tally], fewest_stays: int) -> SepsiscastError | None:
    vitals = [name for name in LARGE_VITALS if name in tallies]
    names = [name for name in _LARGE_TESTS if name in tallies and _is_mostly_small(tallies[name], 2 * FEW)]
    if (len(vitals) > 1 or "HR" in vitals) and all(_is_mostly_small(tallies[name], fewest_stays) for name in vitals):
        names = vitals
    if not names:
        return None
    return SepsiscastError(
        f"these are not values in clinical units: those of {', '.join(names)} lie near 0, as if standardised, scaled "
        "or logged. Give the values as they were measured."
    )


def _is_mostly_small(tally: Tally, fewest_stays: int) -> bool:
    """A sentinel such as 0 or -1 is small too, but does not vary."""
    varied = tally.values[SMALL] - max(tally.values[ZERO], tally.values[REPEATED] + tally.votes[REPEATED])
    is_varied = varied >= max(FEW, tally.values[SMALL] / 2 if tally.variable.kind == "lab" else 0)
    return tally.share(SMALL) >= MOST and tally.votes[SMALL] >= fewest_stays and is_varied


def _zero_filled(tallies: dict[str, Tally], fewest_stays: int) -> SepsiscastError | None:
    zeroed = [
        tally
        for tally in tallies.values()
        if is_never_zero(tally.variable)
        and tally.values[ZERO] >= max(tally.rows / 2, FEW)
        and tally.votes[ZERO] >= fewest_stays
    ]
    # Zeros that are impossible do no harm in one stay, and one white cell count of 0 is no more than illness.
    is_harmful = any(tally.variable.low <= 0 for tally in zeroed)
    if (is_harmful and len(zeroed) > 1) or any(tally.votes[ZERO] >= FEW for tally in zeroed):
        return _filled_with("0", zeroed)
    return None


def _sentinel_filled(tallies: dict[str, Tally], fewest_stays: int) -> SepsiscastError | None:
    """999 must be declared for every column at once, since it is a possible AST or glucose."""
    filled_with = collections.defaultdict(list)
    for tally in tallies.values():
        is_most = tally.values[IMPOSSIBLE] >= max(tally.rows / 2, FEW) and tally.votes[IMPOSSIBLE] >= fewest_stays
        if is_most and tally.variable.is_measured:
            filled_with[f"{tally.example:g}"].append(tally)
    for value, filled in filled_with.items():
        if len(filled) >= FEW and value != "0" and SENTINEL.fullmatch(value):
            return _filled_with(value, filled)
    return None


def _filled_with(value: str, tallies: list[Tally]) -> SepsiscastError:
    names = ", ".join(tally.variable.name for tally in tallies[:6]) + " and others" * (len(tallies) > 6)
    filler = "zeros" if value == "0" else "it"
    return SepsiscastError(
        f"most values of {names} are {value}, so gaps seem to be filled with {filler}. ",
        *(f"Declare {value} as missing with ", Setting("missing", value, likely=True), "."),
    )
