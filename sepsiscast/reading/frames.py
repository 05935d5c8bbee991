"""Columns of pandas, as Polars holds them."""

from typing import TYPE_CHECKING, Any

import numpy as np

from sepsiscast.reading.identifiers import spelled

if TYPE_CHECKING:
    import polars as pl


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
    return pl.Series([None if cell is None else spelled(cell) for cell in cells], dtype=pl.String)
