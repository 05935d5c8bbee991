"""Events set down on disk in the order that they were read, and picked up again by stay, so that memory stays flat."""

import contextlib
import os
import tempfile
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from sepsiscast.errors import SepsiscastError
from sepsiscast.records.timeline import Events, joined

_WHOLE_NUMBERS = len(Events._fields) - 1  # All but the value.


class Piece(NamedTuple):
    """A file of events, sorted by stay: the values, and then each other column."""

    path: str
    size: int
    first_stay: int
    last_stay: int


@contextlib.contextmanager
def spool_folder() -> Iterator[str]:
    """Private, and gone afterwards."""
    with tempfile.TemporaryDirectory(prefix="sepsiscast-events-") as outer:
        os.mkdir(folder := os.path.join(outer, "open"))
        try:
            yield folder
        finally:
            os.rename(folder, os.path.join(outer, "closed"))  # After an error, a worker may still be adding files.


def set_down(events: Events, folder: str) -> Piece:
    if not os.path.isdir(folder):
        raise SepsiscastError(f"A worker cannot see {folder}. Set TMPDIR to storage that all of them share.")
    if (np.diff(events.stay) < 0).any():
        events = events.take(np.sort(events.stay.astype(np.int64) << 32 | np.arange(len(events.stay))) & 0xFFFFFFFF)
    handle, path = tempfile.mkstemp(dir=folder)
    try:
        with open(handle, "wb") as file:
            for column in (events.value, *(column.astype(np.int32, copy=False) for column in events[:-1])):
                file.write(np.ascontiguousarray(column).data)
    except OSError as error:
        raise SepsiscastError(f"Cannot write to {folder}: {error.strerror}. Set TMPDIR to a roomier folder.") from error
    return Piece(path, len(events.stay), int(events.stay[0]), int(events.stay[-1]))


def pick_up(pieces: Sequence[Piece], first: int, end: int) -> Events:
    """The events of stays `first` up to `end`, which are numbered anew from 0."""
    parts = []
    for piece in pieces:
        values = np.memmap(piece.path, np.float64, "r", shape=piece.size)
        columns = np.memmap(piece.path, np.int32, "r", values.nbytes, (_WHOLE_NUMBERS, piece.size))
        span = slice(*columns[0].searchsorted(np.array([first, end], dtype=np.int32)))
        parts.append(Events._make([*np.array(columns[:, span]), np.array(values[span])]))
    events = joined(parts)
    return events._replace(stay=events.stay - first)
