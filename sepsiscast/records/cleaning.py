"""Rules that look at one value at a time, so that batch scoring, live scoring and training agree."""

import numpy as np

from sepsiscast.compiled import compiled
from sepsiscast.schema.variables import CLOCK, NAMES, VARIABLES

CONVERTED, DROPPED = range(2)

_LOW = np.array([variable.low for variable in VARIABLES], dtype=float)
_HIGH = np.array([variable.high for variable in VARIABLES], dtype=float)
_TEMP, _FIO2, _GENDER, _UNIT2 = map(NAMES.index, ("Temp", "FiO2", "Gender", "Unit2"))


@compiled
def clean(values: np.ndarray, changes: np.ndarray) -> None:
    """Convert Fahrenheit and FiO2 in per cent, and blank what is impossible, in place.

    `values` has shape (hours, 40). `changes`, shape (2, 40), counts the CONVERTED and the DROPPED.
    """
    for row in range(len(values)):
        for column in range(CLOCK):
            value = values[row, column]
            if np.isnan(value):
                continue
            change = -1
            if column == _TEMP and value > _HIGH[column]:
                value, change = (value - 32) / 1.8, CONVERTED
            elif column == _FIO2 and value > _HIGH[column]:
                value, change = value / 100, CONVERTED
            neither_yes_nor_no = _GENDER <= column <= _UNIT2 and 0 < value < 1
            if neither_yes_nor_no or not _LOW[column] <= value <= _HIGH[column]:
                value, change = np.nan, DROPPED
            if change >= 0:
                values[row, column] = value
                changes[change, column] += 1
