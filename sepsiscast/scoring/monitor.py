"""Live scoring of many patients at once, by name."""

import math
import numbers
from typing import Any, NamedTuple

import numpy as np

from sepsiscast.errors import SepsiscastError
from sepsiscast.model.model import Model
from sepsiscast.records.cells import Marks, to_number
from sepsiscast.records.cleaning import CONVERTED, DROPPED, clean
from sepsiscast.records.columns import lookalike
from sepsiscast.schema.mapping import Mapping
from sepsiscast.schema.variables import NAMES, WIDTH
from sepsiscast.scoring.live import LiveStay

MOST_PATIENTS = 100_000
LONGEST_IDENTIFIER = 256
_POSITION = {name: position for position, name in enumerate(NAMES)}
_NO_MARKS = Marks(point=False, comma=False)


class Answer(NamedTuple):
    patient: str
    hour: int
    probability: float
    alarm: bool
    converted: dict[str, float]  # Variable -> its value in the challenge's unit.
    dropped: list[str]  # Variables whose value was impossible, and counts as not measured.


class Monitor:
    """Scores each hour as it comes, exactly as batch scoring would. Use it from one thread."""

    def __init__(self, model: Model, *, declared: Mapping | None = None, most_patients: int = MOST_PATIENTS):
        self.model = model
        self._declared = declared or Mapping()
        self._rescaled = bool((self._declared.factors != 1).any())
        self._most_patients = most_patients
        self._stays: dict[str, LiveStay] = {}

    def __len__(self) -> int:
        return len(self._stays)

    def update(self, patient: str, measurements: dict[str, Any]) -> Answer:
        """Score one hour. Without ICULOS it is the patient's next. An error leaves the state as it was."""
        if not isinstance(patient, str) or not 0 < len(patient) <= LONGEST_IDENTIFIER:
            raise SepsiscastError(f"The patient must be text of 1 to {LONGEST_IDENTIFIER} characters.")
        stay = self._stays.get(patient)
        if stay is None:
            if len(self._stays) >= self._most_patients:
                raise SepsiscastError(f"The limit of {self._most_patients:,} patients is reached. Discharge some.")
            stay = LiveStay(self.model)
        row = self._row(measurements)
        changes = np.zeros((2, WIDTH), dtype=np.int64)
        if self._rescaled:
            row *= self._declared.factors
        clean(row, changes)
        risk = stay.advance(self.model, row)
        self._stays[patient] = stay
        converted, dropped = {}, []
        if self._rescaled or np.count_nonzero(changes):
            was_converted = changes[CONVERTED] | (self._declared.factors != 1) & ~np.isnan(row[0])
            converted = {NAMES[position]: float(row[0, position]) for position in np.flatnonzero(was_converted)}
            dropped = [NAMES[position] for position in np.flatnonzero(changes[DROPPED])]
        return Answer(patient, stay.hour or 0, risk, risk > self.model.threshold, converted, dropped)

    def discharge(self, patient: str) -> None:
        """Free a patient's state. The identifier may then start a new stay."""
        if self._stays.pop(patient, None) is None:
            raise SepsiscastError(f"Patient {patient!r} is not being monitored.")

    def _row(self, measurements: dict[str, Any]) -> np.ndarray:
        row = [math.nan] * WIDTH
        given = set()
        for key, value in measurements.items():
            name = self._declared.meaning(key)
            if name is None and not self._declared.ignores(key) and key != self._declared.site_column:
                guess = lookalike(key, NAMES) or "OURS"
                raise SepsiscastError(
                    f"Unknown name {key[:40]!r}. Map it with --column NAME={guess}, or use --ignore NAME."
                )
            if name in given:
                raise SepsiscastError(f"{name} is given twice.")
            if name in _POSITION:
                given.add(name)
                row[_POSITION[name]] = value if type(value) is float else _number(value, name)
        return np.array([row])


def _number(value: Any, name: str) -> float:
    try:
        if isinstance(value, int | numbers.Real):
            return float(value)
        return to_number(str(value)[:64], name, _NO_MARKS)
    except (ValueError, OverflowError) as error:
        raise SepsiscastError(f"{name}: {error}.") from error
