"""An export's codes and values, as the columns that decoding takes."""

from collections.abc import Sequence

import polars as pl

from sepsiscast.reading.identifiers import as_text


def as_code(cells: pl.Series) -> pl.Series:
    """As a code, NA is sodium, and not a gap."""
    return cells.cast(pl.String).str.strip_chars() if cells.dtype in (pl.String, pl.Categorical) else as_text(cells)


def value_columns(values: Sequence[float | str | None]) -> list[pl.Series]:
    """Numbers stay numbers, so that no rule for written ones, such as a decimal comma, applies to them."""
    if str not in set(map(type, values)):
        return [pl.Series("value", values, pl.Float64), pl.Series("text", dtype=pl.String).clear(len(values))]
    numbers = pl.Series("value", [value if type(value) is float else None for value in values], pl.Float64)
    return [numbers, pl.Series("text", [value if type(value) is str else None for value in values], pl.String)]
