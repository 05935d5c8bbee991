"""Gaps that were filled, forwards or with a constant: most of a test's values then equal the row above."""

import numpy as np

from sepsiscast.errors import SepsiscastError, Setting
from sepsiscast.records.cleaning import MEASURED, REPEATED
from sepsiscast.records.evidence import Tally
from sepsiscast.schema.variables import Schema, Variable

_SHARE = 0.6
_ENOUGH = ((3, 12), (6, 6))  # So many variables, with so many repeats each. No public stay has either.
_STAYS_FOR_ONE_VARIABLE = 10


def _is_sampled(variable: Variable) -> bool:
    """Others repeat by nature."""
    return variable.name == "Temp" or variable.is_blood_test


def filled_variables(tallies: dict[str, Tally], fewest_stays: int = 1) -> tuple[str, ...]:
    """Made-up records are not filled: their levels never change, or else most of them change every hour."""
    sampled = [tally for tally in tallies.values() if _is_sampled(tally.variable)]
    filled = [each for each in sampled if each.share(REPEATED) >= _SHARE and each.votes[REPEATED] >= fewest_stays]
    changing = [each for each in filled if each.values[MEASURED] - each.values[REPEATED] > each.votes[MEASURED]]
    hourly = [each for each in sampled if each.values[MEASURED] > each.rows / 2 and each.share(REPEATED) < 0.2]
    is_enough = _are_enough(np.array([each.values[REPEATED] for each in filled])) or any(
        each.votes[REPEATED] >= _STAYS_FOR_ONE_VARIABLE for each in changing
    )
    is_filled = changing and is_enough and len(filled) >= len(hourly)
    return tuple(tally.variable.name for tally in filled) if is_filled else ()


def may_be_filled(schema: Schema, counts: np.ndarray) -> np.ndarray:
    """Shape (stays,): a quick test that every stay with filled variables passes."""
    return _are_enough(counts[:, list(map(_is_sampled, schema)), REPEATED])


def _are_enough(repeats: np.ndarray) -> np.ndarray:
    """From each variable's repeats, along the last axis."""
    return np.any([(repeats >= each).sum(axis=-1) >= variables for variables, each in _ENOUGH], axis=0)


def filling_note(filled: tuple[str, ...]) -> str:
    names = ", ".join(filled[:6]) + f" and {len(filled) - 6} more" * (len(filled) > 6)
    return f"Gaps seem to have been filled, forwards or with a constant: most values of {names} repeat the row above."


def filling_problem(tallies: dict[str, Tally], fewest_stays: int = 1) -> SepsiscastError | None:
    """For a model that counts measurements."""
    if not (filled := filled_variables(tallies, fewest_stays)):
        return None
    advice = "This model counts measurements, and would be misled. Export only what was measured, or choose "
    return SepsiscastError(f"{filling_note(filled)} {advice}", Setting("model", "robust"), ".")
