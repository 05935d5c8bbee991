"""A request's `events` rows, to events that can be stored, by the rules that batch reading has."""

import math
import re
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
import polars as pl

from sepsiscast.errors import SepsiscastError
from sepsiscast.events.cells import value_columns
from sepsiscast.events.codebook import UNKNOWN_UNIT, Codebook, Written
from sepsiscast.events.decoding import (
    AMBIGUOUS,
    CAUSES,
    EVENT_TIMES,
    NO_TIME,
    NO_TIME_OF_DAY,
    NOT_A_NUMBER,
    UNREADABLE_TIME,
    Decoded,
    Kinds,
    decode,
)
from sepsiscast.events.stamps import NEVER, as_datetimes
from sepsiscast.events.times import DAY_AND_MONTH, DateOrderError
from sepsiscast.service import clock
from sepsiscast.service.fields import Row, as_cell, identifier, in_the_future, under_our_names
from sepsiscast.service.receipt import Receipt, TooLargeError
from sepsiscast.service.store import KIND_FIELDS, KIND_SEPARATOR, Event

MOST_EVENTS = 50_000
_FIELDS = frozenset(Event._fields)
_AS_SENT = Event._fields[Event._fields.index("code") :]


class Arrival(NamedTuple):
    """An event that could be read. One with no `event` retracts its id."""

    place: int
    id: str
    stay: str | None = None
    event: Event | None = None  # Its stay is still to be looked up.
    zoned: bool | None = None  # None if some of its times are, and some are not.
    cause: str | None = None  # Why no risk can use it.
    concept: int = 0
    value: float = math.nan  # In our unit.


def decode_events(kinds: Sequence[str], values: Sequence[Any], times: Sequence[pl.Series], book: Codebook) -> Decoded:
    """Each kind is its KIND_FIELDS, joined. Polars would spend milliseconds on them, even for one event."""
    places = {kind: place for place, kind in enumerate(dict.fromkeys(kinds))}
    written = [Written(**dict(zip(KIND_FIELDS, kind.split(KIND_SEPARATOR), strict=True))) for kind in places]
    of_row = np.fromiter(map(places.__getitem__, kinds), int, len(kinds))
    frame = pl.DataFrame([*times, *value_columns(values)])
    return decode(frame, book, Kinds(written, [book.meaning(kind) for kind in written], of_row))


def read_events(items: Any, book: Codebook, now: int, receipt: Receipt, *, is_fhir: bool = False) -> list[Arrival]:
    """In the request's order. Each event that cannot be read is refused on the receipt."""
    if not isinstance(items, list):
        raise SepsiscastError('Expected a list, such as [{"id": "1", "stay": "a", "time": ..., "code": "HR", ...}].')
    if len(items) > MOST_EVENTS:
        raise TooLargeError(f"A request may hold {MOST_EVENTS:,} events. Send smaller batches.")
    arrivals, rows = [], {}
    for place, item in enumerate(items):
        name = None
        try:
            if not isinstance(item, dict):
                raise SepsiscastError("An event must be an object.")
            name = identifier(item.get("id"), "id")
            if item.get("value", "") is None:
                arrivals.append(Arrival(place, name))
            else:
                rows[place] = _event_row(item, book)
        except SepsiscastError as error:
            receipt.refuse(place, name, error)
    if not rows:
        return arrivals
    found, doubts = _decoded(list(rows.values()), book)
    facts = found.cause, found.concept, found.value, found.time, found.available, found.end, found.zoned, found.unzoned
    for (place, row), doubt, *fact in zip(rows.items(), doubts, *(column.tolist() for column in facts), strict=True):
        cause, concept, value, time, available, end, zoned, unzoned = fact
        cause, name = CAUSES[cause], row["id"]
        # An Observation that is corrected to "haemolysed" must still take the place of its number.
        if fault := doubt or _fault(row, None if is_fhir and cause == NOT_A_NUMBER else cause, time, available, now):
            receipt.refuse(place, name, fault)
            continue
        event = Event(name, None, row.get("subject"), time, available, end, *map(row.get, _AS_SENT))
        zoned = None if zoned and unzoned else zoned
        arrivals.append(Arrival(place, name, row.get("stay"), event, zoned, cause, concept, value))
    return sorted(arrivals, key=lambda arrival: arrival.place)


def _event_row(item: dict[str, Any], book: Codebook) -> dict[str, Any]:
    if not item.keys() <= _FIELDS:
        item = under_our_names(item, Event._fields, book)
    row: dict[str, Any] = {name: as_cell(value, name) for name, value in item.items()}
    if not row.get("code") or not (row.get("stay") or row.get("subject")):
        raise SepsiscastError("An event needs a `code`, and a `stay` or a `subject`.")
    if isinstance(item.get("value"), int | float):
        row["value"] = float(row["value"])
    return row


def _decoded(rows: Sequence[dict[str, Any]], book: Codebook) -> tuple[Decoded, list[str | None]]:
    """Also gives each row's doubt, if it has a date such as 03/04/2024."""
    kinds = [KIND_SEPARATOR.join([row.get(name) or "" for name in KIND_FIELDS]) for row in rows]
    times = {name: [row.get(name) for row in rows] for name in EVENT_TIMES}
    doubts: list[str | None] = [None] * len(rows)

    def attempt() -> Decoded:
        series = [pl.Series(name, texts, pl.String) for name, texts in times.items() if any(texts)]
        return decode_events(kinds, [row.get("value") for row in rows], series, book)

    try:
        return attempt(), doubts
    except DateOrderError as error:
        for texts in times.values():
            for row, text in enumerate(texts):
                if re.match(DAY_AND_MONTH, text or ""):
                    texts[row], doubts[row] = None, str(error)
        return attempt(), doubts


def _fault(row: Row, cause: str | None, time: int, available: int, now: int) -> str | None:
    if time == NEVER or cause in (NO_TIME, UNREADABLE_TIME, NO_TIME_OF_DAY):
        what = NO_TIME_OF_DAY if cause == NO_TIME_OF_DAY else UNREADABLE_TIME if row.get("time") else NO_TIME
        return f"{what.capitalize()}. Write times like 2026-03-01T14:05:00+01:00."
    if available > now + clock.SKEW:
        return in_the_future("time" if time > now + clock.SKEW else "available", now)
    if cause == UNKNOWN_UNIT:
        unit = row.get("unit")
        return f"Unknown unit {unit!r} for {row['code']}." if unit else f"{row['code']} needs its `unit`."
    if cause == AMBIGUOUS:
        return f"The value {row['value']!r} could be a decimal or hold a thousands separator. Send it as a number."
    if cause == NOT_A_NUMBER:
        return f"The value {row['value']!r} is not a number. To take back an earlier one, send null."
    return None


def instants(name: str, moments: Sequence[int]) -> pl.Series:
    return as_datetimes(np.array(moments, dtype=np.int64), "UTC").alias(name)
