"""A request's JSON to stays and events that can be stored, by the rules that batch reading has."""

import json
import math
import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np
import polars as pl

from sepsiscast.errors import SepsiscastError
from sepsiscast.events.codebook import UNKNOWN_UNIT, Codebook, Written
from sepsiscast.events.decoding import (
    AMBIGUOUS,
    CAUSES,
    NO_TIME,
    NO_TIME_OF_DAY,
    NOT_A_NUMBER,
    UNREADABLE_TIME,
    Decoded,
    Kinds,
    decode,
    times_of,
)
from sepsiscast.events.stays import AS_WRITTEN, STAY_COLUMNS, decode_stays, stay_variables
from sepsiscast.events.times import NEVER, DateOrderError
from sepsiscast.reading.numbers import MISSING
from sepsiscast.schema.names import plain
from sepsiscast.scoring.monitor import LONGEST_IDENTIFIER
from sepsiscast.service import clock
from sepsiscast.service.store import KIND_FIELDS, KIND_SEPARATOR, Event, Stay

LARGEST_REQUEST = 10_000_000  # Bytes.
MOST_EVENTS = 50_000
STAY_TIMES = ("admitted", "discharged", "hospital_admitted")
_EVENT_TIMES = ("time", "available", "end")
_LONGEST_TEXT = 2000
_FIELDS = frozenset(Event._fields)
_AS_SENT = Event._fields[Event._fields.index("code") :]
MIXED_CLOCKS = "Some of this stay's times have an offset, and some have none. Set time_zone in the mapping."

Row = dict[str, str | None]


class TooLargeError(SepsiscastError):
    """A request is past a limit."""


@dataclass
class Receipt:
    accepted: int = 0
    refused: list[dict[str, Any]] = field(default_factory=list)
    unused: list[dict[str, Any]] = field(default_factory=list)  # Accepted and kept, but part of no risk.

    def refuse(self, index: int | None, name: str | None, error: object) -> None:
        self.refused.append({"index": index, "id": name, "error": str(error)})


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


def as_cell(value: Any, name: str) -> str | None:
    """A JSON value as a table would hold it."""
    kind = type(value)
    if kind is str:
        if len(value) > _LONGEST_TEXT or not (value.isprintable() or "".join(value.split()).isprintable()):
            raise SepsiscastError(f"`{name}` must be printable text, of at most {_LONGEST_TEXT:,} characters.")
        value = value.strip()
        return None if not value or (value.lower() in MISSING and name != "value") else value
    if kind is float and math.isfinite(value):
        text = repr(value).removesuffix(".0")
        return f"{text}e0" if text[-4:-3] == "." and "e" not in text else text  # "1.200" could mean a thousand.
    if kind in (int, bool):
        return str(int(value))
    if value is not None:
        raise SepsiscastError(f"`{name}` must be text or a finite number.")
    return None


def identifier(value: Any, name: str) -> str:
    text = as_cell(value, name)
    if not text or len(text) > LONGEST_IDENTIFIER:
        raise SepsiscastError(f"`{name}` must be given, in 1 to {LONGEST_IDENTIFIER} characters.")
    return text


def text_frame(rows: Sequence[Row]) -> pl.DataFrame:
    names = sorted(set().union(*rows))
    return pl.DataFrame([pl.Series(name, [row.get(name) for row in rows], pl.String) for name in names])


def value_columns(values: Sequence[float | str | None]) -> list[pl.Series]:
    """Numbers stay numbers, so that no rule for written ones, such as a decimal comma, applies to them."""
    numbers = pl.Series("value", [value if type(value) is float else None for value in values], pl.Float64)
    return [numbers, pl.Series("text", [value if type(value) is str else None for value in values], pl.String)]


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
        item = _under_our_names(item, {name: name for name in Event._fields}, book)
    row: dict[str, Any] = {name: as_cell(value, name) for name, value in item.items()}
    if not row.get("code") or not (row.get("stay") or row.get("subject")):
        raise SepsiscastError("An event needs a `code`, and a `stay` or a `subject`.")
    if isinstance(item.get("value"), int | float):
        row["value"] = float(row["value"])
    return row


def _under_our_names(item: dict[str, Any], ours: dict[str, str], book: Codebook) -> dict[str, Any]:
    """A field that is not understood may be the unit or the discharge, misspelt, so it is never passed over."""
    mapping, renamed = book.mapping, {}
    for key, value in item.items():
        if mapping.ignores(key):
            continue
        name = ours.get(plain(key)) or ours.get(plain(key).removesuffix("id"))
        name = (
            name or ours.get(plain(mapping.meaning(key, book.schema) or "")) if len(key) < LONGEST_IDENTIFIER else None
        )
        if not name:
            raise SepsiscastError(f"The field {key[:40]!a} is unknown. These are known: {', '.join(ours.values())}.")
        if name in renamed:
            raise SepsiscastError(f"`{name}` is given twice.")
        renamed[name] = value
    return renamed


def _decoded(rows: Sequence[dict[str, Any]], book: Codebook) -> tuple[Decoded, list[str | None]]:
    """Also gives each row's doubt, if it has a date such as 03/04/2024."""
    kinds = [KIND_SEPARATOR.join([row.get(name) or "" for name in KIND_FIELDS]) for row in rows]
    times = {name: [row.get(name) for row in rows] for name in _EVENT_TIMES}
    doubts: list[str | None] = [None] * len(rows)

    def attempt() -> Decoded:
        series = [pl.Series(name, texts, pl.String) for name, texts in times.items() if any(texts)]
        return decode_events(kinds, [row.get("value") for row in rows], series, book)

    try:
        return attempt(), doubts
    except DateOrderError as error:
        for texts in times.values():
            for row, text in enumerate(texts):
                if re.match(r"\d\d?[-/.]\d", text or ""):
                    texts[row], doubts[row] = None, str(error)
        return attempt(), doubts


def _fault(row: Row, cause: str | None, time: int, available: int, now: int) -> str | None:
    if time == NEVER or cause in (NO_TIME, UNREADABLE_TIME, NO_TIME_OF_DAY):
        what = NO_TIME_OF_DAY if cause == NO_TIME_OF_DAY else UNREADABLE_TIME if row.get("time") else NO_TIME
        return f"{what.capitalize()}. Write times like 2026-03-01T14:05:00+01:00."
    if available > now + clock.SKEW:
        return _in_the_future("time" if time > now + clock.SKEW else "available", now)
    if cause == UNKNOWN_UNIT:
        return f"Unknown unit {row.get('unit')!r} for {row['code']}."
    if cause == AMBIGUOUS:
        return f"The value {row['value']!r} could be a decimal or hold a thousands separator. Send it as a number."
    return f"The value {row['value']!r} is not a number." if cause == NOT_A_NUMBER else None


def _in_the_future(name: str, now: int) -> str:
    return f"`{name}` is in the future: it is now {clock.as_text(now - now % clock.SECOND)}. Check the time zone."


def stay_row(stay: Stay) -> Row:
    """The plain `stays` row, with its times in UTC."""
    times = {name: None if (time := getattr(stay, name)) is None else clock.as_text(time) for name in STAY_TIMES}
    return json.loads(stay.fields) | times | {"stay": stay.stay, "subject": stay.subject}


def read_stay(name: str, given: Any, earlier: Stay | None, book: Codebook, now: int) -> Stay:
    """A field that is left out keeps its earlier value."""
    if not isinstance(given, dict):
        raise SepsiscastError('Expected an object, such as {"admitted": "2026-03-01T14:05:00+01:00", "Age": 71}.')
    ours = {plain(key): key for key in (*STAY_COLUMNS, *(variable.name for variable in stay_variables(book)))}
    sent = {key: as_cell(value, key) for key, value in _under_our_names(given, ours, book).items()}
    if (sent.pop("stay", None) or name) != name:
        raise SepsiscastError("`stay` differs from the identifier in the path.")
    row = (stay_row(earlier) if earlier else {"stay": name}) | sent
    if not row.get("admitted"):
        raise SepsiscastError("A stay needs `admitted`." if earlier else "This stay is new, so it needs `admitted`.")
    frame = text_frame([row])
    decoded = decode_stays(frame, book).row(0, named=True)
    times = {key: times_of(frame, key, book) for key in (*STAY_TIMES, "born")}
    for key in sent:
        if decoded.get(AS_WRITTEN + key) == math.inf or (key in times and times[key].unreadable[0]):
            raise SepsiscastError(f"`{key}` cannot be read from {sent[key]!r}.")
    if decoded["cause"]:
        raise SepsiscastError(f"This stay would have {decoded['cause']}.")
    for key in ("admitted", "discharged"):
        if decoded[key] > now + clock.SKEW:
            raise SepsiscastError(_in_the_future(key, now))
    kinds = {bool(earlier.zoned)} if earlier and "admitted" not in sent and not book.layout.time_zone else set()
    for time in (times[key] for key in STAY_TIMES if key in sent):
        kinds |= {zoned for zoned, is_so in ((True, time.are_zoned()), (False, time.are_unzoned())) if is_so[0]}
    if len(kinds) > 1:
        raise SepsiscastError(MIXED_CLOCKS)
    moments = decoded["discharged"], int(times["hospital_admitted"].micros[0])
    discharged, hospital = (None if moment == NEVER else moment for moment in moments)
    rest = {key: text for key, text in sorted(row.items()) if text and key not in ("stay", "subject", *STAY_TIMES)}
    stay = Stay(
        name, row.get("subject"), decoded["admitted"], discharged, hospital, False not in kinds, json.dumps(rest)
    )
    return stay._replace(key=earlier.key) if earlier else stay
