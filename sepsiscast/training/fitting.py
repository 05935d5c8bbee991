"""Fitting a recipe's trees to some of a cohort's stays, and running many such fits side by side."""

import functools
import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from sepsiscast.model.model import Model
from sepsiscast.openmp import lightgbm
from sepsiscast.records.cohort import Cohort
from sepsiscast.scoring.batch import tree_scores
from sepsiscast.training import stand_ins
from sepsiscast.training.base_trees import BaseTrees
from sepsiscast.training.degrading import degraded
from sepsiscast.training.matrix import FeatureRows, Sample, thin
from sepsiscast.training.offsets import log_odds_by_site_and_hour
from sepsiscast.training.recipes import Recipe
from sepsiscast.training.shared_cohort import SharedCohort
from sepsiscast.utility import labels_and_weights
from sepsiscast.workers import Workers

_FITS_AT_ONCE = 2  # Two fits use two cores better than one does; more would cost memory.
_FEWEST_NEGATIVES = 8_000  # A small cohort is thinned less.
_LIGHTEST_TO_ROUND = 0.18  # As a share of the heaviest hour's weight.
_COMMON = {
    "objective": "binary",
    "max_bin": 63,
    "bin_construct_sample_cnt": 20_000,
    "feature_pre_filter": False,
    "is_enable_sparse": False,
    "enable_bundle": False,
    "deterministic": True,
    "force_col_wise": True,
    "verbosity": -1,
}


class Fit(NamedTuple):
    model: Model  # With no calibration or threshold yet.
    scores: np.ndarray  # (hours,) raw scores; NaN in the stays that it was fitted on, unless they are needed.


@dataclass(frozen=True)
class Trainer:
    shared: SharedCohort
    recipe: Recipe
    seed: int
    workers: Workers
    base: BaseTrees | None = None

    @property
    def cohort(self) -> Cohort:
        return self.shared.cohort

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
        cohort, recipe, model = self.cohort, self.recipe, self._before_fitting(stays)
        labels, weights = labels_and_weights(recipe.utility.gamma(cohort.after_onset))
        samples = self._samples(model, stays, labels, weights * stays[cohort.stay_of_row])
        rows = np.concatenate([np.flatnonzero(sample.weights) for sample in samples])
        labels, weights = labels[rows], np.concatenate([sample.weights[sample.weights > 0] for sample in samples])
        offsets = log_odds_by_site_and_hour(cohort, stays, rows, labels, weights) if recipe.is_portable else None
        common = _COMMON | {"seed": self.seed, "num_threads": threads}
        # LightGBM's verbosity is set for each thread, and a matrix that is read in parts does not pass it on.
        lightgbm.Dataset(np.zeros((1, 1)), params=common).construct()
        data = lightgbm.Dataset(
            FeatureRows(cohort, samples, model).dense_if_small(),
            labels,
            weight=weights,
            init_score=self.base.initial_scores(rows, labels, weights, offsets) if self.base else offsets,
            params=common,
        )
        return replace(
            model,
            boosters=(
                *model.boosters,
                _trees_only(lightgbm.train(common | recipe.settings | _rounding(labels, weights), data)),
            ),
            weights=(*model.weights, 1.0),
            trained_on=np.union1d(model.trained_on, cohort.digests[stays]),
        )

    def _before_fitting(self, stays: np.ndarray) -> Model:
        cohort, recipe = self.cohort, self.recipe
        if self.base:
            return self.base.model_for(cohort, stays, recipe.schema)
        typical = (stand_ins.means if recipe.window else stand_ins.medians)(cohort, stays, recipe.schema)
        return Model(recipe.name, recipe.name, recipe.features, typical, (), (), utility=recipe.utility)

    def _samples(self, model: Model, stays: np.ndarray, labels: np.ndarray, weights: np.ndarray) -> list[Sample]:
        cohort, random = self.cohort, np.random.default_rng(self.seed)
        one_in = min(self.recipe.keep_one_in, max(int(np.count_nonzero(weights)) // _FEWEST_NEGATIVES, 1))
        weights = weights * thin(cohort, labels, one_in, random)
        clean = Sample(weights, lambda part, _: part.values_for(model.schema))
        if not self.recipe.degrades:
            return [clean]
        fillers = np.array([model.stand_ins, stand_ins.means(cohort, stays, model.schema)])

        def poorer(part: Cohort, number: int) -> np.ndarray:
            return degraded(part, model.schema, fillers, np.random.default_rng([self.seed, number]))

        # Positive hours are few, so a stay's take turns. Its other hours are all seen one way or the other.
        turns = random.integers(2, size=len(cohort))[cohort.stay_of_row] + labels * cohort.hours
        return [clean._replace(weights=weights * (turns % 2 == 0)), Sample(weights * (turns % 2), poorer)]


def _rounding(labels: np.ndarray, weights: np.ndarray) -> dict[str, bool]:
    """Whole-number gradients would round a light negative hour's to 0, so they suit only hours that stand for many."""
    return {} if np.median(weights[~labels]) >= _LIGHTEST_TO_ROUND * weights.max() else {"use_quantized_grad": False}


def _trees_only(booster: lightgbm.Booster) -> str:
    """Without the settings, which name the thread count, or the byte offsets, which LightGBM trusts blindly."""
    text = booster.model_to_string()
    return re.sub(r"tree_sizes=.*\n", "", text[: text.index("\nend of trees")], count=1) + "\nend of trees\n"
