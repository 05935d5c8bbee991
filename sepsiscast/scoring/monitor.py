"""Live scoring of many patients at once, by name."""

from typing import Any, NamedTuple

from sepsiscast.errors import SepsiscastError
from sepsiscast.model.model import Model
from sepsiscast.records.live import RowReader
from sepsiscast.schema.mapping import Mapping
from sepsiscast.scoring.live import LiveStay

MOST_PATIENTS = 100_000
LONGEST_IDENTIFIER = 256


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
        self._rows = RowReader(declared or Mapping(), model.schema)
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
        row = self._rows.read(measurements)
        risk = stay.advance(self.model, row.values[None])
        self._stays[patient] = stay
        return Answer(patient, stay.hour or 0, risk, risk > self.model.threshold, row.converted, row.dropped)

    def discharge(self, patient: str) -> None:
        """Free a patient's state. The identifier may then start a new stay."""
        if self._stays.pop(patient, None) is None:
            raise SepsiscastError(f"Patient {patient!r} is not being monitored.")
