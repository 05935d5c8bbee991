"""The rules that look at one value at a time, so that batch scoring, live scoring and training agree.

The pass that applies them also counts what it meets, since a second pass would cost as much again.
"""

import math
from typing import Any

import numpy as np

from sepsiscast.compiled import compiled, kernel
from sepsiscast.schema.units import Conversion, known_conversion
from sepsiscast.schema.variables import Schema, Variable

# What is counted for each variable of each stay. SMALL is near 0, as scaled values are. TYPICAL and BEYOND are the
# spans of the variable's `Telltale`. REPEATED equals the row above. FRESH, which is counted where most values repeat,
# equals neither that nor the stay's first row, and so fills no gap. NINES is 999, 9999 or 99999, of either sign.
MEASURED, IMPOSSIBLE, GUESSED, ZERO, SMALL, TYPICAL, BEYOND, REPEATED, FRESH, FRESH_TYPICAL, NINES, _KINDS = range(12)
_SMALL = 7
_LARGEST = 1e15  # Features square a value, and must stay finite.


def value_rule(variable: Variable, declared: Conversion | None = None) -> tuple[float, ...]:
    """The arguments of `clean_value` after the value. The clock has rules of its own, and passes untouched."""
    if variable.kind == "clock":
        return 1.0, 0.0, -math.inf, math.inf, 0.0, 0.0, 0.0
    guess = known_conversion(variable, variable.guess) if variable.guess and not declared else (0, 0)
    low, high = max(variable.low, -_LARGEST), min(variable.high, _LARGEST)
    return tuple(map(float, (*(declared or Conversion()), low, high, *guess, variable.is_flag)))


@kernel
def rescaled(values: Any, scale: Any, offset: Any) -> Any:
    """One value or an array. It is rounded, so that 100.4 F is 38 C, and not just above it."""
    return np.rint((values * scale + offset) * 1e12) / 1e12


@kernel
def clean_value(
    value: float, scale: float, offset: float, low: float, high: float, guess: float, guess_offset: float, flag: float
) -> tuple[float, bool]:
    """The value in our unit, NaN if it is impossible, and whether its unit was guessed."""
    is_guessed = guess != 0 and value > high
    if is_guessed:
        scale, offset = guess, guess_offset
    if scale != 1 or offset != 0:
        value = rescaled(value, scale, offset)
    if low <= value <= high and not (flag != 0 and 0 < value < 1):
        return value, is_guessed
    return np.nan, False


class Cleaner:
    """Converts and drops the values of one schema. `declared` has the units that were given."""

    def __init__(self, schema: Schema, declared: dict[str, Conversion] | None = None) -> None:
        self._rules = np.array(
            [
                (*value_rule(each, (declared or {}).get(each.name)), *each.telltale.typical, *each.telltale.beyond)
                for each in schema
            ]
        )

    def clean(self, numbers: np.ndarray, offsets: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """From shape (variables, rows): the values, shape (rows, variables); the counts, shape (stays, variables,
        kinds); and an impossible value of each variable, if it has one."""
        return _clean(np.ascontiguousarray(numbers), offsets, self._rules)

    def clean_values(self, values: np.ndarray, columns: np.ndarray, stated: np.ndarray) -> np.ndarray:
        """Values of any variables. Where the unit was `stated`, they are in ours already, and nothing is guessed."""
        return _clean_values(np.array(values, np.float64), columns.astype(np.int64), np.array(stated), self._rules)


@compiled
def _clean(numbers: np.ndarray, offsets: np.ndarray, rules: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    width, height = numbers.shape
    values, examples = np.empty((height, width)), np.full(width, np.nan)
    counts = np.zeros((len(offsets) - 1, width, _KINDS), np.int32)
    for stay in range(len(offsets) - 1):
        first, end = np.uint64(offsets[stay]), np.uint64(offsets[stay + 1])
        for column in range(width):
            scale, offset, low, high = rules[column, 0], rules[column, 1], rules[column, 2], rules[column, 3]
            guess, guess_offset, flag = rules[column, 4], rules[column, 5], rules[column, 6]
            measured = 0
            for row in range(first, end):
                values[row, column] = value = numbers[column, row]
                measured += value == value
            if not measured:
                continue
            # This loop has no branch, so it runs on several rows at once. Most stays need no more.
            within = zero = one = small = typical = beyond = repeated = nines = 0
            for row in range(first, end):
                value = numbers[column, row]
                within += (low <= value) & (value <= high)
                zero += value == 0
                one += value == 1
                small += abs(value) < _SMALL
                nines += (abs(value) == 999) | (abs(value) == 9999) | (abs(value) == 99999)
                typical += (rules[column, 7] <= value) & (value <= rules[column, 8])
                beyond += (rules[column, 9] <= value) & (value <= rules[column, 10])
            for row in range(first + np.uint64(1), end):
                repeated += numbers[column, row] == numbers[column, row - np.uint64(1)]
            counts[stay, column, MEASURED], counts[stay, column, ZERO] = measured, zero
            counts[stay, column, TYPICAL], counts[stay, column, BEYOND] = typical, beyond
            counts[stay, column, REPEATED], counts[stay, column, SMALL] = repeated, small
            counts[stay, column, NINES] = nines
            if 2 * repeated >= measured and rules[column, 7] <= rules[column, 8]:
                for row in range(first + np.uint64(1), end):
                    value, above = numbers[column, row], numbers[column, row - np.uint64(1)]
                    is_fresh = (value == value) & (value != above) & (value != numbers[column, first])
                    is_typical = (rules[column, 7] <= value) & (value <= rules[column, 8])
                    counts[stay, column, FRESH] += is_fresh
                    counts[stay, column, FRESH_TYPICAL] += is_fresh & is_typical
            if scale == 1 and offset == 0 and measured == (zero + one if flag else within):
                continue
            for row in range(first, end):
                value = numbers[column, row]
                values[row, column], is_guessed = clean_value(
                    value, scale, offset, low, high, guess, guess_offset, flag
                )
                counts[stay, column, GUESSED] += is_guessed
                if value == value and np.isnan(values[row, column]):
                    examples[column] = value
                    counts[stay, column, IMPOSSIBLE] += 1
    return values, counts, examples


@compiled
def _clean_values(values: np.ndarray, columns: np.ndarray, stated: np.ndarray, rules: np.ndarray) -> np.ndarray:
    for at, column in enumerate(columns):
        low, high, guess = rules[column, 2], rules[column, 3], 0.0 if stated[at] else rules[column, 4]
        values[at], _ = clean_value(values[at], 1.0, 0.0, low, high, guess, rules[column, 5], rules[column, 6])
    return values


def converted(numbers: np.ndarray, scale: np.ndarray | float, offset: np.ndarray | float) -> np.ndarray:
    with np.errstate(over="ignore"):
        return np.where((scale == 1) & (offset == 0), numbers, rescaled(numbers, scale, offset))
