"""One patient's running state, which the challenge's function and the monitor both advance."""

import math

import numpy as np

from sepsiscast.errors import SepsiscastError
from sepsiscast.model.model import Model
from sepsiscast.records.clock import whole_hour
from sepsiscast.schema.variables import CLOCK


class LiveStay:
    __slots__ = ("hour", "state")

    def __init__(self, model: Model) -> None:
        self.state = model.features.new_state()
        self.hour: int | None = None

    def advance(self, model: Model, rows: np.ndarray) -> float:
        """Take cleaned rows, shape (hours, 40), and give the last one's risk. A bad clock changes nothing."""
        hour = self.hour
        for index, given in enumerate(rows[:, CLOCK].tolist()):
            rows[index, CLOCK] = hour = _next_hour(hour, given)
        features = model.features.advance(model.means, self.state, rows)
        self.hour = hour
        return float(model.calibration.risk(model.forest.predict(features), np.array([hour]))[0])


def _next_hour(last: int | None, given: float) -> int:
    if math.isnan(given):
        given = 1 if last is None else last + 1
    given = whole_hour(given)
    if last is not None and given <= last:
        raise SepsiscastError(f"ICULOS must rise: hour {given:g} came after hour {last} was scored.")
    return int(given)
