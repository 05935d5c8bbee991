"""Live scoring of many patients at once, by name, an hour at a time."""

from typing import Any, NamedTuple

from sepsiscast.errors import SepsiscastError
from sepsiscast.model.catalog import ModelChoice, resolve_model
from sepsiscast.model.model import Model
from sepsiscast.reading.identifiers import given_identifier
from sepsiscast.records.clock import hour_or_next
from sepsiscast.records.live import RowReader
from sepsiscast.schema.mapping import Mapping, MappingChoice, resolve_mapping
from sepsiscast.scoring.history import History

MOST_PATIENTS = 100_000
_LONGEST_REAL_GAP = 24  # Hours. When lines go on from before a longer leap, the leap was a slip.


class Latest(NamedTuple):
    hour: int
    probability: float
    alarm: bool


class Answer(NamedTuple):
    patient: str
    hour: int
    probability: float
    alarm: bool
    converted: dict[str, float]  # Variable -> its value in the challenge's unit.
    dropped: list[str]  # Variables whose value was impossible, and counts as not measured.
    alert: bool  # Whether to notify someone now. It is decided on the patient's latest hour.
    latest: Latest | None  # That hour as now known, if this one is earlier.


class _Patient(History):
    __slots__ = ("present",)

    def __init__(self, model: Model) -> None:
        super().__init__(model)
        self.present = -1  # The hour that the patient has reached.

    def follow(self, index: int, is_new: bool) -> None:
        """Move the clock for a row that was just written."""
        hour = self.hours[index]
        if hour > self.present:
            self.present = hour
        elif is_new and self.hours[index + 1] == self.present > hour + _LONGEST_REAL_GAP:
            self.present = hour
            if self.last_alert and self.last_alert[0] > hour:  # Or its snooze would run from a time yet to come.
                self.last_alert = hour, self.last_alert[1]


class Monitor:
    """Scores each hour as it comes, exactly as batch scoring would. Use it from one thread."""

    def __init__(
        self,
        model: ModelChoice = None,
        *,
        mapping: MappingChoice = None,
        declared: Mapping | None = None,
        most_patients: int = MOST_PATIENTS,
    ) -> None:
        self.model = resolve_model(model)
        self._rows = RowReader(resolve_mapping(mapping, declared), self.model.schema)
        self._clock = self.model.schema.index("ICULOS")
        self._most_patients = most_patients
        self._stays: dict[str, _Patient] = {}

    def __len__(self) -> int:
        return len(self._stays)

    def update(self, patient: str, measurements: dict[str, Any]) -> Answer:
        """Score one hour. Without ICULOS it is the patient's next. An error leaves the state as it was.

        For an hour that was sent before, each name given replaces its value, and None takes it back.
        """
        patient = given_identifier(patient, "patient")
        stay = self._stays.get(patient)
        if stay is None:
            if len(self._stays) >= self._most_patients:
                raise SepsiscastError(f"The limit of {self._most_patients:,} patients is reached. Discharge some.")
            stay = _Patient(self.model)
        row = self._rows.read(measurements)
        given = row.values.item(self._clock)
        hour = row.values[self._clock] = hour_or_next(given, stay.present if stay.hours else 0)
        index, is_known = stay.place(hour)
        if is_known:
            merged = stay.rows[index].copy()
            merged[row.named] = row.values[row.named]
            stay.write(index, merged[None])
        else:
            stay.insert(index, row.values)
        self._stays[patient] = stay
        stay.follow(index, not is_known)

        present = stay.place(stay.present)[0]
        risks, alarms = stay.risks(present + 1), self.model.policy.alarms
        risk, latest = risks.item(index), None
        if present > index:
            latest = Latest(stay.present, risks.item(present), bool(alarms(risks[present])))
        alarm, alert = bool(alarms(risks[index])), stay.decide(present)
        return Answer(patient, hour, risk, alarm, row.converted, row.dropped, alert, latest)

    def discharge(self, patient: str) -> None:
        """Free a patient's state. The identifier may then start a new stay."""
        if self._stays.pop(given_identifier(patient, "patient"), None) is None:
            raise SepsiscastError(f"Patient {patient!r} is not being monitored.")
