"""Events as arrays, on each stay's own clock: seconds since its admission."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from sepsiscast.records.spans import starts_of_runs

HOUR = 3600  # Seconds.
DAY = 24 * HOUR
LOOK_BACK = DAY  # How long before admission a measurement still counts.
TREATMENT_REACH = 7 * DAY  # A culture, and then a whole course of antibiotics, can lie this far outside a stay.
_STAY_STRIDE = 1 << 33  # Further than any two times of one stay lie apart.


class Events(NamedTuple):
    """Each of shape (events,), in any order."""

    stay: np.ndarray  # The stay's position among those in hand.
    concept: np.ndarray  # The position of what was measured or done, in a schema of concepts.
    at: np.ndarray  # When it was collected or begun.
    known: np.ndarray  # When it could first be seen; never before `at`.
    until: np.ndarray  # When it ended; `at`, for a moment.
    tag: np.ndarray  # Of its specimen or else of its code; below 0 if the export ties it to no hospital admission.
    value: np.ndarray

    def take(self, which: np.ndarray | slice) -> "Events":
        return Events(*(column[which] for column in self))

    def moments(self, seconds: np.ndarray | None = None) -> np.ndarray:
        """`at`, or other times of these events, on one line along which the stays follow one another."""
        return moments(self.stay, self.at if seconds is None else seconds)


def moments(stay: np.ndarray, seconds: np.ndarray) -> np.ndarray:
    return stay.astype(np.int64) * _STAY_STRIDE + seconds


def joined(parts: Sequence[Events]) -> Events:
    if len(parts) == 1:
        return parts[0]
    return Events(*map(np.concatenate, zip(*parts, strict=True)))


def hour_containing(seconds: np.ndarray) -> np.ndarray:
    """Hour n ends n hours after admission, and includes its end."""
    return -(-seconds // HOUR)


class Timeline:
    """Some stays' events, by concept. `leaves`, shape (stays,), is when each stay ends."""

    def __init__(self, events: Events, concepts: Sequence[str], leaves: np.ndarray) -> None:
        self._events, self._concepts, self.leaves = events, concepts, leaves
        self._order = np.argsort(events.concept.astype(np.int16), kind="stable")
        self._firsts = np.append(0, np.cumsum(np.bincount(events.concept, minlength=len(concepts))))

    def unordered(self, *names: str) -> Events:
        spans = (self._firsts[at : at + 2] for at in map(self._concepts.index, names))
        return self._events.take(np.concatenate([self._order[first:end] for first, end in spans]))

    def of(self, *names: str) -> Events:
        """These concepts' events by stay and time. One that was exported twice is there once."""
        events = self.unordered(*names)
        events = events.take(np.lexsort((events.tag, events.until, events.value, events.moments())))
        return events.take(starts_of_runs(events.moments(), events.value, events.until, events.tag))


def latest(earlier: Events, later: Events, within: int) -> np.ndarray:
    """For each of `later`, the value of the last of `earlier` at most so many seconds before it; else NaN."""
    times, values = np.append(-_STAY_STRIDE, earlier.moments()), np.append(np.nan, earlier.value)
    found = np.searchsorted(times, later.moments(), side="right") - 1
    return np.where(later.moments() - times[found] <= within, values[found], np.nan)
