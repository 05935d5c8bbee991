"""Fitting a recipe's trees to some of a cohort's stays, and running many such fits side by side."""

import functools
import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import lightgbm
import numpy as np

from sepsiscast.model.model import Model
from sepsiscast.records.cohort import Cohort
from sepsiscast.scoring.batch import tree_scores
from sepsiscast.training.cutoff import cutoff_of
from sepsiscast.training.matrix import LARGEST_DENSE_BYTES, FeatureRows, column_means, thin
from sepsiscast.training.recipes import Recipe
from sepsiscast.training.study import Study
from sepsiscast.utility import labels_and_weights
from sepsiscast.workers import Workers

_FITS_AT_ONCE = 2  # Two fits use two cores better than one does; more would cost memory.
_FEWEST_NEGATIVES = 20_000  # A small cohort is thinned less.
_COMMON = {
    "objective": "binary",
    "max_bin": 63,
    "bin_construct_sample_cnt": 30_000,
    "feature_pre_filter": False,
    "deterministic": True,
    "force_col_wise": True,
    "verbosity": -1,
}


class Fit(NamedTuple):
    model: Model  # With no calibration or threshold yet.
    scores: np.ndarray  # (hours,) raw scores; NaN in the stays that it was fitted on, unless they are needed.


class Start(NamedTuple):
    """Trees to go on from, their raw score for each of the cohort's hours, and the share of it that is kept."""

    model: Model
    scores: np.ndarray
    share: float

    def shrunk(self) -> Model:
        return replace(self.model, weights=tuple(weight * self.share for weight in self.model.weights))

    def initial_scores(self, rows: np.ndarray) -> np.ndarray:
        """Shrunk towards their mean, so that new trees need not restore it. Calibration absorbs that constant."""
        return self.share * self.scores[rows] + (1 - self.share) * self.scores[rows].mean()


@dataclass(frozen=True)
class Trainer:
    study: Study
    recipe: Recipe
    seed: int
    workers: Workers
    start: Start | None = None

    @property
    def cohort(self) -> Cohort:
        return self.study.cohort

    def fit_each(self, training_sets: Sequence[np.ndarray]) -> list[Fit]:
        """One fit for each mask of stays."""
        at_once = min(_FITS_AT_ONCE, self.workers.threads, len(training_sets))
        threads = 1 if self.workers.scheduler else self.workers.threads // at_once
        work = functools.partial(self._fit_and_score, threads=threads)
        return list(replace(self.workers, jobs=at_once).map(work, training_sets, "Fitting", len(training_sets)))

    def _fit_and_score(self, stays: np.ndarray, threads: int) -> Fit:
        model, cohort = self._fit(stays, threads), self.cohort
        wanted = ~stays if self.recipe.is_calibrated else np.ones(len(cohort), dtype=bool)
        scores, first = [], 0
        for part in cohort.parts(1 << 15):
            rows = wanted[first : first + len(part)][part.stay_of_row]
            scores.append(np.full(len(rows), np.nan))
            if rows.any():
                scores[-1][rows] = tree_scores(model, part.where(rows))
            first += len(part)
        return Fit(model, np.concatenate(scores))

    def _fit(self, stays: np.ndarray, threads: int) -> Model:
        recipe, start = self.recipe, self.start
        labels, weights = self._targets(stays)
        kept = weights > 0
        means = start.model.means if start else column_means(self.cohort, stays)
        rows = FeatureRows(self.cohort, kept, recipe, means)
        common = _COMMON | {"seed": self.seed, "num_threads": threads}
        share = 1 / len(recipe.boosters)
        data = lightgbm.Dataset(
            rows.dense() if len(rows) * recipe.features.size * 4 <= LARGEST_DENSE_BYTES else rows,
            labels[kept],
            weight=weights[kept],
            init_score=start.initial_scores(kept) if start else None,
            params=common,
        )
        boosters = tuple(_trees_only(lightgbm.train(common | settings, data)) for settings in recipe.boosters)
        model = (
            start.shrunk()
            if start
            else Model(recipe.name, recipe.name, recipe.features, means, (), (), utility=recipe.utility)
        )
        return replace(
            model,
            boosters=model.boosters + boosters,
            weights=model.weights + (share,) * len(boosters),
            trained_on=np.union1d(model.trained_on, self.cohort.digests[stays]),
        )

    def _targets(self, stays: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Each hour's label and weight. An hour that is left out weighs 0."""
        cohort, recipe = self.cohort, self.recipe
        labels, weights = labels_and_weights(recipe.utility.gamma(cohort.after_onset))
        weights *= stays[cohort.stay_of_row]
        log_shortfall = cutoff_of(cohort, stays).at(cohort.hours) * ~cohort.septic[cohort.stay_of_row]
        boost = np.exp(recipe.late_weight * log_shortfall)
        one_in = min(recipe.keep_one_in, max(np.count_nonzero(weights) // _FEWEST_NEGATIVES, 1))
        steps = np.ceil(one_in / np.sqrt(boost)).astype(int)  # Hours that weigh more are thinned less.
        return labels, weights * boost * thin(cohort, labels, steps, np.random.default_rng(self.seed))


def _trees_only(booster: lightgbm.Booster) -> str:
    """Without the settings, which name the thread count, or the byte offsets, which LightGBM trusts blindly."""
    text = booster.model_to_string()
    return re.sub(r"tree_sizes=.*\n", "", text[: text.index("\nend of trees")], count=1) + "\nend of trees\n"
