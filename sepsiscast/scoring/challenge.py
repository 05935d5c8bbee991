"""The two functions that the organisers' driver calls."""

import sys
import threading

import numpy as np

from sepsiscast.compiled import compiled
from sepsiscast.model.catalog import ENTRY_DEFAULT, load_and_name
from sepsiscast.model.model import Model
from sepsiscast.records.arrays import as_hours
from sepsiscast.records.cleaning import Cleaner
from sepsiscast.schema.variables import CHALLENGE, WIDTH
from sepsiscast.scoring.live import LiveStay


class _LastCall(threading.local):
    """The rows that this thread scored last, as they were given, and the state that they left."""

    model: Model | None = None
    count = 0
    stay: LiveStay

    def __init__(self) -> None:
        self.rows = np.empty((0, WIDTH), dtype=np.int64)


_last = _LastCall()
_cleaner = Cleaner(CHALLENGE)


def load_sepsis_model() -> Model:
    """The model that SEPSISCAST_MODEL names, or else the default in model/, which is shipped as `leaderboard`."""
    model, announcement = load_and_name(default=ENTRY_DEFAULT)
    print(announcement, file=sys.stderr)
    return model


def get_sepsis_score(data: np.ndarray, model: Model) -> tuple[float, int]:
    """The probability and label for the last row of `data`, shape (hours so far, 40).

    The answer depends on `data` alone. When it extends the last call's, only the new rows are processed.
    """
    data, last = as_hours(data), _last
    known = last.count if last.model is model and last.count < len(data) <= len(last.rows) else 0
    last.model = None  # An error or an interrupt below leaves nothing to build on.
    if len(data) > len(last.rows):
        last.rows = np.empty((max(2 * len(data), 512), WIDTH), dtype=np.int64)
    known = _remember(data.view(np.int64), last.rows, known)
    if not known:
        last.stay = LiveStay(model)
    new_rows = _cleaner.clean_rows(data[known:, :WIDTH])
    risk = last.stay.advance(model, new_rows)
    last.model, last.count = model, len(data)
    return risk, int(risk > model.threshold)


@compiled
def _remember(bits: np.ndarray, remembered: np.ndarray, known: int) -> int:
    """Keep a copy of `bits`. Gives `known` if that many rows were the same already, and otherwise 0."""
    differences = 0
    for row in range(known):
        for column in range(WIDTH):
            differences |= bits[row, column] ^ remembered[row, column]
    known *= differences == 0
    for row in range(known, len(bits)):
        for column in range(WIDTH):
            remembered[row, column] = bits[row, column]
    return known
