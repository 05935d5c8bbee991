"""pandas and Polars frames as `Rows`."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from sepsiscast.records.columns import Columns
from sepsiscast.records.rows import Rows, text_positions, to_rows


def frame_rows(frame: Any, columns: Columns, first_row: int = 1) -> Rows:
    cells: dict[int, np.ndarray | Sequence[str]] = {}
    texts = text_positions(columns)
    for position in (*columns.found, *texts):
        series = frame.iloc[:, position] if hasattr(frame, "iloc") else frame.to_series(position)
        values = series.to_numpy()
        if position in texts or values.dtype.kind not in "fiub":
            cells[position] = list(map(str, series.to_list()))
        else:
            cells[position] = values
    return to_rows(cells, np.arange(first_row, first_row + len(frame)), columns, "row")
