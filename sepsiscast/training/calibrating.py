"""Fitting the stay-length term, the calibration and the threshold to scores that the trees never saw."""

import math
from dataclasses import replace

import numpy as np

from sepsiscast.model.calibration import Calibration
from sepsiscast.model.model import Model
from sepsiscast.records.cohort import Cohort
from sepsiscast.training.cutoff import Cutoff, cutoff_of
from sepsiscast.training.recipes import Recipe
from sepsiscast.utility import labels_and_weights, steady_threshold

_KNOTS = np.array([1.0, 3, 6, 12, 24, 36, 72])  # From the fourth day on, the clock adds nothing more.
_SMOOTHNESS = 30.0  # The penalty on a step between knots, in units of utility; it matters in small cohorts.
_LEAST_SLOPE = 0.05  # Keeps the risk rising with the score even where the score is useless.
_SCORE_BINS = 2000


def calibrate(model: Model, recipe: Recipe, cohort: Cohort, stays: np.ndarray, scores: np.ndarray) -> Model:
    """`scores` has shape (hours,), and only its rows in the chosen `stays` are read."""
    rows = stays[cohort.stay_of_row]
    scores, hours, labels = scores[rows], cohort.hours[rows], cohort.labels[rows]
    gamma = recipe.utility.gamma(cohort.after_onset[rows])
    cutoff = cutoff_of(cohort, stays)
    correction = cutoff.top(recipe.correction or 0.0)
    calibration = _stay_term(scores, hours, gamma, cutoff, correction)
    # The population that the corrected term describes has this many more hours with nothing wrong.
    counts = np.where(gamma > 0, 1, np.exp(correction.at(hours)))
    slope, intercept = _platt(scores + calibration.stay_term(hours), labels, counts)
    calibration = replace(calibration, slope=slope, intercept=intercept)
    threshold = steady_threshold(calibration.risk(scores, hours), gamma * counts)
    return replace(model, calibration=calibration).with_policy(threshold=threshold)


def rescale_risk(model: Model, cohort: Cohort, stays: np.ndarray, scores: np.ndarray) -> Model:
    """Refit the calibration alone, and move the threshold with it so that the same hours alarm."""
    rows, old = stays[cohort.stay_of_row], model.calibration
    slope, intercept = _platt(
        scores[rows] + old.stay_term(cohort.hours[rows]), cohort.labels[rows], np.ones(rows.sum())
    )
    at_threshold = (math.log(model.threshold / (1 - model.threshold)) - old.intercept) / old.slope
    threshold = Calibration(slope, intercept).risk(np.array([at_threshold]), np.array([0]))[0]
    calibration = replace(old, slope=slope, intercept=intercept)
    return replace(model, calibration=calibration).with_policy(threshold=threshold)


def _stay_term(
    scores: np.ndarray, hours: np.ndarray, gamma: np.ndarray, cutoff: Cutoff, correction: Cutoff
) -> Calibration:
    """What the hour of stay adds to the trees' log odds: a curve and the cut-off's step, less the correction."""
    smooth = _KNOTS[cutoff.hours[0] >= _KNOTS] if cutoff.log_shortfalls[-1] else _KNOTS  # Past it, the two are one.
    knots = np.union1d(smooth, cutoff.hours)

    def shapes(at: np.ndarray) -> np.ndarray:
        return np.column_stack([*(np.interp(at, smooth, unit) for unit in np.eye(len(smooth))), cutoff.at(at)])

    scores, hours, positive, weights = _pooled(scores, np.minimum(hours, int(knots[-1])), *labels_and_weights(gamma))
    steps = np.diff(np.eye(len(smooth) + 2)[1:-1], axis=0)
    slope, *sizes = _logistic(
        np.column_stack([scores, shapes(hours)]), positive, weights, _SMOOTHNESS * steps.T @ steps
    )
    terms = ((shapes(knots) * sizes).sum(axis=1) - correction.at(knots)) / max(slope, 0.5)
    return Calibration(hours=tuple(knots.tolist()), terms=tuple((terms - terms[0]).tolist()))


def _platt(scores: np.ndarray, labels: np.ndarray, counts: np.ndarray) -> tuple[float, float]:
    scores, _, positive, weights = _pooled(scores, np.zeros(len(scores), dtype=int), labels, counts)
    ones = np.ones((len(scores), 1))
    slope, intercept = _logistic(np.column_stack([scores, ones]), positive, weights, np.zeros((2, 2)))
    if slope < _LEAST_SLOPE:
        slope = _LEAST_SLOPE
        (intercept,) = _logistic(ones, positive, weights, np.zeros((1, 1)), slope * scores)
    return float(slope), float(intercept)


def _pooled(scores: np.ndarray, hours: np.ndarray, labels: np.ndarray, weights: np.ndarray) -> tuple[np.ndarray, ...]:
    """Merge hours with the same clock and almost the same score: their score, hour, positive share and weight."""
    width = max(np.ptp(scores), 1e-9) / (_SCORE_BINS - 1)
    cells = hours * _SCORE_BINS + np.rint((scores - scores.min()) / width).astype(int)
    totals = np.bincount(cells, weights)
    used = np.flatnonzero(totals)
    score, share = (np.bincount(cells, weights * amount)[used] / totals[used] for amount in (scores, labels))
    return score, used // _SCORE_BINS, share, totals[used]


def _logistic(
    design: np.ndarray, target: np.ndarray, weights: np.ndarray, penalty: np.ndarray, offset: np.ndarray | float = 0
) -> np.ndarray:
    """Weighted logistic regression by Newton's method. A slight ridge keeps separable data finite."""
    penalty = penalty + 0.1 * np.eye(len(penalty))
    coefficients = np.zeros(len(penalty))
    for _ in range(100):
        risks = (1 + np.tanh((design @ coefficients + offset) / 2)) / 2
        # einsum sums in one fixed order, where a BLAS product's last digits depend on its threads.
        gradient = np.einsum("ij,i->j", design, weights * (target - risks)) - penalty @ coefficients
        curvature = np.einsum("ij,ik->jk", design * (weights * risks * (1 - risks))[:, None], design) + penalty
        step = np.linalg.solve(curvature, gradient)
        coefficients += step / max(1, np.abs(step).max())
        if np.abs(step).max() < 1e-8:
            break
    return coefficients
