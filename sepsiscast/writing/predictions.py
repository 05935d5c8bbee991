"""Tables of predictions."""

from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from sepsiscast.schema.variables import ALARM, ALERT, PROBABILITY
from sepsiscast.writing.tables import column_names

if TYPE_CHECKING:
    import polars as pl

_COLUMNS = ["patient", "ICULOS", PROBABILITY, ALARM]
_TIME = "time"
MEDS_PROBABILITY = "predicted_boolean_probability"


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


def is_meds_predictions(path: Path) -> bool:
    return MEDS_PROBABILITY in column_names(path)
