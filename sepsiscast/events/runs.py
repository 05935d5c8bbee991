"""Cutting an export into runs of whole stays, each small enough to hold in memory."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import polars as pl

from sepsiscast.events.spool import Piece, pick_up
from sepsiscast.records import timeline
from sepsiscast.records.timeline import Events, hour_containing

_EVENTS_AT_ONCE, _HOURS_AT_ONCE = 1 << 18, 1 << 15


class StayRun(NamedTuple):
    """Consecutive stays of a roster. `stays` has their rows, with `leaves`, which is 0 for one to leave out."""

    first: int
    stays: pl.DataFrame
    pieces: list[Piece]

    def events(self) -> tuple[pl.DataFrame, Events]:
        events = pick_up(self.pieces, self.first, self.first + len(self.stays))
        if (kept := self.stays["leaves"].to_numpy() > 0).all():
            return self.stays, events
        events = events.take(kept[events.stay])
        return self.stays.filter(pl.Series(kept)), events._replace(stay=(np.cumsum(kept) - 1)[events.stay])


def runs_of(stays: pl.DataFrame, events: np.ndarray, pieces: list[Piece]) -> Iterator[StayRun]:
    """Runs of a bounded number of events and of hours. `events` has each stay's number."""
    leaves = stays["leaves"].to_numpy()
    load = np.cumsum(np.maximum(events / _EVENTS_AT_ONCE, hour_containing(leaves) / _HOURS_AT_ONCE)).astype(int)
    firsts = np.flatnonzero(timeline.starts_of_runs(load)).tolist()
    for first, end in zip(firsts, [*firsts[1:], len(stays)], strict=True):
        if leaves[first:end].any():
            near = [piece for piece in pieces if piece.first_stay < end and piece.last_stay >= first]
            yield StayRun(first, stays[first:end], near)
