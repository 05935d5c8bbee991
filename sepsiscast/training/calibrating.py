"""Fitting the stay term, the calibration and the threshold to scores that the trees never saw."""

import math
from dataclasses import replace

import numpy as np

from sepsiscast.errors import SepsiscastError
from sepsiscast.evaluation.logistic import fit_logistic
from sepsiscast.model.calibration import Calibration
from sepsiscast.model.model import Model
from sepsiscast.records.cohort import Cohort
from sepsiscast.thresholds import steady_threshold
from sepsiscast.training.cutoff import undistorted_rows
from sepsiscast.training.recipes import Recipe
from sepsiscast.utility import labels_and_weights

_KNOTS = np.array([1.0, 3, 6, 12, 24, 36, 48, 60, 96])  # From the fifth day on, the clock adds nothing more.
_SMOOTHNESS = 30.0  # The penalty on a step between knots, in units of utility; it matters in small cohorts.
_LEAST_SLOPE = 0.05  # Keeps the risk rising with the score even where the score is useless.
_SCORE_BINS = 500


def calibration_rows(recipe: Recipe, cohort: Cohort, stays: np.ndarray) -> np.ndarray:
    if not recipe.is_portable:
        return stays[cohort.stay_of_row]
    rows = undistorted_rows(cohort, stays)
    if not cohort.labels[rows].any():
        raise SepsiscastError(
            f"The non-septic records are cut off from hour {cohort.hours[rows].max()}, before almost any sepsis, so "
            "the length of a record would tell its outcome. Export whole stays."
        )
    return rows


def calibrate(model: Model, recipe: Recipe, cohort: Cohort, stays: np.ndarray, scores: np.ndarray) -> Model:
    """`scores` has shape (hours,), and only its rows in the chosen `stays` are read."""
    rows = calibration_rows(recipe, cohort, stays)
    scores, hours, gamma = scores[rows], cohort.hours[rows], recipe.utility.gamma(cohort.after_onset[rows])
    calibration = _stay_term(scores, hours, gamma, recipe.rises_until)
    slope, intercept = platt(scores + calibration.stay_term(hours), cohort.labels[rows])
    calibration = replace(calibration, slope=slope, intercept=intercept)
    threshold = steady_threshold(calibration.risk(scores, hours), gamma)
    return replace(model, calibration=calibration).with_policy(threshold=threshold)


def rescale_risk(model: Model, recipe: Recipe, cohort: Cohort, stays: np.ndarray, scores: np.ndarray) -> Model:
    """Refit the calibration alone, and move the threshold with it so that the same hours alarm.

    The rise that breaks a snooze moves too, which keeps the alerts nearly the same.
    """
    rows, old = calibration_rows(recipe, cohort, stays), model.calibration
    slope, intercept = platt(scores[rows] + old.stay_term(cohort.hours[rows]), cohort.labels[rows])
    at_threshold = (math.log(model.threshold / (1 - model.threshold)) - old.intercept) / old.slope
    threshold = Calibration(slope, intercept).risk(np.array([at_threshold]), np.array([0]))[0]
    calibration = replace(old, slope=slope, intercept=intercept)
    policy = replace(model.policy, rise=model.policy.rise ** (slope / old.slope))
    return replace(model, calibration=calibration, policy=policy).with_policy(threshold=threshold)


def platt(scores: np.ndarray, labels: np.ndarray) -> tuple[float, float]:
    """The slope and intercept of the labels' log odds on the scores."""
    scores, _, positive, weights = _pooled(scores, np.zeros(len(scores), dtype=int), labels, np.ones(len(scores)))
    ones = np.ones((len(scores), 1))
    slope, intercept = fit_logistic(np.column_stack([scores, ones]), positive, weights, np.zeros((2, 2)))
    if slope < _LEAST_SLOPE:
        slope = _LEAST_SLOPE
        (intercept,) = fit_logistic(ones, positive, weights, np.zeros((1, 1)), slope * scores)
    return float(slope), float(intercept)


def _stay_term(scores: np.ndarray, hours: np.ndarray, gamma: np.ndarray, rises_until: float) -> Calibration:
    """What the hour of stay adds to the trees' log odds, as a step from each knot to the next."""
    knots = np.union1d(_KNOTS[hours.max() > _KNOTS], min(hours.max(), _KNOTS[-1]))
    scores, hours, positive, weights = _pooled(scores, np.minimum(hours, int(knots[-1])), *labels_and_weights(gamma))
    ramps = np.clip((hours[:, None] - knots[:-1]) / np.diff(knots), 0, 1)
    is_free, steps = np.ones(len(knots) - 1, dtype=bool), np.zeros(len(knots) - 1)
    while True:  # Hold at 0 the step that most breaks the rule, until none does.
        design = np.column_stack([scores, np.ones(len(scores)), ramps[:, is_free]])
        slope, _, *sizes = fit_logistic(design, positive, weights, np.diag([0, 0, *[_SMOOTHNESS] * is_free.sum()]))
        steps[:], steps[is_free] = 0, sizes
        rises = np.where(knots[1:] > rises_until, steps, 0)
        if not (rises > 0).any():
            return Calibration(hours=tuple(knots.tolist()), terms=(0.0, *(steps.cumsum() / max(slope, 0.5)).tolist()))
        is_free[rises.argmax()] = False


def _pooled(scores: np.ndarray, hours: np.ndarray, labels: np.ndarray, weights: np.ndarray) -> tuple[np.ndarray, ...]:
    """Merge hours with the same clock and almost the same score: their score, hour, positive share and weight."""
    width = max(np.ptp(scores), 1e-9) / (_SCORE_BINS - 1)
    cells = hours * _SCORE_BINS + np.rint((scores - scores.min()) / width).astype(int)
    totals = np.bincount(cells, weights)
    used = np.flatnonzero(totals)
    score, share = (np.bincount(cells, weights * amount)[used] / totals[used] for amount in (scores, labels))
    return score, used // _SCORE_BINS, share, totals[used]
