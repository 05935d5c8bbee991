"""Gaps that were filled, forwards or with a constant: most of a test's values then equal the row above."""

import numpy as np

from sepsiscast.errors import SepsiscastError, Setting
from sepsiscast.records.cleaning import MEASURED, REPEATED
from sepsiscast.records.evidence import Tally
from sepsiscast.schema.variables import Schema, Variable

_SHARE = 0.6
_FEWEST_REPEATS = 12
_FEWEST_VARIABLES = 3
_STAYS_FOR_ONE_VARIABLE = 10


def _is_sampled(variable: Variable) -> bool:
    """FiO2 is a setting, and a site's own variable may be one, so those repeat by nature."""
    return variable.name == "Temp" or (variable.kind == "lab" and bool(variable.loinc) and variable.name != "FiO2")


def filled_variables(tallies: dict[str, Tally], fewest_stays: int = 1) -> tuple[str, ...]:
    """One of them must also change within a stay, as levels that were made up by hand do not."""
    filled = [
        tally
        for tally in tallies.values()
        if _is_sampled(tally.variable)
        and tally.share(REPEATED) >= _SHARE
        and tally.values[REPEATED] >= _FEWEST_REPEATS
        and tally.votes[REPEATED] >= fewest_stays
    ]
    changing = [each for each in filled if each.values[MEASURED] - each.values[REPEATED] > each.votes[MEASURED]]
    is_enough = len(filled) >= _FEWEST_VARIABLES or any(
        each.votes[REPEATED] >= _STAYS_FOR_ONE_VARIABLE for each in changing
    )
    return tuple(tally.variable.name for tally in filled) if changing and is_enough else ()


def may_be_filled(schema: Schema, counts: np.ndarray) -> np.ndarray:
    """Shape (stays,): a quick test that every stay with filled variables passes."""
    repeats = (counts[..., REPEATED] >= _FEWEST_REPEATS) & list(map(_is_sampled, schema))
    return repeats.sum(axis=1) >= _FEWEST_VARIABLES


def filling_note(filled: tuple[str, ...]) -> str:
    names = ", ".join(filled[:6]) + f" and {len(filled) - 6} more" * (len(filled) > 6)
    return f"Gaps seem to have been filled, forwards or with a constant: most values of {names} repeat the row above."


def filling_problem(tallies: dict[str, Tally], fewest_stays: int = 1) -> SepsiscastError | None:
    """For a model that counts measurements."""
    if not (filled := filled_variables(tallies, fewest_stays)):
        return None
    advice = "This model counts measurements, and would be misled. Export only what was measured, or choose "
    return SepsiscastError(f"{filling_note(filled)} {advice}", Setting("model", "robust"), ".")
