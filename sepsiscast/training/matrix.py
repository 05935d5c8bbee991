"""The training matrix: which hours go in, and their features, built a part at a time."""

from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np

from sepsiscast.model.model import Model
from sepsiscast.openmp import lightgbm
from sepsiscast.records.cohort import Cohort

LARGEST_DENSE_BYTES = 1 << 29
_PART_ROWS = 1 << 13


class Sample(NamedTuple):
    """Some of a cohort's hours, and the version of their records that the trees see."""

    weights: np.ndarray  # (hours,) 0 for one left out.
    values_of: Callable[[Cohort, int], np.ndarray]  # For a part of the cohort, and that part's number.


def thin(cohort: Cohort, positive: np.ndarray, one_in: int, random: np.random.Generator) -> np.ndarray:
    """Shape (hours,): how many hours each stands for, and 0 for one left out.

    Neighbouring hours are near copies, so negative ones are taken at even steps from a random start.
    """
    phase = random.integers(one_in, size=len(cohort))[cohort.stay_of_row]
    return np.where(positive, 1, one_in * ((np.arange(len(positive)) + phase) % one_in == 0))


class FeatureRows(lightgbm.Sequence):
    """The features of each sample's hours in turn. LightGBM reads it in order, so one part is in memory at a time."""

    def __init__(self, cohort: Cohort, samples: list[Sample], model: Model) -> None:
        self._model = model
        parts = list(cohort.parts(_PART_ROWS))
        cuts = np.cumsum([len(part.values) for part in parts])[:-1]
        self._parts = [
            (part, kept, sample.values_of)
            for sample in samples
            for part, kept in zip(parts, np.split(sample.weights > 0, cuts), strict=True)
            if kept.any()
        ]
        self._firsts = np.cumsum([0, *(np.count_nonzero(kept) for _, kept, _ in self._parts)])
        self._last: tuple[int, np.ndarray] | None = None

    def __len__(self) -> int:
        return int(self._firsts[-1])

    def __getitem__(self, rows: int | slice | list[int]) -> np.ndarray:
        if isinstance(rows, slice):
            return np.concatenate(list(self._between(*rows.indices(len(self))[:2])))
        if isinstance(rows, list):
            return np.array([self[row] for row in rows])
        return next(self._between(rows, rows + 1))[0].astype(np.float64)  # It samples bins from doubles.

    def dense_if_small(self) -> "np.ndarray | FeatureRows":
        if len(self) * self._model.features.size * 4 > LARGEST_DENSE_BYTES:
            return self
        matrix = np.empty((len(self), self._model.features.size), dtype=np.float32)
        for index, first in enumerate(self._firsts[:-1]):
            matrix[first : self._firsts[index + 1]] = self._part(index)
        return matrix

    def _between(self, start: int, stop: int) -> Iterator[np.ndarray]:
        index = int(np.searchsorted(self._firsts, start, "right")) - 1
        while self._firsts[index] < stop:
            first = self._firsts[index]
            yield self._part(index)[max(start - first, 0) : stop - first]
            index += 1

    def _part(self, index: int) -> np.ndarray:
        if self._last is None or self._last[0] != index:
            (part, kept, values_of), features = self._parts[index], self._model.features
            needed = (part.per_stay(kept) > 0)[part.stay_of_row]
            part = part.where(needed)
            rows = values_of(part, index), part.starts, kept[needed]
            self._last = index, features.extract(self._model.stand_ins, features.new_state(), *rows)
        return self._last[1]
