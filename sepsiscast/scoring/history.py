"""One stay as it unfolds, with a past that may change: the core of the monitor, the stream and the service."""

import bisect

import numpy as np

from sepsiscast.model.model import Model

_SPARE_ROWS = 4


class History:
    """A stay's rows in time order. When an old one changes, the stay is replayed: microseconds an hour."""

    __slots__ = ("_clock", "_risks", "_rows", "_scored", "_state", "hours", "last_alert", "model")

    def __init__(self, model: Model) -> None:
        self.model = model
        self.hours: list[int] = []
        self.last_alert: tuple[int, float] | None = None  # Its hour and risk.
        self._clock = model.schema.index("ICULOS")
        self._rows = np.empty((0, len(model.schema)))
        self._risks = np.empty(0)
        self._scored = 0  # The rows whose risks are up to date.
        self._state: np.ndarray | None = None  # The features' state after those rows, unless it must be replayed.

    def __len__(self) -> int:
        return len(self.hours)

    @property
    def rows(self) -> np.ndarray:
        """Shape (hours, variables). Change them through `write`."""
        return self._rows[: len(self.hours)]

    def place(self, hour: int) -> tuple[int, bool]:
        """Where an hour's row is or would go, and whether it is there."""
        index = bisect.bisect_left(self.hours, hour)
        return index, index < len(self.hours) and self.hours[index] == hour

    def write(self, index: int, rows: np.ndarray) -> None:
        """Put cleaned rows, shape (hours, variables), over those from `index` on, or after the last."""
        end = index + len(rows)
        if end > len(self._rows):
            room = end + max(_SPARE_ROWS, end // 8)
            self._rows, self._risks = _with_room(self._rows, room), _with_room(self._risks, room)
        self._rows[index:end] = rows
        self.hours[index:end] = map(int, rows[:, self._clock].tolist())
        if index < self._scored:
            self._scored, self._state = index, None

    def insert(self, index: int, row: np.ndarray) -> None:
        self.write(index, row[None] if index == len(self.hours) else np.vstack([row, self.rows[index:]]))

    def risks(self, count: int) -> np.ndarray:
        """Shape (count,): the risks of the first rows, as batch scoring gives them."""
        if count > self._scored:
            self._score(count)
        return self._risks[:count]

    def decide(self, index: int) -> bool:
        """Whether this row alerts, after the alerts issued so far. If it does, it counts as issued."""
        policy, risks = self.model.policy, self.risks(index + 1)
        if not policy.alarms(risks[index]):
            return False
        held = slice(max(index + 1 - policy.hold, 0), index + 1)
        alerts = policy.alert_now(risks[held], np.array(self.hours[held]), self.last_alert)
        if alerts:
            self.last_alert = self.hours[index], float(risks[index])
        return alerts

    def _score(self, count: int) -> None:
        model, state, rows = self.model, self._state, self._rows[self._scored : count]
        self._state = None  # An interrupt below leaves nothing to build on.
        if state is None:
            state = model.features.new_state()
            if self._scored:
                model.features.advance(model.stand_ins, state, self._rows[: self._scored])
        features = model.features.extract(model.stand_ins, state, rows, np.zeros(len(rows), dtype=bool))
        hours = np.array(self.hours[self._scored : count])
        self._risks[self._scored : count] = model.calibration.risk(model.forest.predict(features), hours)
        self._scored, self._state = count, state


def _with_room(array: np.ndarray, length: int) -> np.ndarray:
    grown = np.empty((length, *array.shape[1:]))
    grown[: len(array)] = array
    return grown
