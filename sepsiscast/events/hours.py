"""Events to hours. An hour's row depends only on the events that count in it, in whatever order they come."""

import numpy as np
import polars as pl

from sepsiscast.compiled import compiled, kernel
from sepsiscast.events.stay_clock import counting_hour
from sepsiscast.records.spans import ranges, starts_of_runs
from sepsiscast.records.timeline import Events, joined
from sepsiscast.schema.concepts import GCS_PARTS
from sepsiscast.schema.variables import GCS, Schema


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
    hours = counting_hour(events.known)
    wanted = (events.concept < width) & (hours >= firsts[events.stay]) & (hours <= lasts[events.stay])
    cells = ((np.cumsum(lengths) - lengths - firsts)[events.stay] + hours) * width + events.concept
    early = np.flatnonzero(wanted & (events.known < 0))
    early = early[np.lexsort((-events.at[early], cells[early]))]
    newest = np.maximum.accumulate(np.where(starts_of_runs(cells[early]), np.arange(len(early)), 0))
    early = early[events.at[early] == events.at[early[newest]]]
    arrays = np.array(cells, np.int64), np.array(events.value, np.float64), np.array(events.at, np.int64)
    in_time = np.flatnonzero(wanted & (events.known >= 0))  # These overwrite the early ones.
    return values, sum(_put_medians(values.reshape(-1), chosen, *arrays) for chosen in (early, in_time))


@compiled
def _put_medians(table: np.ndarray, chosen: np.ndarray, cells: np.ndarray, values: np.ndarray, at: np.ndarray) -> int:
    """The same value at the same moment counts once. Gives the number of such duplicates."""
    previous = np.empty(len(cells), np.int64)  # Chains a cell's events. Meanwhile, `table` holds the last of each.
    for event in chosen:
        table[cells[event]] = -1
    for event in chosen:
        previous[event], table[cells[event]] = table[cells[event]], event
    group, duplicates = np.empty(len(chosen), np.int64), 0
    for first in chosen:
        if previous[first] >= 0:
            continue
        event, size = np.int64(table[cells[first]]), 0
        while event >= 0:
            group[size], event, size = event, previous[event], size + 1
        _sort(group, size, values, at)
        kept = 1
        for place in range(1, size):
            event, before = group[place], group[kept - 1]
            group[kept] = event
            kept += values[event] != values[before] or at[event] != at[before]
        table[cells[first]] = (values[group[(kept - 1) // 2]] + values[group[kept // 2]]) / 2
        duplicates += size - kept
    return duplicates


@kernel
def _sort(events: np.ndarray, size: int, values: np.ndarray, at: np.ndarray) -> None:
    """The first `size` events, by value and then time. Shell's sort, since nearly every group is tiny."""
    gap = size
    while gap > 1:
        gap = gap // 3 + 1
        for end in range(gap, size):
            event, place = events[end], end
            while place >= gap and (values[events[place - gap]], at[events[place - gap]]) > (values[event], at[event]):
                events[place], place = events[place - gap], place - gap
            events[place] = event


def _gcs_totals(events: Events, concepts: Schema) -> Events:
    """A total wherever all three parts were charted for one moment, and count in one hour."""
    is_part = np.array([name in (part.name for part in GCS_PARTS) for name in concepts.names])
    parts = events.take(np.flatnonzero(is_part[events.concept] & (events.value > 0)))
    hours = counting_hour(parts.known) * (parts.known >= 0)  # Those from before admission stand apart.
    order = np.lexsort((parts.value, parts.concept, hours, parts.moments()))
    order = order[starts_of_runs(parts.moments()[order], hours[order], parts.concept[order])]
    starts = np.flatnonzero(starts_of_runs(parts.moments()[order], hours[order]))
    whole = starts[np.diff(starts, append=len(order)) == len(GCS_PARTS)]
    totals = parts.value[order[whole[:, None] + np.arange(len(GCS_PARTS))]].sum(axis=1)
    return parts.take(order[whole])._replace(concept=np.full(len(whole), concepts.index(GCS.name)), value=totals)


def with_stay_columns(
    values: np.ndarray, schema: Schema, stays: pl.DataFrame, firsts: np.ndarray, lasts: np.ndarray
) -> np.ndarray:
    """Put the clock and each stay's own values into the rows of hours `firsts` to `lasts`, in place."""
    lengths = lasts - firsts + 1
    starts = np.cumsum(lengths) - lengths
    values[:, schema.index("ICULOS")] = ranges(firsts, lengths)
    for column, variable in enumerate(schema.variables):
        if variable.name not in stays.columns:
            continue
        given = stays[variable.name].to_numpy()
        if variable.kind == "fixed":
            values[:, column] = np.repeat(given, lengths)
        else:  # A weight, say: it counts as measured on admission, unless an event of that hour says more.
            lacking = (firsts == 1) & np.isnan(values[starts, column])
            values[starts[lacking], column] = given[lacking]
    return values
