"""The table of predictions."""

import contextlib
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from sepsiscast.schema.variables import ALARM, ALERT, PROBABILITY
from sepsiscast.writing.files import check_replaceable
from sepsiscast.writing.tables import Append, column_names, table_writer

if TYPE_CHECKING:
    import polars as pl

_COLUMNS = ["patient", "ICULOS", PROBABILITY, ALARM]
_TIME = "time"


def prediction_frame(
    patients: "np.ndarray | pl.Series",
    hours: np.ndarray,
    risks: np.ndarray,
    alarms: np.ndarray,
    alerts: np.ndarray | None = None,
    times: Any = None,
) -> "pl.DataFrame":
    import polars as pl

    names = patients if isinstance(patients, pl.Series) else pl.Series(patients.tolist(), dtype=pl.String)
    columns = {
        "patient": names,
        "ICULOS": hours,
        _TIME: times,
        PROBABILITY: risks,
        ALARM: alarms.astype(np.int8),
        ALERT: None if alerts is None else alerts.astype(np.int8),
    }
    return pl.DataFrame({name: column for name, column in columns.items() if column is not None})


def is_prediction_table(path: Path) -> bool:
    return [name for name in column_names(path) if name not in (ALERT, _TIME)] == _COLUMNS


@contextlib.contextmanager
def prediction_table(path: Path) -> Iterator[Append]:
    """A `table_writer` that replaces only a table of predictions."""
    check_replaceable(path, "a table of predictions", is_prediction_table)
    with table_writer(path) as append:
        yield append
