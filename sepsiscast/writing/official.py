"""The text of the challenge's prediction files, as `"%g|%d"` writes it."""

import itertools
import math

import numpy as np

from sepsiscast.compiled import compiled
from sepsiscast.schema.variables import ALARM, PROBABILITY

HEADER = f"{PROBABILITY}|{ALARM}".encode()
_LONGEST_LINE = len(b"1.23456e-100|0\n")
_POWERS = 10.0 ** np.arange(23)  # Each is exact.
_SMALLEST = 1e-15  # Its six digits need a power of ten that is still exact.
_NEAR_A_TIE = 1e-7  # Scaling errs by less than a thousandth of this.
_ZERO, _POINT, _EXPONENT, _MINUS, _BAR, _NEWLINE = b"0.e-|\n"


def official_texts(risks: np.ndarray, alarms: np.ndarray, offsets: np.ndarray) -> list[bytes]:
    """Each stay's file. Risks lie between 0 and 1."""
    digits, exponents = _six_digits(risks)
    for row in np.flatnonzero(digits < 0).tolist():
        mantissa, exponent = f"{risks[row]:.5e}".split("e")
        digits[row], exponents[row] = int(mantissa.replace(".", "")), int(exponent)
    characters, ends = np.empty(len(risks) * _LONGEST_LINE, np.uint8), np.zeros(len(risks) + 1, np.int64)
    _spell(digits, exponents, alarms, characters, ends)
    text, header = characters[: ends[-1]].tobytes(), HEADER + b"\n"
    return [header + text[start:end] for start, end in itertools.pairwise(ends[offsets].tolist())]


@compiled
def _six_digits(risks: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each risk's significant digits and exponent. The digits are -1 where floating point cannot settle them."""
    digits, exponents = np.empty(len(risks), np.int64), np.empty(len(risks), np.int64)
    for row in range(len(risks)):
        digits[row] = -1
        if _SMALLEST < risks[row] < 1:
            shift = 6
            while risks[row] * _POWERS[shift] < 1e5:
                shift += 1
            scaled = risks[row] * _POWERS[shift]
            nearest = math.floor(scaled + 0.5)
            if abs(scaled - nearest) < 0.5 - _NEAR_A_TIE and nearest < 1e6:
                digits[row], exponents[row] = nearest, 5 - shift
    return digits, exponents


@compiled
def _spell(digits: np.ndarray, exponents: np.ndarray, alarms: np.ndarray, text: np.ndarray, ends: np.ndarray) -> None:
    """Fill `text` with a line a row, and `ends[1:]` with where each line ends."""
    at = 0
    for row in range(len(digits)):
        left, count, places = digits[row], 6, -exponents[row]
        while count > 1 and left % 10 == 0:
            left, count = left // 10, count - 1
        is_scientific = places > 4
        decimals = count - 1 + (0 if is_scientific else places)
        for place in range(decimals, 0, -1):
            text[at + 1 + place], left = _ZERO + left % 10, left // 10
        text[at], text[at + 1] = _ZERO + left, _POINT
        at += 2 + decimals if decimals else 1
        if is_scientific:
            text[at], text[at + 1] = _EXPONENT, _MINUS
            at += 5 if places > 99 else 4
            for place in range(1, 4 if places > 99 else 3):
                text[at - place], places = _ZERO + places % 10, places // 10
        text[at], text[at + 1], text[at + 2] = _BAR, _ZERO + alarms[row], _NEWLINE
        at += 3
        ends[row + 1] = at
