"""Which stays an event that has just come may be of."""

import itertools
from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np

from sepsiscast.events.codebook import OF_THE_STAY, PASSED_OVER, UNMAPPED
from sepsiscast.service.beds import OUTSIDE, Readings, hours_of
from sepsiscast.service.event_rows import Arrival
from sepsiscast.service.receipt import MIXED_CLOCKS, Receipt
from sepsiscast.service.store import Event, Stay, Store


class Placed(NamedTuple):
    arrival: Arrival
    event: Event | None = None  # As it is to be stored.
    stays: Sequence[Stay] = ()


def unknown(what: str, name: str | None) -> str:
    return f"Unknown {what} {name!r}. Admit the stay first, with PUT /stays/{{id}} or a FHIR Encounter."


def place(
    arrivals: Sequence[Arrival], store: Store, is_hourly: np.ndarray, receipt: Receipt, *, is_fhir: bool
) -> list[Placed]:
    """Those that are accepted. An Observation often names the hospital's Encounter, so it may go by its subject."""
    names = store.as_stored("stay", (each.stay for each in arrivals))
    named = {stay.stay: stay for stay in store.stays("stay", names.values()) if not stay.withdrawn}
    by_subject = (each.event.subject for each in arrivals if each.event and names[each.stay] not in named)
    subjects = store.as_stored("subject", by_subject)
    theirs = store.stays_of(subjects.values())
    accepted = []
    for arrival in arrivals:
        if not (event := arrival.event):
            accepted.append(Placed(arrival))
            continue
        if own := named.get(names[arrival.stay]):
            event, stays = Event(event.id, own.key, None, *event[3:]), [own]
        else:
            event = event._replace(subject=subjects[event.subject])
            stays = theirs[event.subject] if is_fhir or not arrival.stay else []
        if not stays:
            fault = unknown("stay", arrival.stay) if arrival.stay else unknown("subject", event.subject)
            receipt.refuse(arrival.place, arrival.id, fault)
        elif arrival.zoned != stays[-1].zoned and arrival.cause not in (UNMAPPED, PASSED_OVER, OF_THE_STAY):
            receipt.refuse(arrival.place, arrival.id, MIXED_CLOCKS)
        else:
            accepted.append(Placed(arrival, event, stays))
    outside = _outside(accepted, is_hourly)
    for number, (arrival, _, _) in enumerate(accepted):
        if cause := "outside the stay" if number in outside else arrival.cause:
            receipt.pass_over(arrival.place, arrival.id, cause)
    receipt.accepted += len(accepted)
    return accepted


def readings_of(events: Sequence[Placed], keys: Iterable[int]) -> Readings:
    rows = [
        (stay.key, key, arrival.concept, arrival.value, event.time, event.available)
        for (arrival, event, stays), key in zip(events, keys, strict=False)
        if event and not arrival.cause
        for stay in stays
    ]
    return Readings(*map(np.array, zip(*rows, strict=True))) if rows else Readings(*np.empty((6, 0), dtype=int))


def _outside(events: Sequence[Placed], is_hourly: np.ndarray) -> set[int]:
    """The positions of the measurements that count in no stay's hours. Labels reach further, and are not judged."""
    stays = sorted({stay.key: stay for placed in events for stay in placed.stays}.items())
    readings = readings_of(events, itertools.count())
    owner = np.searchsorted([key for key, _ in stays], readings.stay)
    hours = hours_of([stay for _, stay in stays], owner, readings.time, readings.available)[:, -1]
    return set(readings.key[is_hourly[readings.concept]].tolist()) - set(readings.key[hours != OUTSIDE].tolist())
