"""`Ward`: what each request does. A method that changes anything returns only once the change is on the disk."""

import contextlib
import itertools
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any

import numpy as np

from sepsiscast.errors import SepsiscastError
from sepsiscast.events.codebook import Codebook
from sepsiscast.model.model import Model
from sepsiscast.records.cohort import Cohort
from sepsiscast.schema.mapping import Mapping
from sepsiscast.service import answers, clock
from sepsiscast.service.beds import Bed, BedMaker
from sepsiscast.service.closing import Issuer, hours_due
from sepsiscast.service.encounters import read_fhir
from sepsiscast.service.event_rows import read_events
from sepsiscast.service.fields import identifier
from sepsiscast.service.placing import Placed, place, readings_of, unknown
from sepsiscast.service.receipt import Receipt
from sepsiscast.service.stay_rows import read_stay
from sepsiscast.service.store import STAY_ROW, Event, Stay, Store

_BEDS_AT_ONCE = 20  # Bounds the memory of loading, and how long a request waits behind a tick.


class UnknownStayError(SepsiscastError):
    pass


class Ward:
    """Use it from one thread at a time."""

    def __init__(
        self,
        store: Store,
        model: Model,
        mapping: Mapping,
        *,
        stale_hours: float = clock.STALE_HOURS,
        now: Callable[[], int] = clock.now,
    ) -> None:
        self.store, self.model, self.now = store, model, now
        self._book = Codebook(mapping, mapping.schema_for(model.needs))
        self._maker = BedMaker(store, model, self._book)
        self._issuer = Issuer(store, model, self._maker)
        self._stale_after = stale_hours * clock.HOUR_US
        self._beds: dict[int, Bed | None] = dict.fromkeys(store.current_keys())  # None until it is first needed.
        self._touched: set[int] = set()

    def put_stay(self, name: str, fields: Any) -> dict[str, Any]:
        name = identifier(name, "stay")
        with self._changing():
            earlier = self.store.stay(name)
            bed = self._put(
                read_stay(earlier.stay if earlier else name, fields, earlier, self._book, self.now()), earlier
            )
        bed = bed or self._bed(name)
        return self._summaries([bed])[0] | {"dropped": bed.dropped}

    def add_events(self, items: Any) -> Receipt:
        receipt = Receipt()
        with self._changing():
            self._add(items, receipt, is_fhir=False)
        return receipt

    def add_fhir(self, resource: Any) -> Receipt:
        """Admissions come before the events beside them, and discharges after."""
        receipt = Receipt()
        with self._changing():
            changes = read_fhir(resource, self.store, self._book, self.now(), receipt)
            for stay, earlier in changes.stays:
                is_leaving = stay.discharged is not None and earlier is not None and earlier.discharged is None
                self._put(stay._replace(discharged=None) if is_leaving and changes.events else stay, earlier)
            self._add(changes.events, receipt, is_fhir=True)
            for stay, _ in changes.stays:
                if stay.key:
                    self._put(stay, self.store.stay(stay.stay))
        for note in (*receipt.refused, *receipt.unused):
            note["index"] = None  # One resource may make several rows.
        return receipt

    def risk(self, name: str) -> dict[str, Any]:
        bed = self._bed(name)
        self._maker.build([(bed, bed.latest)])
        risks = bed.history.risks(bed.latest)
        ends = clock.as_texts(bed.end_of(np.arange(1, bed.latest + 1)))
        columns = zip(itertools.count(1), ends, risks.tolist(), self.model.policy.alarms(risks).tolist())
        hours = [
            {"ICULOS": hour, "time": end, "probability": risk, "alarm": alarm} for hour, end, risk, alarm in columns
        ]
        return self._state(bed) | {"model": self.model.digest, "hours": hours}

    def stays(self) -> list[dict[str, Any]]:
        return self._summaries(sorted(self._loaded(self._beds), key=lambda bed: (bed.stay.admitted, bed.stay.key)))

    def alerts(self, after: int) -> list[dict[str, Any]]:
        return [answers.alert(*row) for row in self.store.alerts(after)]

    def recent_hours(self, count: int) -> Cohort:
        """The last hours of each current stay that is not stale."""
        beds = [bed for bed in self._loaded(self._beds) if not self._state(bed)["stale"]]
        self._maker.build([(bed, bed.latest) for bed in beds])
        parts = [bed.history.rows[: bed.latest][-count:] for bed in beds]
        values = np.concatenate([np.empty((0, len(self.model.schema))), *parts])
        nameless, offsets = np.full(len(beds), "", dtype=object), np.cumsum([0, *map(len, parts)])
        return Cohort(values, offsets, nameless, nameless, np.full(len(beds), np.nan), schema=self.model.schema)

    def tick(self) -> bool:
        """Close some hours that are over, or else load some beds. Gives whether there may be more to do."""
        now = self.now()
        due = [bed.stay.key for bed in self._beds.values() if bed and hours_due(bed, now) > bed.closed]
        if due:
            with self._changing():
                self._issuer.issue(self._to_change(due[:_BEDS_AT_ONCE]), now)
            return True
        waiting = self._loaded([key for key, bed in self._beds.items() if not bed][:_BEDS_AT_ONCE])
        self._summaries(waiting)
        return bool(waiting)

    @contextlib.contextmanager
    def _changing(self) -> Iterator[None]:
        """If the store does not take the change, memory forgets it too."""
        current, self._touched = set(self._beds), set()
        try:
            with self.store.transaction():
                yield
        except BaseException:
            self._beds = {key: None if key in self._touched else self._beds[key] for key in current}
            raise

    def _loaded(self, keys: Iterable[int]) -> list[Bed]:
        """The beds of those stays that are current."""
        keys = [key for key in keys if key in self._beds]
        absent = [key for key in keys if not self._beds[key]]
        for first in range(0, len(absent), _BEDS_AT_ONCE):
            stays = self.store.stays("key", absent[first : first + _BEDS_AT_ONCE])
            beds = self._maker.load(stays, self.now())
            self._maker.build([(bed, bed.latest) for bed in beds])
            self._beds.update((bed.stay.key, bed) for bed in beds)
        return [bed for key in keys if (bed := self._beds[key])]

    def _to_change(self, keys: Iterable[int]) -> list[Bed]:
        keys = list(keys)
        self._touched.update(keys)
        return self._loaded(keys)

    def _bed(self, name: str) -> Bed:
        if not (stay := self.store.stay(identifier(name, "stay"))):
            raise UnknownStayError(unknown("stay", name))
        return (self._loaded([stay.key]) or self._maker.load([stay], self.now()))[0]

    def _put(self, stay: Stay, earlier: Stay | None) -> Bed | None:
        """Gives the stay's bed, if it had to be loaded."""
        if earlier and stay[: len(STAY_ROW)] == earlier[: len(STAY_ROW)]:
            return None
        self.store.put_stay(stay, self.now())
        [stay] = self.store.stays("stay", [stay.stay])
        theirs = self.store.stays("subject", filter(None, (stay.subject, earlier and earlier.subject)))
        for key in {stay.key, *(other.key for other in theirs)}:  # An open stay ends where its subject's next begins.
            self._touched.add(key)
            if key in self._beds:
                self._beds[key] = None
        if stay.key not in self._beds and stay.discharged is not None:
            return None
        self._beds[stay.key] = None
        [bed] = self._loaded([stay.key])
        if stay.discharged is None:
            bed.changed_from = 1
        else:
            del self._beds[stay.key]
        if not stay.withdrawn:
            self._issuer.issue([bed], self.now())
        return bed

    def _add(self, items: Any, receipt: Receipt, *, is_fhir: bool) -> None:
        arrivals = read_events(items, self._book, self.now(), receipt, is_fhir=is_fhir)
        accepted = place(arrivals, self.store, self._book.is_hourly, receipt, is_fhir=is_fhir)
        stored = self.store.events_with({placed.arrival.id for placed in accepted})
        wanted: dict[str, list[Placed]] = {}
        for placed in accepted:
            name = placed.arrival.id
            if not placed.event and name not in stored and name not in wanted:  # It may be a culture with no result.
                receipt.pass_over(placed.arrival.place, name, "a null value retracts, but no event has this id")
            parts = wanted.get(name, []) if is_fhir else []
            wanted[name] = [*parts, placed] if placed.event else []
        receipt.sort()
        self._replace(wanted, stored)

    def _replace(self, wanted: dict[str, list[Placed]], stored: dict[str, list[tuple[int, Event]]]) -> None:
        """Each id's events take the place of those that it had, unless they are the same."""
        changed = [
            name
            for name, parts in wanted.items()
            if [placed.event for placed in parts] != [event for _, event in stored.get(name, ())]
        ]
        old = [pair for name in changed for pair in stored.get(name, ())]
        new = [placed for name in changed for placed in wanted[name]]

        leaving, theirs = defaultdict(list), self.store.stays_of(event.subject for _, event in old)
        for key, event in old:
            for stay in [event.stay] if event.stay else [stay.key for stay in theirs[event.subject]]:
                leaving[stay].append(key)
        beds = self._to_change(sorted({*leaving, *(stay.key for placed in new for stay in placed.stays)}))
        now, events = self.now(), [placed.event for placed in new if placed.event]
        keys = self.store.replace_events((key for key, _ in old), events, now)
        for bed in beds:
            bed.heard = now
            if bed.stay.key in leaving:
                bed.remove(leaving[bed.stay.key])
        self._maker.add(beds, readings_of(new, keys))
        self._issuer.issue(beds, now)

    def _state(self, bed: Bed) -> dict[str, Any]:
        return answers.stay_state(bed, self.now(), self._stale_after)

    def _summaries(self, beds: Sequence[Bed]) -> list[dict[str, Any]]:
        self._maker.build([(bed, bed.latest) for bed in beds])
        return [answers.with_latest_risk(self._state(bed), bed, self.model.policy) for bed in beds]
