"""One stay as the challenge gives it: an array with its columns in its order."""

from typing import Any

import numpy as np

from sepsiscast.errors import SepsiscastError
from sepsiscast.reading.numbers import as_typed, recoded
from sepsiscast.records.columns import Columns
from sepsiscast.records.stays import RawStays
from sepsiscast.schema.variables import LABEL, NAMES, WIDTH

HEADER = (*NAMES, LABEL)


def as_hours(data: Any) -> np.ndarray:
    """One stay as floats, shape (hours, 40), or (hours, 41) with its labels last."""
    try:
        values = as_typed(data)
    except (TypeError, ValueError) as error:
        raise SepsiscastError(f"Expected an array of numbers with a row an hour: {error}") from error
    if values.ndim != 2 or not len(values) or values.shape[1] not in (WIDTH, WIDTH + 1):
        raise SepsiscastError(
            f"Expected an array with a row an hour and the challenge's {WIDTH} columns, not shape {values.shape}."
        )
    return values


def stays_of_array(values: np.ndarray, columns: Columns) -> RawStays:
    numbers, rows = np.full((len(columns.schema), len(values)), np.nan), np.arange(len(values))
    for name, found in columns.found.items():
        given = values[:, HEADER.index(found.column)]
        numbers[columns.schema.index(name)] = recoded(given, columns.rules[found.column])
    return RawStays(columns, numbers, rows + 1, rows, np.array([0, len(values)]), ["data"], [])
