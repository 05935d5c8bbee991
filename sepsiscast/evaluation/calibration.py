"""Whether risks can be taken at their word. The outcome is the hour's label."""

import itertools
from typing import Any

import numpy as np

from sepsiscast.evaluation.intervals import Estimate, estimate, resampled_sums
from sepsiscast.evaluation.logistic import fit_logistic, sigmoid
from sepsiscast.evaluation.summary import Scored

_QUANTILES = (0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9, 0.95, 0.98)
_SUREST = 1e-9  # A risk of exactly 0 or 1 has no log odds.
_RIDGE = 1e-6


def calibration(scored: Scored) -> dict[str, Any]:
    """Mean risk against the share of hours labelled 1, in bins that narrow towards the highest risks."""
    risks, labels = scored.risks, scored.cohort.labels
    bins = np.searchsorted(np.quantile(risks, _QUANTILES), risks)
    hours = np.bincount(bins)
    predicted, observed = (np.bincount(bins, amounts)[hours > 0] / hours[hours > 0] for amounts in (risks, labels))
    slope, intercept = slope_and_intercept(scored)
    return {
        "predicted": predicted,
        "observed": observed,
        "hours": hours[hours > 0],
        "mean_risk": risks.mean(),
        "prevalence": labels.mean(),
        "brier": ((risks - labels) ** 2).mean(),
        "slope": slope,
        "intercept": intercept,
    }


def slope_and_intercept(scored: Scored) -> tuple[Estimate, Estimate]:
    """The slope of the labels on the risks' log odds, and the intercept with that slope held at 1."""
    risks = np.clip(scored.risks, _SUREST, 1 - _SUREST)
    log_odds, ones = np.log(risks / (1 - risks)), np.ones(len(risks))
    intercept = estimate(_resampled_fit(scored, [ones], log_odds)[:, 0])
    positive, negative = log_odds[scored.cohort.labels], log_odds[~scored.cohort.labels]
    if positive.min() >= negative.max() or negative.min() >= positive.max():  # No finite slope fits best.
        return Estimate(np.nan, np.nan, np.nan), intercept
    return estimate(1 + _resampled_fit(scored, [log_odds - log_odds.mean(), ones], log_odds)[:, 0]), intercept


def _resampled_fit(scored: Scored, columns: list[np.ndarray], offset: np.ndarray) -> np.ndarray:
    """Shape (1 + resamples, columns). A resample's fit is one Newton step from the cohort's."""
    cohort, design, size = scored.cohort, np.array(columns).T, len(columns)
    coefficients = fit_logistic(design, cohort.labels, 1.0, np.zeros((size, size)), offset, _RIDGE)
    fitted = sigmoid(design @ coefficients + offset)
    gradients = [cohort.per_stay(column * (cohort.labels - fitted)) for column in columns]
    curvatures = [cohort.per_stay(a * b * fitted * (1 - fitted)) for a, b in itertools.product(columns, repeat=2)]
    sums = resampled_sums(np.column_stack(gradients + curvatures), cohort.people)
    curvature = sums[:, size:].reshape(-1, size, size)
    return coefficients + (np.linalg.pinv(curvature) @ (sums[:, :size] - sums[0, :size])[..., None])[..., 0]
