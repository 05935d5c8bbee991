"""The two functions that the organisers' driver calls."""

import sys
import threading

import numpy as np

from sepsiscast.compiled import compiled
from sepsiscast.errors import SepsiscastError
from sepsiscast.model.catalog import ENTRY_DEFAULT, load_and_name
from sepsiscast.model.model import Model
from sepsiscast.records.arrays import as_hours
from sepsiscast.records.cleaning import clean_value, value_rule
from sepsiscast.records.clock import hour_or_next
from sepsiscast.schema.variables import CHALLENGE, WIDTH

_CLOCK = CHALLENGE.index("ICULOS")
_RULES = np.array([value_rule(variable) for variable in CHALLENGE])


class _LastCall:
    """The rows that were scored last, as they were given, and the state that they left."""

    def __init__(self) -> None:
        self.model: Model | None = None
        self.rows, self.count = np.empty((0, WIDTH), dtype=np.int64), 0
        self.state, self.hour = np.empty(0), np.zeros(1, dtype=np.int64)


class _ThisThread(threading.local):
    def __init__(self) -> None:
        self.last = _LastCall()


_thread = _ThisThread()


def load_sepsis_model() -> Model:
    """The model that SEPSISCAST_MODEL names, or else the default in model/, which is shipped as `leaderboard`."""
    model, announcement = load_and_name(default=ENTRY_DEFAULT)
    if sys.stderr:
        print(announcement, file=sys.stderr)
    return model


def get_sepsis_score(data: np.ndarray, model: Model) -> tuple[float, int]:
    """The probability and label for the last row of `data`, shape (hours so far, 40).

    The answer depends on `data` alone. When it extends the last call's, only the new rows are processed.
    """
    data, last = as_hours(data), _thread.last
    known = last.count if last.model is model and last.count < len(data) <= len(last.rows) else 0
    last.model = None  # An error or an interrupt below leaves nothing to build on.
    if len(data) > len(last.rows):
        last.rows = np.empty((max(2 * len(data), 512), WIDTH), dtype=np.int64)
    rows = _new_rows(data, last.rows, known, len(model.stand_ins))
    hour: int | None = last.hour.item()
    if len(rows) == len(data):
        last.state, hour = model.features.new_state(), None
    for index in range(len(rows)):
        rows[index, _CLOCK] = last.hour[0] = hour = _next_hour(hour, rows.item(index, _CLOCK))
    scores = model.forest.predict(model.features.advance(model.stand_ins, last.state, rows))
    risk = model.calibration.risk(scores, last.hour).item()
    last.model, last.count = model, len(data)
    return risk, int(model.policy.alarms(risk))


def _next_hour(last: int | None, given: float) -> int:
    hour = hour_or_next(given, last or 0)
    if last is not None and hour <= last:
        raise SepsiscastError(f"ICULOS must rise: hour {hour} came after hour {last} was scored.")
    return hour


@compiled
def _new_rows(data: np.ndarray, remembered: np.ndarray, known: int, width: int) -> np.ndarray:
    """The rows after the `known` ones, or all if any of those has changed: remembered, cleaned, and `width` wide."""
    differences = 0
    for row in range(known):
        for column in range(WIDTH):
            differences |= np.float64(data[row, column]).view(np.int64) ^ remembered[row, column]
    known *= differences == 0
    rows = np.empty((len(data) - known, width))
    for row in range(known, len(data)):
        for column in range(WIDTH, width):  # A site's own variables are never measured here.
            rows[row - known, column] = np.nan
        for column in range(WIDTH):
            value, rule = data[row, column], _RULES[column]
            remembered[row, column] = np.float64(value).view(np.int64)
            cleaned, _ = clean_value(value, rule[0], rule[1], rule[2], rule[3], rule[4], rule[5], rule[6])
            rows[row - known, column] = cleaned
    return rows
