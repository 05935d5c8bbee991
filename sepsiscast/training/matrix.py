"""The training matrix: which hours go in, and their features, built a part at a time."""

from collections.abc import Iterator

import lightgbm
import numpy as np

from sepsiscast.records.cohort import Cohort
from sepsiscast.schema.variables import WIDTH
from sepsiscast.training.recipes import Recipe

LARGEST_DENSE_BYTES = 1 << 30
_PART_ROWS = 1 << 13


def column_means(cohort: Cohort, stays: np.ndarray) -> np.ndarray:
    """Shape (40,): the mean of each variable's measurements in these stays; 0 if there are none."""
    sums, counts = (totals[stays].sum(axis=0) for totals in cohort.totals)
    return np.divide(sums, counts, out=np.zeros(WIDTH), where=counts > 0)


def thin(cohort: Cohort, positive: np.ndarray, one_in: np.ndarray, random: np.random.Generator) -> np.ndarray:
    """Shape (hours,): how many hours each stands for, and 0 for one left out.

    Neighbouring hours are near copies, so negative ones are taken at even steps from a random start.
    """
    phase = random.integers(1 << 30, size=len(cohort))[cohort.stay_of_row]
    return np.where(positive, 1, one_in * ((np.arange(len(positive)) + phase) % one_in == 0))


class FeatureRows(lightgbm.Sequence):
    """The features of the kept hours. LightGBM reads it in order, so one part is in memory at a time."""

    def __init__(self, cohort: Cohort, kept: np.ndarray, recipe: Recipe, means: np.ndarray) -> None:
        self._features, self._means = recipe.features, means
        self._hidden = np.flatnonzero([feature.group in recipe.without for feature in recipe.features.described])
        self._parts = list(cohort.parts(_PART_ROWS))
        self._kept = np.split(kept, np.cumsum([len(part.values) for part in self._parts])[:-1])
        self._firsts = np.cumsum([0, *map(np.count_nonzero, self._kept)])
        self._last: tuple[int, np.ndarray] | None = None

    def __len__(self) -> int:
        return int(self._firsts[-1])

    def __getitem__(self, rows: int | slice | list[int]) -> np.ndarray:
        if isinstance(rows, slice):
            return np.concatenate(list(self._between(*rows.indices(len(self))[:2])))
        if isinstance(rows, list):
            return np.array([self[row] for row in rows])
        return next(self._between(rows, rows + 1))[0].astype(np.float64)  # It samples bins from doubles.

    def dense(self) -> np.ndarray:
        matrix = np.empty((len(self), self._features.size), dtype=np.float32)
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
            part, kept = self._parts[index], self._kept[index]
            needed = (part.per_stay(kept) > 0)[part.stay_of_row]
            rows = part.values[needed], part.starts[needed], kept[needed]
            matrix = self._features.extract(self._means, self._features.new_state(), *rows)
            matrix[:, self._hidden] = 0  # LightGBM passes over a constant column.
            self._last = index, matrix
        return self._last[1]
