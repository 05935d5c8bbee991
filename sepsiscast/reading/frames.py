"""Columns of pandas, and identifiers of any type, as Polars holds them."""

import functools
import uuid
from typing import TYPE_CHECKING, Any

import numpy as np

if TYPE_CHECKING:
    import polars as pl

MISSING = frozenset({"", "na", "n/a", "#n/a", "<na>", "nan", "null", "none", "nat", "\\n", "-", "--", "."})


def from_pandas(column: Any) -> "pl.Series":
    """Polars' own conversion would need PyArrow, and refuses a column of mixed types."""
    import polars as pl

    dtype = column.dtype
    if dtype.kind in "mM":
        zone = getattr(column.dt, "tz", None)
        series = pl.Series(column.to_numpy(f"{dtype.kind}8[us]"))
        return series.dt.replace_time_zone("UTC") if zone else series
    if isinstance(dtype, np.dtype) and dtype.kind in "fiub":
        return pl.Series(column.to_numpy())
    cells = column.to_numpy(dtype=object, na_value=None).tolist()
    if dtype.kind in "fiub":
        return pl.Series(cells)
    return pl.Series([None if cell is None else _spelled(cell) for cell in cells], dtype=pl.String)


def as_text(cells: "pl.Series") -> "pl.Series":
    """Identifiers as the text that joins back to them, and null where there is none."""
    import polars as pl

    if cells.dtype.is_integer():
        return cells.cast(pl.String)
    if cells.dtype.is_float() or cells.dtype == pl.Binary:
        distinct = cells.drop_nulls().unique()
        cells = cells.replace_strict(distinct, list(map(_spelled, distinct)), default=None, return_dtype=pl.String)
    elif cells.dtype.is_nested() or cells.dtype in (pl.Object, pl.Duration):
        cells = pl.Series(cells.name, [None if cell is None else _spelled(cell) for cell in cells], dtype=pl.String)
    return cells.cast(pl.String).to_frame("cell").select_seq(_stripped_or_null()).to_series().alias(cells.name)


@functools.cache
def _stripped_or_null() -> "pl.Expr":
    """Built once: a live request has one row, and its time goes on calls."""
    import polars as pl

    text = pl.col("cell").str.strip_chars()
    return pl.when(~text.str.to_lowercase().is_in(list(MISSING))).then(text)


def _spelled(cell: Any) -> str:
    if isinstance(cell, bytes):
        if cell.isascii() and cell.decode().isprintable():
            return cell.decode()
        return str(uuid.UUID(bytes=cell)) if len(cell) == 16 else cell.hex()
    return str(int(cell) if isinstance(cell, float) and cell.is_integer() else cell)


def as_key(identifiers: "pl.Series") -> "pl.Series":
    """For joining tables. One whose column of numbers has a gap is often saved with 101.0 for 101."""
    return as_text(identifiers).str.replace(r"^(\d+)\.0$", "${1}")
