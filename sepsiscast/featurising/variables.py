"""Each variable on its own: its latest value, and how it has moved and been measured.

The state is banks of variables, a row of `BANK` numbers for each quantity. The fixed width lets the compiler work on
many variables at once. The first bank holds the challenge's, and a site's own follow.
"""

import numpy as np

from sepsiscast.compiled import kernel
from sepsiscast.featurising.description import Feature, stem
from sepsiscast.schema.variables import CHALLENGE, Schema

BANK = len(CHALLENGE)
(
    NOW,  # What was measured in this hour, or NaN.
    LATEST,
    AGES,
    _MEAN_WEIGHT,
    _RECENCY,
    _CHANGE,
    _FROM_MEAN,
    _MEAN,
    _RATE,
    _COUNT,
    _LOWEST,
    _HIGHEST,
    _AGE,
    _FILLER,  # What the record's gaps were filled with, or NaN.
    BANK_SIZE,
) = range(0, 15 * BANK, BANK)
_RECENT = 24.0  # Older than this is just old, or recency would tell the length of the stay.
_RATE_DECAY, _MEAN_DECAY = 0.9, 0.97  # What an hour leaves of a measurement's weight.
_NEVER = 1e6
_IS_LAB = np.array([variable.kind == "lab" for variable in CHALLENGE.variables])
_LABS_OF_A_FILLED_ROW = 23  # Of 26. One hour's tests almost never cover so many. Released models pin it.

# A place in the bank -> its feature's ending, its group, and whether it is about measuring.
_KINDS = {
    LATEST: ("", "latest", False),
    _RECENCY: ("_recency", "measuring", True),
    _CHANGE: ("_change", "changes", False),
    _FROM_MEAN: ("_from_mean", "changes", False),
    _MEAN: ("_slow_mean", "slow", False),
    _RATE: ("_rate", "measuring", True),
    _COUNT: ("_count", "history", True),
    _LOWEST: ("_lowest", "history", False),
    _HIGHEST: ("_highest", "history", False),
    _AGE: ("_age", "history", True),
}


def state_size(schema: Schema) -> int:
    return -(-len(schema) // BANK) * BANK_SIZE


@kernel
def _place(column: int) -> int:
    return column // BANK * BANK_SIZE + column % BANK


def describe(schema: Schema) -> dict[int, Feature]:
    features = {}
    for column, variable in enumerate(schema.variables):
        place, name = _place(column), variable.name
        if variable.kind == "fixed":
            features[place + LATEST] = Feature(stem(name), "patient", (name,), False)
        elif variable.kind != "clock":
            for row, (ending, group, is_measuring) in _KINDS.items():
                features[place + row] = Feature(stem(name) + ending, group, (name,), is_measuring)
    return features


@kernel
def begin(banks: np.ndarray, row: np.ndarray, stand_ins: np.ndarray, is_distinct: bool) -> None:
    """Before the first hour. With `is_distinct`, its values are no change, and merely set the level.

    If it has nearly every laboratory value, the record's gaps were filled, and a return to one of them is no test.
    """
    labs = 0
    for column in range(BANK):
        labs += _IS_LAB[column] and not np.isnan(row[column])
    for column, value in enumerate(row):
        lane, is_filler = _place(column), column < BANK and _IS_LAB[column] and labs >= _LABS_OF_A_FILLED_ROW
        banks[LATEST + lane] = value if is_distinct and not np.isnan(value) else stand_ins[column]
        banks[AGES + lane], banks[_FILLER + lane] = _NEVER, value if is_filler else np.nan


@kernel
def step(banks: np.ndarray, row: np.ndarray, is_distinct: bool) -> None:
    """With `is_distinct`, a value counts as measured only when it changes."""
    for first in range(0, len(row), BANK):
        bank = banks[_place(first) :]
        for lane in range(min(len(row) - first, BANK)):
            bank[NOW + lane] = row[np.uint64(first + lane)]
        _step_bank(bank, is_distinct)


@kernel
def _step_bank(bank: np.ndarray, is_distinct: bool) -> None:
    for lane in range(BANK):
        given, last, count = bank[NOW + lane], bank[LATEST + lane], bank[_COUNT + lane]
        is_measured = (given == given) & ~(is_distinct & ((given == last) | (given == bank[_FILLER + lane])))
        value, age = given if is_measured else last, 0.0 if is_measured else bank[AGES + lane] + 1
        weight, mean = bank[_MEAN_WEIGHT + lane] * _MEAN_DECAY + is_measured, bank[_MEAN + lane]
        lowest, highest, change = bank[_LOWEST + lane], bank[_HIGHEST + lane], bank[_CHANGE + lane]
        mean = value if count == 0 else mean + (value - mean) * is_measured / max(weight, 1.0)

        bank[NOW + lane] = given if is_measured else np.nan
        bank[LATEST + lane], bank[AGES + lane] = value, age
        bank[_RECENCY + lane] = min(age, _RECENT) + (age >= _NEVER)
        bank[_CHANGE + lane] = (value - last) * (count > 0) + change * ~is_measured
        bank[_MEAN_WEIGHT + lane], bank[_MEAN + lane], bank[_FROM_MEAN + lane] = weight, mean, value - mean
        bank[_RATE + lane] = bank[_RATE + lane] * _RATE_DECAY + is_measured
        bank[_COUNT + lane] = count + is_measured
        bank[_LOWEST + lane] = min(value, lowest if count > 0 else value)
        bank[_HIGHEST + lane] = max(value, highest if count > 0 else value)
        bank[_AGE + lane] = age if age < _NEVER else -1.0
