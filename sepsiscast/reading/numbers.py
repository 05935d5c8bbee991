"""The one rule for numbers as people and spreadsheets write them.

`4,125` and `1.200` are *doubtful*: the mark may be a decimal one, or group thousands. They are read by the decimal
mark that is declared, or else by the first that their own file has shown by their row, and otherwise refused.
"""

import math
import re
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from sepsiscast.reading.identifiers import MISSING, as_text

if TYPE_CHECKING:
    import polars as pl

MARK = "#mark"  # A frame's column of the mark shown by each row: "." or ","; else "?" if a comma is likely, or "".
DOUBTFUL = r"[1-9][0-9]{0,2}[.,][0-9]{3}"
_PLAIN = re.compile(r"[+-]?((\d+[.,]?\d*|[.,]\d+)(e[+-]?\d+)?|inf|infinity)")
_GROUPED = re.compile(r"[+-]?[1-9]\d{0,2}([.,' ])\d{3}(\1\d{3})*((?!\1)[.,]\d+)?")
_BOUND = re.compile(r"(?:[<>]=?|[≤≥]) ?(.+)|(.*\d) ?\+")
_DURATION = re.compile(r"(-?\d+) days?,? \+?(\d+):(\d\d):(\d\d)")  # As pandas saves one.
USUAL_MISSING = ("NA", "N/A", "null", "NULL")


@dataclass(frozen=True)
class NumberRule:
    """What one column's cells may hold besides plain numbers."""

    words: dict[str, float] = field(default_factory=dict)  # Each `as_word`.
    recoded: dict[float, float] = field(default_factory=dict)
    decimal: str | None = None
    reaches_thousands: bool = True  # If not, no cell is doubtful.
    takes_bounds: bool = True  # "<0.01" is read as 0.01.
    was_typed: bool = True  # As a few digits, which a Float32 only comes near to.
    per_hour: float | None = None  # What an hour comes to, in a column that may hold durations.


class Doubt(ValueError):
    """A cell can be read in two ways."""


def as_word(cell: str) -> str:
    """The form in which a cell is held against a word that stands for a number."""
    return " ".join(cell.casefold().replace("\N{MINUS SIGN}", "-").split())


def read_number(cell: str, rule: NumberRule, mark: str = "") -> tuple[float, bool]:
    """The number, NaN if there is none, and whether it is a bound. Raises ValueError with the cause."""
    text = as_word(cell)
    if text in rule.words or text in MISSING:
        return rule.words.get(text, math.nan), False
    if rule.per_hour and (duration := _DURATION.fullmatch(text)):
        days, hours, minutes, seconds = map(int, duration.groups())
        return (24 * days + hours + minutes / 60 + seconds / 3600) * rule.per_hour, False
    if bound := rule.takes_bounds and _BOUND.fullmatch(text):
        text = bound[1] or bound[2]
    if rule.reaches_thousands and re.fullmatch(f"[+-]?{DOUBTFUL}", text) and text[-4] != (rule.decimal or mark):
        if rule.decimal or mark == ".":
            text = text[:-4] + text[-3:]
        elif mark or text[-4] == ",":
            raise Doubt(f"{cell!r} could be a decimal or hold a thousands separator")
    if not _PLAIN.fullmatch(text):
        if not (grouped := _GROUPED.fullmatch(text)):
            raise ValueError(f"{cell[:40]!r} is not a number")
        text = text.replace(grouped[1], "")
    value = float(text.replace(",", "."))
    return rule.recoded.get(value, value), bool(bound)


class Numbers(NamedTuple):
    values: np.ndarray
    bounded: np.ndarray  # Whether each was written as a bound.
    unreadable: np.ndarray
    causes: tuple[ValueError, ...] = ()  # For each unreadable cell.


def read_series(cells: "pl.Series", rule: NumberRule, marks: "pl.Series | None" = None) -> Numbers:
    """Polars reads the cells that need no judgement, and `read_number` each distinct one of the rest."""
    import polars as pl

    none = np.zeros(len(cells), dtype=bool)
    if cells.dtype == pl.Duration and rule.per_hour:
        return Numbers(cells.dt.total_microseconds().to_numpy() * rule.per_hour / 3.6e9, none, none)
    if not (cells.dtype.is_numeric() or cells.dtype in (pl.Boolean, pl.String)):
        cells = as_text(cells)
    if cells.dtype == pl.Float32 and rule.was_typed:
        cells = pl.Series(as_typed(cells.to_numpy()))
    plain = cells if cells.dtype == pl.Float64 else cells.cast(pl.Float64, strict=False)
    points_are_decimal = marks is None and rule.decimal != ","
    if cells.dtype != pl.String or (plain.null_count() == cells.null_count() and points_are_decimal):
        return Numbers(recoded(plain.to_numpy(), rule), none, none)
    plain = cells.str.replace(",", ".", literal=True).cast(pl.Float64, strict=False)
    is_odd = plain.is_null() & ~cells.is_in(["", *USUAL_MISSING])
    if rule.reaches_thousands:
        is_odd |= cells.str.contains(f"^[+-]?{DOUBTFUL}$")
    values, rows = recoded(plain.to_numpy(), rule), is_odd.fill_null(False).to_numpy()
    if not rows.any():
        return Numbers(values, none, none)
    keys = ("" if marks is None else marks.filter(rows)) + ("|" + cells.filter(rows))
    distinct = keys.unique()
    readings = np.array([_reading(key, rule) for key in distinct], dtype=object)
    readings = readings[keys.cast(pl.Enum(distinct)).to_physical().to_numpy()]
    values, bounded, unreadable = values.copy(), none.copy(), none.copy()
    values[rows], bounded[rows], unreadable[rows] = readings.T
    return Numbers(values, bounded, unreadable, tuple(readings[unreadable[rows], 2]))


def as_typed(values: Any) -> np.ndarray:
    """As float64. In float32, 100.4 was meant, and not 100.40000153, which is a fever."""
    if getattr(values, "dtype", None) != np.float32:
        return np.asarray(values, np.float64)
    typed = np.array(values, np.float64)
    held = typed[has_digits := np.isfinite(typed) & (typed != 0)]
    scale = 10.0 ** (6 - np.floor(np.log10(np.abs(held))))
    short = np.rint(held * scale) / scale
    typed[has_digits] = np.where(short.astype(np.float32) == held, short, held)
    return typed


def _reading(key: str, rule: NumberRule) -> tuple[float, bool, ValueError | None]:
    mark, _, cell = key.partition("|")
    try:
        return *read_number(cell, rule, mark), None
    except ValueError as cause:
        return math.nan, False, cause.with_traceback(None)


def recoded(values: np.ndarray, rule: NumberRule) -> np.ndarray:
    if not rule.recoded:
        return values
    return np.select([values == code for code in rule.recoded], list(rule.recoded.values()), values)
