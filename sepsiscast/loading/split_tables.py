"""An hourly table that comes as several files: some with a row an hour, and some with a row a stay."""

from pathlib import Path

import numpy as np
import polars as pl

from sepsiscast.errors import SepsiscastError
from sepsiscast.reading.finding import find_table, read_whole
from sepsiscast.reading.identifiers import as_key, as_text
from sepsiscast.reading.numbers import NumberRule, read_series
from sepsiscast.schema.layout import HourlyFiles

_CLOCK, _KEY = "ICULOS", "#key"


def joined_hours(folder: Path, layout: HourlyFiles) -> pl.DataFrame:
    """The first file's rows, with the others' columns beside them."""
    joined, *others = (_part(folder, name, layout) for name in layout.files)
    for name, other in zip(layout.files[1:], others, strict=True):
        keys = [key for key in (_KEY, _CLOCK) if key in other.columns and key in joined.columns]
        if other.select(keys).is_duplicated().any():
            raise SepsiscastError(f"{folder / name} has two rows for one {'hour' if _CLOCK in keys else 'stay'}.")
        joined = joined.join(other.drop(layout.stay), on=keys, how="left", maintain_order="left")
    return joined.drop(_KEY)


def _part(folder: Path, name: str, layout: HourlyFiles) -> pl.DataFrame:
    frame = read_whole(find_table(folder, name))
    if layout.stay not in frame.columns:
        raise SepsiscastError(f"{folder / name} has no column {layout.stay!r}.")
    frame = frame.with_columns(as_text(frame[layout.stay]).alias(layout.stay), as_key(frame[layout.stay]).alias(_KEY))
    if (time := frame.get_column(layout.time, default=None)) is None:
        return frame
    hours = read_series(time, NumberRule(reaches_thousands=False, takes_bounds=False, per_hour=1)).values
    if np.isnan(hours).any():
        raise SepsiscastError(
            f"{folder / name}: {layout.time} must be a duration, or hours since admission, in every row."
        )
    return frame.drop(layout.time).with_columns(pl.Series(_CLOCK, hours + 1))
