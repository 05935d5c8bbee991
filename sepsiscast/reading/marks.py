"""Which decimal mark a file has shown by each row, for the cells that `numbers` finds doubtful."""

import re
from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np

from sepsiscast.reading.numbers import DOUBTFUL, MARK, NumberRule

if TYPE_CHECKING:
    import polars as pl

_SHOWS = r"^[^0-9.,]*([0-9]*M([0-9]{1,2}|[0-9]{4,})|(0|[0-9]{4,})?M[0-9]{3})\s*$"
_SHOWS_COMMA = re.compile(rb"[^\n]*?\d,(\d\d?|\d{4,})(?![\d,])")


def may_group_thousands(text: bytes, files: Sequence[bytes], has_commas: bool, mark: str) -> bool:
    """If not, Polars may take every mark in the text for a decimal one. `files` are the parts of the text."""
    if (has_commas or mark in (",", "?")) and b"." in text and re.search(rb"\.\d{3}(?!\d)", text):
        return True
    if not has_commas or mark == ",":
        return False
    first_rows_show_commas = mark != "." and b"." not in text and all(map(_SHOWS_COMMA.match, files))
    return not first_rows_show_commas and bool(re.search(rb",\d{3}(?!\d)", text))


def mark_shown(columns: list[str]) -> "pl.Expr":
    """The decimal mark that each row shows beyond doubt, or null."""
    import polars as pl

    comma, point = (
        pl.any_horizontal(pl.col(name).str.contains(_SHOWS.replace("M", f"[{mark}]")) for name in columns)
        for mark in ",."
    )
    return pl.when(comma).then(pl.lit(",")).when(point).then(pl.lit("."))


def with_marks(
    frame: "pl.DataFrame", rules: dict[str, NumberRule], earlier: str = "", files: np.ndarray | None = None
) -> "pl.DataFrame":
    """Add MARK, if a doubtful cell needs it. `earlier` is the mark so far, and `files` says whose each row is."""
    import polars as pl

    columns = [name for name in rules if frame[name].dtype == pl.String]
    if not any(rules[name].reaches_thousands and frame[name].unique().str.contains(DOUBTFUL).any() for name in columns):
        return frame
    if earlier in (".", ","):
        return frame.with_columns(pl.lit(earlier).alias(MARK))
    shown = pl.col(MARK)
    before = pl.when((shown == ",").any()).then(pl.lit("?")).otherwise(pl.lit(earlier))
    so_far = pl.when(shown.is_not_null().cum_max()).then(shown.drop_nulls().first()).otherwise(before)
    marked = frame.with_columns(mark_shown(columns).alias(MARK))
    return marked.with_columns((so_far if files is None else so_far.over(pl.Series(files))).alias(MARK))
