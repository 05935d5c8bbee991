"""Stays in memory. All that is here can be rebuilt from the store, and is, whenever a write fails."""

import itertools
import math
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
import polars as pl

from sepsiscast.events.codebook import Codebook
from sepsiscast.events.hours import hourly_values, with_stay_columns
from sepsiscast.events.stamps import NEVER
from sepsiscast.events.stay_clock import counting_hour, counts_in_stay, hour_at, seconds_since, seconds_until_leaving
from sepsiscast.events.stays import AS_WRITTEN, decode_stays, stay_variables
from sepsiscast.model.model import Model
from sepsiscast.records import timeline
from sepsiscast.schema.variables import LAST_HOUR
from sepsiscast.scoring.history import History
from sepsiscast.service import clock
from sepsiscast.service.event_rows import decode_events, instants
from sepsiscast.service.stay_rows import stays_table
from sepsiscast.service.store import Stay, Store

OUTSIDE = -1
_KEY, _CONCEPT, _VALUE, _AT, _KNOWN, _HOUR = range(6)  # The columns of a bed's measurements.


class Readings(NamedTuple):
    """Usable events, decoded. Each of shape (events,); one that may be of several stays is there for each."""

    stay: np.ndarray  # Its key.
    key: np.ndarray
    concept: np.ndarray
    value: np.ndarray
    time: np.ndarray
    available: np.ndarray


def hours_of(stays: Sequence[Stay], owner: np.ndarray, time: np.ndarray, available: np.ndarray) -> np.ndarray:
    """Shape (events, 3): each one's `at` and `known` on the clock of `stays[owner]`, and its hour there or OUTSIDE."""
    times = [NEVER if at is None else at for stay in stays for at in (stay.admitted, stay.discharged, stay.readmitted)]
    admitted, discharged, readmitted = np.array(times, dtype=np.int64).reshape(-1, 3).T
    leaves = seconds_until_leaving(admitted, discharged, readmitted)
    at, known = seconds_since(time, admitted[owner]), seconds_since(available, admitted[owner])
    hours = np.where(counts_in_stay(at, known, leaves[owner]), counting_hour(known), OUTSIDE)
    return np.column_stack([at, known, hours])


class Bed:
    """One stay's measurements, and the hours made from them."""

    def __init__(self, stay: Stay, model: Model, fixed: dict[str, float], now: int) -> None:
        self.stay, self.fixed = stay, fixed  # The second is its row, decoded.
        self.history = History(model)
        self.measurements = np.empty((0, _HOUR + 1))
        self.latest = 0  # The hour of its latest measurement.
        self.measured: int | None = None  # The time of its newest.
        self.heard = now  # When its events last changed.
        self.built = 0  # The hours whose rows in `history` are up to date.
        self.changed_from = LAST_HOUR + 1  # The first hour that has changed since risks were last issued.
        self.alerted_elsewhere = False  # Whether the last alert's risk is on another model's scale.

    @property
    def closed(self) -> int:
        """The number of hours that have closed."""
        return 0 if self.stay.closed is None else max((self.stay.closed - self.stay.admitted) // clock.HOUR_US, 0)

    @property
    def dropped(self) -> list[str]:
        """The fields of its row that are impossible, and count as unknown."""
        unknown = [name for name, value in self.fixed.items() if math.isnan(value)]
        return [name for name in unknown if not math.isnan(self.fixed.get(AS_WRITTEN + name, math.nan))]

    def end_of(self, hour: Any) -> Any:
        """Of one hour, or of an array of them."""
        return self.stay.admitted + hour * clock.HOUR_US

    def add(self, measurements: np.ndarray) -> None:
        self._keep(np.concatenate([self.measurements, measurements]), measurements)

    def remove(self, keys: Sequence[int]) -> None:
        gone = np.isin(self.measurements[:, _KEY], keys)
        if gone.any():
            self._keep(self.measurements[~gone], self.measurements[gone])

    def _keep(self, measurements: np.ndarray, changed: np.ndarray) -> None:
        first = int(changed[:, _HOUR].min())
        self.built, self.changed_from = min(self.built, first - 1), min(self.changed_from, first)
        self.measurements, self.latest = measurements, int(measurements[:, _HOUR].max(initial=0))
        self.measured = self.stay.admitted + int(measurements[:, _AT].max()) * clock.SECOND_US if self.latest else None


class BedMaker:
    """Each step works on many beds in one call, since a call costs more than a bed does."""

    def __init__(self, store: Store, model: Model, book: Codebook) -> None:
        self._store, self._model, self._book = store, model, book
        self._fixed = [variable.name for variable in stay_variables(book)]

    def load(self, stays: Sequence[Stay], now: int) -> list[Bed]:
        if not stays:
            return []
        decoded = decode_stays(stays_table(stays, self._book.mapping.decimal), self._book)
        fixed = decoded[[name for name in decoded.columns if name.removeprefix(AS_WRITTEN) in self._fixed]].to_dicts()
        beds = [Bed(stay, self._model, values, now) for stay, values in zip(stays, fixed, strict=True)]
        if readings := self._decoded(stays):
            self.add(beds, readings)
        for bed in beds:
            bed.changed_from = LAST_HOUR + 1
            if last := self._store.last_alert(bed.stay):
                time, risk, digest = last
                bed.history.last_alert = hour_at(time, bed.stay.admitted), risk
                bed.alerted_elsewhere = digest != self._model.digest
        return beds

    def _decoded(self, stays: Sequence[Stay]) -> Readings | None:
        events = [self._store.events_of(stay) for stay in stays]
        if not any(events):
            return None
        keys, times, availables, values, kinds = zip(*itertools.chain(*events), strict=True)
        found = decode_events(kinds, values, [instants("time", times), instants("available", availables)], self._book)
        owners = np.repeat([stay.key for stay in stays], [len(own) for own in events])
        usable = found.cause == 0
        facts = owners, np.array(keys), found.concept, found.value, found.time, found.available
        return Readings(*(column[usable] for column in facts))

    def add(self, beds: Sequence[Bed], readings: Readings) -> None:
        """Give each bed those of its readings that count in one of its hours. Others' are passed over."""
        beds = sorted(beds, key=lambda bed: bed.stay.key)
        keys = [bed.stay.key for bed in beds]
        owner = np.searchsorted(keys, readings.stay)
        chosen = np.flatnonzero(np.isin(readings.stay, keys) & self._book.is_hourly[readings.concept])
        chosen = chosen[np.argsort(owner[chosen], kind="stable")]
        owner, (_, key, concept, value, time, available) = owner[chosen], (column[chosen] for column in readings)
        rows = np.column_stack([key, concept, value, hours_of([bed.stay for bed in beds], owner, time, available)])
        counts = rows[:, _HOUR] != OUTSIDE
        rows, bounds = rows[counts], np.searchsorted(owner[counts], np.arange(len(beds) + 1)).tolist()
        for bed, (first, end) in zip(beds, itertools.pairwise(bounds), strict=True):
            if end > first:
                bed.add(rows[first:end])

    def build(self, wanted: Sequence[tuple[Bed, int]]) -> None:
        """Bring each bed's rows up to date, through the hour beside it."""
        wanted = [(bed, last) for bed, last in wanted if last > bed.built]
        if not wanted:
            return
        firsts, lasts = np.array([(bed.built + 1, last) for bed, last in wanted]).T
        parts = [bed.measurements[bed.measurements[:, _HOUR] > bed.built] for bed, _ in wanted]
        rows, owner = np.concatenate(parts), np.repeat(np.arange(len(parts)), [len(part) for part in parts])
        concept, at, known = rows[:, [_CONCEPT, _AT, _KNOWN]].astype(np.int64).T
        events = timeline.Events(owner, concept, at, known, until=at, tag=concept, value=rows[:, _VALUE])
        width, schema = len(self._model.schema), self._model.schema
        values, _ = hourly_values(events, self._book.concepts, width, firsts, lasts)
        fixed = pl.DataFrame(
            {name: np.array([bed.fixed.get(name) for bed, _ in wanted], float) for name in self._fixed}
        )
        with_stay_columns(values, schema, fixed, firsts, lasts)
        start = 0
        for bed, last in wanted:
            bed.history.write(bed.built, values[start : start + last - bed.built])
            start, bed.built = start + last - bed.built, last
