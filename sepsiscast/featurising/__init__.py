"""Features as a step from (state, one hour's row) to a vector. Training and all scoring run this one step."""

import functools
from dataclasses import dataclass

import numpy as np

from sepsiscast.compiled import compiled
from sepsiscast.errors import SepsiscastError
from sepsiscast.featurising import trend, window
from sepsiscast.featurising.description import Feature
from sepsiscast.schema.variables import CLOCK, WIDTH

LONGEST_WINDOW = 168
_SEEN, _HOUR, _HEADER = range(3)  # A state opens with the hours that it has seen, and the last one's ICULOS.


@dataclass(frozen=True)
class FeatureSet:
    """The paper's window of this many hours, or with `window=None` the trend features."""

    window: int | None = None

    def __post_init__(self) -> None:
        if self.window is not None and (type(self.window) is not int or not 1 <= self.window <= LONGEST_WINDOW):
            raise SepsiscastError(f"The window must be from 1 to {LONGEST_WINDOW} hours.")

    @functools.cached_property
    def described(self) -> list[Feature]:
        return window.describe(self.window) if self.window else trend.FEATURES

    @property
    def names(self) -> list[str]:
        return [feature.name for feature in self.described]

    @functools.cached_property
    def size(self) -> int:
        return len(self.described)

    def new_state(self) -> np.ndarray:
        return np.zeros(_HEADER + (window.state_size(self.window) if self.window else trend.STATE))

    def extract(
        self, means: np.ndarray, state: np.ndarray, rows: np.ndarray, starts: np.ndarray, kept: np.ndarray | None = None
    ) -> np.ndarray:
        """Shape (kept rows, features). `starts` marks each stay's first row, and `kept` the wanted rows."""
        kept = np.ones(len(rows), dtype=bool) if kept is None else kept
        return _run(self.window is not None, self.size, means, state, rows, starts, kept)

    def advance(self, means: np.ndarray, state: np.ndarray, rows: np.ndarray) -> np.ndarray:
        """Shape (1, features): the last row's features, for rows that continue the state's stay."""
        return _run(self.window is not None, self.size, means, state, rows, *_only_last(len(rows)))


@functools.lru_cache(maxsize=4)
def _only_last(count: int) -> tuple[np.ndarray, np.ndarray]:
    return np.zeros(count, dtype=bool), np.arange(count) == count - 1


@compiled
def _run(
    is_window: bool,
    size: int,
    means: np.ndarray,
    state: np.ndarray,
    rows: np.ndarray,
    starts: np.ndarray,
    kept: np.ndarray,
) -> np.ndarray:
    count = 0
    for is_kept in kept:
        count += is_kept
    features = np.empty((count + 1, size), np.float32)  # A row that is not kept is written over by the next.
    blank = np.empty(WIDTH)
    blank[:] = np.nan
    own, written = state[_HEADER:], 0
    for index in range(len(rows)):
        if starts[index]:
            state[:] = 0
        hour = int(rows[index, CLOCK])
        for now in range(int(state[_HOUR]) + 1 if state[_SEEN] else hour, hour + 1):
            blank[CLOCK] = now
            row = rows[index] if now == hour else blank  # A skipped hour is one with nothing measured.
            if is_window:
                window.step(own, int(state[_SEEN]), row, means, features[written])
            else:
                trend.step(own, int(state[_SEEN]), row, means, features[written])
            state[_SEEN] += 1
        state[_HOUR] = hour
        written += kept[index]
    return features[:count]
