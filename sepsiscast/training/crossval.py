"""Cross-validation by person, in which nothing about a fold's model comes from that fold."""

import functools
import itertools
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from sepsiscast.errors import SepsiscastError
from sepsiscast.evaluation.alerts import alerts_under
from sepsiscast.evaluation.stress import stretched_alarm_shares
from sepsiscast.evaluation.summary import Scored
from sepsiscast.model.model import Model
from sepsiscast.model.policy import AlertPolicy
from sepsiscast.records.cohort import Cohort
from sepsiscast.scoring.batch import score_cohort, tree_scores_in_parallel
from sepsiscast.thresholds import best_threshold
from sepsiscast.training.calibrating import calibrate
from sepsiscast.training.fitting import Fit, Trainer
from sepsiscast.training.folds import FOLDS, draw_folds
from sepsiscast.training.recipes import Recipe
from sepsiscast.workers import Workers

_PAIRS = list(itertools.combinations(range(FOLDS), 2))
_NEIGHBOURS = [(first, second) for first, second in _PAIRS if second - first in (1, FOLDS - 1)]
_SEPTIC_STAYS_TO_SPARE = 1500  # With so many, two of a fold's four training folds are enough to calibrate it.


@dataclass(frozen=True)
class FoldFits:
    folds: np.ndarray  # (stays,) each stay's fold; -1 for a stay that takes no part.
    singles: list[Fit]  # Each without one fold.
    pairs: dict[tuple[int, int], Fit]  # Each without two, for the out-of-fold scores within a training set.
    whole: Fit | None

    def out_of_fold(self, cohort: Cohort, without: int | None = None) -> tuple[np.ndarray, np.ndarray]:
        """A mask of stays, and their hours' raw scores from trees that saw neither their fold nor fold `without`."""
        fits = dict(enumerate(self.singles))
        if without is not None:
            fits = {sum(pair) - without: fit for pair, fit in self.pairs.items() if without in pair}
        scores, fold_of_row = np.full(len(cohort.values), np.nan), self.folds[cohort.stay_of_row]
        for fold, fit in fits.items():
            np.copyto(scores, fit.scores, where=fold_of_row == fold)
        return np.isin(self.folds, list(fits)), scores


@dataclass(frozen=True)
class HeldOut:
    """Each stay scored by `models[folds[stay]]`, which never saw it."""

    scored: Scored
    folds: np.ndarray
    models: Sequence[Model]

    @property
    def fold_utilities(self) -> list[float]:
        gain, attainable = self.scored.utility_terms()
        with np.errstate(invalid="ignore", divide="ignore"):
            return (np.bincount(self.folds, gain) / np.bincount(self.folds, attainable)).tolist()

    @property
    def policy(self) -> AlertPolicy:
        """With the mean of the folds' thresholds."""
        return replace(self.models[0].policy, threshold=float(np.mean([model.threshold for model in self.models])))

    @property
    def alerts(self) -> np.ndarray:
        return alerts_under(self.policy, self.scored.cohort, self.scored.risks, self.scored.alarms)

    def stretched_shares(self, workers: Workers) -> np.ndarray:
        cohort, shares = self.scored.cohort, np.full(len(self.folds), np.nan)
        for fold, model in enumerate(self.models):
            alarms_of = functools.partial(_alarms, model)
            shares[self.folds == fold] = stretched_alarm_shares(cohort.pick(self.folds == fold), alarms_of, workers)
        return shares


def _alarms(model: Model, cohort: Cohort) -> np.ndarray:
    return score_cohort(model, cohort)[1]


def fit_folds(trainer: Trainer, stays: np.ndarray | None = None, *, nested: bool, whole: bool) -> FoldFits:
    """Fit without each fold; if `nested`, without pairs of folds too; if `whole`, on all of `stays`."""
    cohort, recipe = trainer.cohort, trainer.recipe
    stays = np.ones(len(cohort), dtype=bool) if stays is None else stays
    folds = draw_folds(cohort, stays, recipe.utility, trainer.seed)
    left_out: list[tuple[int, ...]] = [(fold,) for fold in range(FOLDS)]
    if recipe.is_calibrated:
        inner = _NEIGHBOURS if cohort.septic[stays].sum() >= _SEPTIC_STAYS_TO_SPARE else _PAIRS
        left_out = [()] * whole + left_out + [*inner] * nested
    fits = dict(zip(left_out, trainer.fit_each([stays & ~np.isin(folds, out) for out in left_out]), strict=True))
    pairs = {pair: fits[pair] for pair in _PAIRS if pair in fits}
    return FoldFits(folds, [fits[fold,] for fold in range(FOLDS)], pairs, fits.get(()))


def fold_model(fits: FoldFits, fold: int, recipe: Recipe, cohort: Cohort) -> Model:
    """A fold's trees, with a threshold that comes from its training folds alone."""
    model, scores = fits.singles[fold]
    if recipe.is_calibrated:
        return calibrate(model, recipe, cohort, *fits.out_of_fold(cohort, without=fold))
    rows = ((fits.folds >= 0) & (fits.folds != fold))[cohort.stay_of_row]
    risks = model.calibration.risk(scores[rows], cohort.hours[rows])
    threshold = best_threshold(risks, recipe.utility.gamma(cohort.after_onset[rows]))
    return model.with_policy(threshold=threshold)


def held_out(cohort: Cohort, folds: np.ndarray, models: Sequence[Model], scores: np.ndarray) -> HeldOut:
    """From each hour's raw score under its own fold's model."""
    risks, alarms = np.empty(len(scores)), np.empty(len(scores), dtype=bool)
    for fold, model in enumerate(models):
        rows = folds[cohort.stay_of_row] == fold
        risks[rows], alarms[rows] = model.risks_and_alarms(scores[rows], cohort.hours[rows])
    return HeldOut(Scored(cohort, risks, alarms, models[0].utility), folds, models)


def judge_folds(fits: FoldFits, recipe: Recipe, cohort: Cohort) -> HeldOut:
    models = [fold_model(fits, fold, recipe, cohort) for fold in range(FOLDS)]
    stays, scores = fits.out_of_fold(cohort)
    return held_out(cohort.pick(stays), fits.folds[stays], models, scores[stays[cohort.stay_of_row]])


def final_model(fits: FoldFits, recipe: Recipe, cohort: Cohort) -> Model:
    """Trees fitted on every stay and calibrated out of fold or, as in the paper, the best fold's model."""
    if fits.whole:
        return calibrate(fits.whole.model, recipe, cohort, *fits.out_of_fold(cohort))
    judged = judge_folds(fits, recipe, cohort)
    return judged.models[int(np.nanargmax(judged.fold_utilities))]


def cross_validate(trainer: Trainer) -> HeldOut:
    return judge_folds(fit_folds(trainer, nested=True, whole=False), trainer.recipe, trainer.cohort)


def cross_validate_by_site(trainer: Trainer) -> HeldOut:
    """Each site scored by a model trained on the others, with its threshold carried over."""
    cohort = trainer.cohort
    if len(cohort.site_names) < 2:
        raise SepsiscastError("Holding out each site needs two sites or more: give several folders, or a site column.")
    folds, scores, models = np.zeros(len(cohort), dtype=int), np.empty(len(cohort.values)), []
    for fold, site in enumerate(cohort.site_names):
        away = cohort.sites == site
        others = ~np.isin(cohort.people, cohort.people[away])  # Someone may have stayed at both.
        models.append(final_model(fit_folds(trainer, others, nested=False, whole=True), trainer.recipe, cohort))
        folds[away] = fold
        scores[away[cohort.stay_of_row]] = tree_scores_in_parallel(models[-1], cohort.pick(away), trainer.workers.local)
    return held_out(cohort, folds, models, scores)
