"""The two functions that the organisers' driver calls."""

import sys
import threading

import numpy as np

from sepsiscast.model.catalog import load_and_name
from sepsiscast.model.model import Model
from sepsiscast.records.cleaning import clean
from sepsiscast.records.sources import as_hours
from sepsiscast.records.variables import WIDTH
from sepsiscast.scoring.live import LiveStay


class _LastCall(threading.local):
    """The rows that this thread scored last, and the state that they left."""

    model: Model | None = None
    rows = b""
    columns = 0
    stay: LiveStay


_last = _LastCall()
_UNREAD_CHANGES = np.zeros((2, WIDTH), dtype=np.int64)


def load_sepsis_model() -> Model:
    """The model that SEPSISCAST_MODEL names, or else the default in model/."""
    model, announcement = load_and_name()
    print(announcement, file=sys.stderr)
    return model


def get_sepsis_score(data: np.ndarray, model: Model) -> tuple[float, int]:
    """The probability and label for the last row of `data`, shape (hours so far, 40).

    The answer depends on `data` alone. When it extends the last call's, only the new rows are processed.
    """
    data = as_hours(data)
    rows, columns = data.tobytes(), data.shape[1]
    last, known = _last, _last.rows
    if not (last.model is model and last.columns == columns and len(rows) > len(known) and rows.startswith(known)):
        last.stay, last.columns, known = LiveStay(model), columns, b""
    last.model = None  # An error or an interrupt below leaves nothing to build on.
    new_rows = data[len(known) // (columns * data.itemsize) :, :WIDTH].copy()
    clean(new_rows, _UNREAD_CHANGES)
    risk = last.stay.advance(model, new_rows)
    last.model, last.rows = model, rows
    return risk, int(risk > model.threshold)
