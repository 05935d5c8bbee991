"""Erasing old stays, which is safe while a server runs."""

import sqlite3
import time
from pathlib import Path

from sepsiscast.events.stay_clock import earliest_end
from sepsiscast.records.timeline import TREATMENT_REACH
from sepsiscast.service import clock, database

# A person's own events stay while they could belong to another of their stays. Times there are rounded up to seconds.
_EARLIEST_END = (earliest_end(TREATMENT_REACH) - 1) * clock.SECOND_US
# Old resources of people with no stay, and old Encounters that ended, which would bring their stays back.
_ERASE_RESOURCES = """
    DELETE FROM resources WHERE received < :cutoff AND subject IS NOT NULL AND (
        json_extract(facts, '$.period.end') IS NOT NULL
        OR NOT EXISTS (SELECT 1 FROM stays WHERE stays.subject = resources.subject))"""
# Old events of someone with no stay: it may since have been corrected to another subject.
_ERASE_EVENTS = """
    DELETE FROM events WHERE stay IS NULL AND received < :cutoff
        AND NOT EXISTS (SELECT 1 FROM stays WHERE stays.subject = events.subject)"""


def purge(path: Path, days: int, *, dry_run: bool = False) -> int:
    """Erase the stays discharged more than this many days ago, and give their number."""
    cutoff = max(clock.now() - days * clock.DAY_US, -clock.FAR)
    with database.opened(path) as connection:
        keys = [key for (key,) in connection.execute("SELECT key FROM stays WHERE discharged < ?", (cutoff,))]
        if dry_run:
            return len(keys)
        erased = 0
        for key in keys:
            started = time.monotonic()
            with database.transaction(connection):
                erased += _erase(connection, key, cutoff)
            time.sleep(time.monotonic() - started)  # SQLite's lock has no queue: leave the server its turn.
        for leftovers in (_ERASE_RESOURCES, _ERASE_EVENTS):
            connection.execute(leftovers, {"cutoff": cutoff})
        connection.execute("PRAGMA wal_checkpoint(TRUNCATE)")  # The log holds old copies of pages.
        return erased


def _erase(connection: sqlite3.Connection, key: int, cutoff: int) -> bool:
    execute = connection.execute
    found = execute("SELECT stay, subject FROM stays WHERE key = ? AND discharged < ?", (key, cutoff)).fetchone()
    if not found:  # Its discharge was corrected meanwhile.
        return False
    name, subject = found
    for table in ("events", "risks", "alerts"):
        execute(f"DELETE FROM {table} WHERE stay = ?", (key,))
    execute("DELETE FROM stays WHERE key = ?", (key,))
    execute("DELETE FROM resources WHERE kind = 'Encounter' AND id = ?", (name,))
    (next_admitted,) = execute("SELECT min(admitted) FROM stays WHERE subject = ?", (subject,)).fetchone()
    before = clock.FAR if next_admitted is None else next_admitted + _EARLIEST_END
    execute('DELETE FROM events WHERE stay IS NULL AND subject = ? AND "end" < ?', (subject, before))
    if next_admitted is None:
        execute("DELETE FROM resources WHERE subject = ?", (subject,))
    return True
