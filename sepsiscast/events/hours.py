"""Events to hours. An hour's row depends only on the events that count in it, in whatever order they come."""

import numpy as np

from sepsiscast.records.timeline import DAY, Events, hour_containing, joined, starts_of_runs
from sepsiscast.schema.concepts import GCS_PARTS
from sepsiscast.schema.variables import GCS, Schema

BEFORE_ADMISSION, OUTSIDE = 0, -1
STILL_IN = np.iinfo(np.int32).max  # When a stay with no discharge leaves.


def seconds_since(micros: np.ndarray, admitted: np.ndarray) -> np.ndarray:
    """Rounded up, so that nothing moves into an earlier hour."""
    return -((admitted - micros) // 1_000_000)


def hour_of(at: np.ndarray, known: np.ndarray, leaves: np.ndarray) -> np.ndarray:
    """The hour in which each event counts, BEFORE_ADMISSION or OUTSIDE. All are in seconds since admission."""
    hours = np.where(known < 0, BEFORE_ADMISSION, np.maximum(hour_containing(known), 1))
    return np.where((at < -DAY) | (known > leaves), OUTSIDE, hours)


def hourly_values(
    events: Events, concepts: Schema, width: int, firsts: np.ndarray, lasts: np.ndarray
) -> tuple[np.ndarray, int]:
    """Hours `firsts` to `lasts` of each stay, one after another, for the first `width` concepts.

    Gives the values, of shape (hours, width), and the number of duplicates. The events must count in some hour.
    """
    lengths = lasts - firsts + 1
    values = np.full((lengths.sum(), width), np.nan)
    if GCS.name in concepts.names[:width] and len((totals := _gcs_totals(events, concepts)).at):
        events = joined([events, totals])
    hours = np.maximum(hour_containing(events.known), 1)
    wanted = (events.concept < width) & (hours >= firsts[events.stay]) & (hours <= lasts[events.stay])
    cells = ((np.cumsum(lengths) - lengths - firsts)[events.stay] + hours) * width + events.concept
    early = np.flatnonzero(wanted & (events.known < 0))
    early = early[np.lexsort((-events.at[early], cells[early]))]
    newest = np.maximum.accumulate(np.where(starts_of_runs(cells[early]), np.arange(len(early)), 0))
    early = early[events.at[early] == events.at[early[newest]]]
    duplicates = 0
    for chosen in (early, np.flatnonzero(wanted & (events.known >= 0))):  # The second overwrites the first.
        duplicates += _put_medians(values.reshape(-1), cells[chosen], events.value[chosen], events.at[chosen])
    return values, duplicates


def _put_medians(table: np.ndarray, cells: np.ndarray, values: np.ndarray, times: np.ndarray) -> int:
    """The same value at the same moment counts once. Gives the number of such duplicates."""
    table[cells] = np.arange(len(cells))  # Of the events of one cell, one is left standing, and the others notice.
    standing = table[cells].astype(np.int64)
    shared = standing != np.arange(len(cells))
    shared[standing[shared]] = True
    table[cells] = values
    order = np.flatnonzero(shared)
    order = order[np.lexsort((times[order], values[order], cells[order]))]
    order = order[starts_of_runs(cells[order], values[order], times[order])]
    starts = np.flatnonzero(starts_of_runs(cells[order]))
    counts = np.diff(starts, append=len(order))
    lower, upper = values[order[starts + (counts - 1) // 2]], values[order[starts + counts // 2]]
    table[cells[order[starts]]] = (lower + upper) / 2
    return int(shared.sum()) - len(order)


def _gcs_totals(events: Events, concepts: Schema) -> Events:
    """A total wherever all three parts were charted for one moment, and count in one hour."""
    is_part = np.array([name in (part.name for part in GCS_PARTS) for name in concepts.names])
    parts = events.take(np.flatnonzero(is_part[events.concept] & (events.value > 0)))
    hours = hour_of(parts.at, parts.known, np.array(STILL_IN))
    order = np.lexsort((parts.value, parts.concept, hours, parts.moments()))
    order = order[starts_of_runs(parts.moments()[order], hours[order], parts.concept[order])]
    starts = np.flatnonzero(starts_of_runs(parts.moments()[order], hours[order]))
    whole = starts[np.diff(starts, append=len(order)) == len(GCS_PARTS)]
    totals = parts.value[order[whole[:, None] + np.arange(len(GCS_PARTS))]].sum(axis=1)
    return parts.take(order[whole])._replace(concept=np.full(len(whole), concepts.index(GCS.name)), value=totals)
