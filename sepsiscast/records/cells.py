"""Reading numbers as people and spreadsheets write them."""

import functools
import math
import re
from collections.abc import Iterable
from typing import NamedTuple

MISSING = frozenset({"", "na", "n/a", "#n/a", "<na>", "nan", "null", "none", "nat", "\\n", "-", "--", "."})
_YES_OR_NO = {"true": 1.0, "false": 0.0, "yes": 1.0, "no": 0.0}
_WORDS = {
    "Gender": {"f": 0.0, "female": 0.0, "m": 1.0, "male": 1.0, "u": math.nan, "unknown": math.nan},
    **dict.fromkeys(("Unit1", "Unit2", "SepsisLabel", "PredictedLabel"), _YES_OR_NO),
}
_NUMBER = re.compile(r"[+-]?((\d+\.?\d*|\.\d+)(e[+-]?\d+)?|inf|infinity)")
_COULD_BE_THOUSANDS = re.compile(r"[+-]?[1-9]\d{0,2}[.,]\d{3}")
_GROUPED = re.compile(r"[+-]?[1-9]\d{0,2}([.,' ])\d{3}(\1\d{3})*((?!\1)[.,]\d+)?")


class Marks(NamedTuple):
    """Which decimal marks a file shows beyond doubt."""

    point: bool
    comma: bool


@functools.lru_cache(maxsize=1 << 16)
def _tidy(cell: str) -> str:
    return " ".join(cell.lower().replace("\N{MINUS SIGN}", "-").split())


@functools.lru_cache(maxsize=1 << 16)
def _decimal_mark(cell: str) -> str:
    text = _tidy(cell)
    if _COULD_BE_THOUSANDS.fullmatch(text) or not _NUMBER.fullmatch(text.replace(",", ".")):
        return ""
    return "," if "," in text else "." if "." in text else ""


def decimal_marks(cells: Iterable[str]) -> Marks:
    marks = set(map(_decimal_mark, cells))
    return Marks("." in marks, "," in marks)


@functools.lru_cache(maxsize=1 << 16)
def to_number(cell: str, name: str, marks: Marks) -> float:
    """One cell of the column `name`; NaN if it is empty. Raises ValueError with the cause."""
    text = _tidy(cell)
    if text in MISSING:
        return math.nan
    if text in _WORDS.get(name, ()):
        return _WORDS[name][text]
    if _COULD_BE_THOUSANDS.fullmatch(text):
        has_comma = "," in text
        if not has_comma and not marks.comma:
            return float(text)
        if has_comma and marks.point != marks.comma:
            return float(text.replace(",", "." if marks.comma else ""))
        raise ValueError(f"{cell!r} could be a decimal or hold a thousands separator; write it as plain digits")
    if _NUMBER.fullmatch(text.replace(",", ".")):
        return float(text.replace(",", "."))
    if grouped := _GROUPED.fullmatch(text):
        return float(text.replace(grouped[1], "").replace(",", "."))
    raise ValueError(f"{cell[:40]!r} is not a number")
