"""What the service reads from its database, and writes to it."""

import contextlib
import dataclasses
import json
import sqlite3
from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

from sepsiscast.model.model import Model
from sepsiscast.reading.identifiers import spellings_of
from sepsiscast.records.timeline import LOOK_BACK
from sepsiscast.service import clock, database

FIRST_STAY, FIRST_ICU = "stay", "icu"
MOST_ALERTS = 1000
_MOST_HOURS = 200_000  # A week of 1,000 beds.


class Stay(NamedTuple):
    """The columns are described in tables.sql."""

    stay: str
    subject: str | None
    admitted: int
    discharged: int | None
    hospital_admitted: int | None
    zoned: bool
    fields: str
    withdrawn: bool = False
    key: int = 0
    closed: int | None = None
    risk: float | None = None
    readmitted: int | None = None  # When its subject's next stay began.


class Event(NamedTuple):
    id: str
    stay: int | None
    subject: str | None
    time: int
    available: int
    end: int
    code: str
    value: float | str | None
    unit: str | None
    route: str | None
    sample: str | None
    aliases: str | None
    description: str | None


class Issued(NamedTuple):
    """A row of the log of risks."""

    stay: int
    time: int
    issued: int
    revised: bool
    probability: float
    alarm: bool
    alert: bool
    model: int


STAY_ROW = Stay._fields[: Stay._fields.index("key")]
# `Roster` finds the same next admission in an export.
_STAYS = f"""SELECT {", ".join(Stay._fields[:-1])},
    (SELECT min(admitted) FROM stays AS later
     WHERE later.subject = stays.subject AND later.admitted > stays.admitted AND NOT later.withdrawn)
    FROM stays"""
KEYED_FIELDS = ("key", *Event._fields)
_EVENT_COLUMNS = ", ".join(f'"{name}"' for name in KEYED_FIELDS)
_EVENTS = f"SELECT {_EVENT_COLUMNS} FROM events"
KIND_FIELDS = ("code", "unit", "route", "aliases", "description")
KIND_SEPARATOR = "\x01"  # No event holds it. One text is fetched much sooner than five, and a restart reads millions.
_KIND = f" || '{KIND_SEPARATOR}' || ".join(f"ifnull({name}, '')" for name in KIND_FIELDS)
_AMONG = "IN (SELECT value FROM json_each(?))"
KeyedEvent = tuple[Any, ...]  # An event's key, and then its fields.


class Store:
    def __init__(self, connection: sqlite3.Connection) -> None:
        self._connection, self._execute = connection, connection.execute

    def transaction(self) -> contextlib.AbstractContextManager[None]:
        return database.transaction(self._connection)

    def stay(self, name: str) -> Stay | None:
        return next(iter(self.stays("stay", self.as_stored("stay", [name]).values())), None)

    def stays(self, column: str, among: Iterable[str | int | None]) -> list[Stay]:
        """Those whose key, stay or subject is one of these."""
        return [Stay(*row) for row in self._execute(f"{_STAYS} WHERE {column} {_AMONG}", (json.dumps(list(among)),))]

    def as_stored(self, column: str, names: Iterable[str | None]) -> dict[Any, Any]:
        """Each name of a stay or a subject as it was first sent, so that 101.0 finds 101, and queries can be exact."""
        choices = {name: spellings_of(name) if name else [] for name in set(names)}
        doubtful = [each for spellings in choices.values() if len(spellings) > 1 for each in spellings]
        query = f"SELECT {column} FROM stays WHERE {column} {_AMONG}"
        stored = {name for (name,) in self._execute(query, (json.dumps(doubtful),))} if doubtful else set()
        return {name: next(filter(stored.__contains__, spellings), name) for name, spellings in choices.items()}

    def stays_of(self, subjects: Iterable[str | None]) -> defaultdict[str | None, list[Stay]]:
        theirs: defaultdict[str | None, list[Stay]] = defaultdict(list)
        for stay in self.stays("subject", set(subjects)):
            theirs[stay.subject].append(stay)
        return theirs

    def all_stays(self) -> list[Stay]:
        return [Stay(*row) for row in self._execute(f"{_STAYS} WHERE NOT withdrawn ORDER BY key")]

    def current_keys(self) -> list[int]:
        return [key for (key,) in self._execute("SELECT key FROM stays WHERE discharged IS NULL")]

    def first(self, what: str) -> int | None:
        return self._execute("SELECT min(time) FROM firsts WHERE what = ?", (what,)).fetchone()[0]

    def note_first(self, what: str, now: int) -> None:
        self._execute("INSERT OR IGNORE INTO firsts VALUES (?, ?)", (what, now))

    def put_stay(self, stay: Stay, now: int) -> None:
        self.note_first(FIRST_STAY, now)
        row = stay._replace(subject=self.as_stored("subject", [stay.subject])[stay.subject])[: len(STAY_ROW)]
        if stay.key:
            self._execute(f"UPDATE stays SET ({', '.join(STAY_ROW)}) = ({_marks(row)}) WHERE key = ?", (*row, stay.key))
        else:
            self._execute(f"INSERT INTO stays ({', '.join(STAY_ROW)}) VALUES ({_marks(row)})", row)

    def note_progress(self, stay: Stay) -> None:
        self._execute("UPDATE stays SET closed = ?, risk = ? WHERE key = ?", (stay.closed, stay.risk, stay.key))

    def events_with(self, ids: Iterable[str]) -> dict[str, list[tuple[int, Event]]]:
        """Each id's events, with their keys."""
        found = defaultdict(list)
        for key, *row in self._execute(f"{_EVENTS} WHERE id {_AMONG}", (json.dumps(list(ids)),)):
            found[row[0]].append((key, Event(*row)))
        return found

    def events_of(self, stay: Stay) -> list[tuple[int, int, int, float | str | None, str]]:
        """The key, time, `available`, value and kind of its own events, and its subject's from a day before it."""
        events = f"SELECT key, time, available, value, {_KIND} FROM events"
        theirs = f"{events} WHERE stay IS NULL AND subject = ? AND time BETWEEN ? AND ?"
        last = clock.FAR if stay.discharged is None else stay.discharged + clock.SECOND_US
        wanted = stay.key, stay.subject, stay.admitted - (LOOK_BACK + 1) * clock.SECOND_US, last
        return self._execute(f"{events} WHERE stay = ? UNION ALL {theirs}", wanted).fetchall()

    def all_events(self) -> sqlite3.Cursor:
        return self._execute(_EVENTS)

    def events_delayed(self, by: int) -> tuple[int, int]:
        """Of the events since the first stay was sent: how many came this long after `available`, and all of them."""
        query = "SELECT count(nullif(received - available > ?, 0)), count(*) FROM events WHERE available >= ?"
        return self._execute(query, (by, self.first(FIRST_STAY))).fetchone()

    def replace_events(self, old_keys: Iterable[int], events: Sequence[Event], now: int) -> range:
        """Gives the new events' keys."""
        (last,) = self._execute("SELECT coalesce(max(key), 0) FROM events").fetchone()
        keyed = [(key, *event, now) for key, event in enumerate(events, last + 1)]
        self._connection.executemany("DELETE FROM events WHERE key = ?", ((key,) for key in old_keys))
        self._connection.executemany(
            f"INSERT INTO events ({_EVENT_COLUMNS}, received) VALUES ({_marks(KEYED_FIELDS)}, ?)", keyed
        )
        return range(last + 1, last + 1 + len(events))

    def release_events(self, stay: Stay) -> None:
        """Leave a stay's events to whichever of its subject's stays they fall in."""
        if stay.subject:
            self._execute("UPDATE events SET stay = NULL, subject = ? WHERE stay = ?", (stay.subject, stay.key))

    def resources(self, kind: str, column: str, among: Iterable[str]) -> dict[str, Any]:
        """The facts of each resource whose id or subject is one of these."""
        plain_kind = "kind" if column == "id" else "+kind"  # The sign keeps SQLite to the index of subjects.
        query = f"SELECT id, facts FROM resources WHERE {plain_kind} = ? AND {column} {_AMONG}"
        return {name: json.loads(facts) for name, facts in self._execute(query, (kind, json.dumps(list(among))))}

    def put_resource(self, kind: str, name: str, subject: str | None, facts: Any, now: int) -> None:
        self._execute("REPLACE INTO resources VALUES (?, ?, ?, ?, ?)", (kind, name, subject, now, json.dumps(facts)))

    def model_key(self, model: Model) -> int:
        policy = json.dumps(dataclasses.asdict(model.policy))
        self._execute("INSERT OR IGNORE INTO models VALUES (NULL, ?, ?, ?)", (model.digest, model.name, policy))
        return self._execute("SELECT key FROM models WHERE digest = ?", (model.digest,)).fetchone()[0]

    def models(self) -> dict[int, tuple[str, str, dict[str, Any]]]:
        """Each one's name, digest and policy."""
        rows = self._execute("SELECT key, name, digest, policy FROM models")
        return {key: (name, digest, json.loads(policy)) for key, name, digest, policy in rows}

    def log_risk(self, risk: Issued) -> None:
        self._execute(f"INSERT INTO risks VALUES ({_marks(risk)})", risk)

    def all_risks(self) -> sqlite3.Cursor:
        return self._execute("SELECT * FROM risks ORDER BY rowid")

    def load_since(self, moment: int) -> tuple[int, int]:
        """The hours closed and the alerts issued since then."""
        recent = f"SELECT issued, revised, alert FROM risks ORDER BY rowid DESC LIMIT {_MOST_HOURS}"
        query = f"SELECT total(NOT revised), total(alert) FROM ({recent}) WHERE issued >= ?"
        return self._execute(query, (moment,)).fetchone()

    def log_alert(self, risk: Issued, name: str, hour: int, reasons: list[dict[str, Any]]) -> None:
        row = risk.stay, name, risk.time, risk.issued, hour, risk.probability, risk.model, json.dumps(reasons)
        self._execute(f"INSERT INTO alerts VALUES (NULL, {_marks(row)})", row)

    def last_alert(self, stay: Stay) -> tuple[int, float, str] | None:
        """Its time, its risk and its model's digest."""
        query = "SELECT time, probability, digest FROM alerts JOIN models ON models.key = model WHERE stay = ?"
        return self._execute(f"{query} ORDER BY time DESC LIMIT 1", (stay.key,)).fetchone()

    def alerts_issued(self) -> int:
        return int(self._execute("SELECT total(seq) FROM sqlite_sequence WHERE name = 'alerts'").fetchone()[0])

    def alerts(self, after: int) -> Iterable[tuple[Any, ...]]:
        return self._execute(
            "SELECT id, name_then, hour, time, probability, issued, digest, reasons "
            f"FROM alerts JOIN models ON models.key = model WHERE id > ? ORDER BY id LIMIT {MOST_ALERTS}",
            (after,),
        )


def _marks(values: Sequence[Any]) -> str:
    return ", ".join("?" * len(values))
