"""95% intervals that resample patients. A fixed seed gives every model the same resamples."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from sepsiscast.evaluation.metrics import areas, areas_from_counts
from sepsiscast.records.cohort import Cohort

RESAMPLES = 400
_RESAMPLES_TOGETHER = 100
_RISK_BINS = 128


class Estimate(NamedTuple):
    value: float
    low: float
    high: float

    def __str__(self) -> str:
        return "undefined" if np.isnan(self.value) else f"{self.value:.3f} ({self.low:.3f} to {self.high:.3f})"


def estimate(value: float, resampled: np.ndarray) -> Estimate:
    resampled = resampled[np.isfinite(resampled)]
    low, high = np.quantile(resampled, [0.025, 0.975]) if len(resampled) else (np.nan, np.nan)
    return Estimate(float(value), float(low), float(high))


def _draws(stays: int) -> Iterator[np.ndarray]:
    """Shape (resamples, stays): how many times each stay is drawn."""
    random = np.random.default_rng(0)
    for _ in range(RESAMPLES // _RESAMPLES_TOGETHER):
        draws = [np.bincount(random.integers(stays, size=stays), minlength=stays) for _ in range(_RESAMPLES_TOGETHER)]
        yield np.array(draws, dtype=np.float32)


def resampled_ratios(numerators: np.ndarray, denominators: np.ndarray) -> np.ndarray:
    """Both have shape (stays,)."""
    pairs = np.column_stack([numerators, denominators]).astype(np.float32)
    sums = np.concatenate([draws @ pairs for draws in _draws(len(pairs))])
    with np.errstate(invalid="ignore", divide="ignore"):
        return sums[:, 0] / sums[:, 1]


def ratio(numerators: np.ndarray, denominators: np.ndarray) -> Estimate:
    total = denominators.sum()
    return estimate(numerators.sum() / total if total else np.nan, resampled_ratios(numerators, denominators))


def area_estimates(cohort: Cohort, risks: np.ndarray) -> tuple[Estimate, Estimate]:
    """AUROC and AUPRC. The values are exact; their spread is taken on binned risks, which is far quicker."""
    labels = cohort.labels
    if labels.all() or not labels.any():
        return (Estimate(np.nan, np.nan, np.nan),) * 2
    edges = np.unique(np.quantile(risks[labels], np.linspace(0, 1, _RISK_BINS), method="lower"))
    bins = len(edges) + 1
    cells = (cohort.stay_of_row * 2 + ~labels) * bins + len(edges) - np.searchsorted(edges, risks, "right")
    counts = np.bincount(cells, minlength=len(cohort) * 2 * bins).reshape(len(cohort), -1).astype(np.float32)
    totals = np.vstack([counts.sum(axis=0), *(draws @ counts for draws in _draws(len(cohort)))])
    binned = areas_from_counts(*totals.reshape(-1, 2, bins).cumsum(axis=2, dtype=float).swapaxes(0, 1))
    auroc, auprc = (
        estimate(exact, np.clip(exact + rough[1:] - rough[0], 0, 1))
        for exact, rough in zip(areas(labels, risks), binned, strict=True)
    )
    return auroc, auprc
