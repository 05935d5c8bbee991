"""95% intervals that resample people. A fixed seed gives every figure of a cohort the same resamples.

A *resampled* figure is an array whose first axis holds its value in the cohort, and then its value in each
resample. Arithmetic on such arrays gives ratios and paired differences, and `estimate` reads off the interval.
"""

import functools
import math
from typing import NamedTuple

import numpy as np

from sepsiscast.evaluation.metrics import areas, areas_from_counts
from sepsiscast.evaluation.plain_tables import format_number
from sepsiscast.evaluation.privacy import FEWEST_PEOPLE
from sepsiscast.records.cohort import Cohort

RESAMPLES = 400
_RESAMPLES_TOGETHER = 50
_RISK_BINS = 128
_Z = 1.959964  # The middle 95% of a normal distribution lies within this many deviations.


class Estimate(NamedTuple):
    value: float
    low: float
    high: float

    def __format__(self, form: str) -> str:
        """
        >>> f"{Estimate(0.25, -0.001, 0.5):.0%}"
        '25% (0% to 50%)'
        """
        value, low, high = (format_number(number, form or ".3f") for number in self)
        if np.isnan(self.value):
            return "undefined"
        return f"{value} ({low} or more)" if self.high == np.inf else f"{value} ({low} to {high})"

    def __str__(self) -> str:
        return format(self)


def estimate(resampled: np.ndarray) -> Estimate:
    """Resamples in which the figure is undefined are passed over."""
    spread = resampled[1:][np.isfinite(resampled[1:])]
    low, high = np.quantile(spread, [0.025, 0.975]) if len(spread) else (np.nan, np.nan)
    return Estimate(float(resampled[0]), float(low), float(high))


def is_mostly_defined(resampled: np.ndarray) -> bool:
    """Whether too few resamples are undefined to move an end of the interval."""
    return bool(np.isfinite(resampled).mean() >= 0.975)


def rate_estimate(resampled: np.ndarray) -> Estimate:
    """A count for each of something. Where that something is often not drawn at all, the rate has no upper limit."""
    rate = estimate(resampled)
    return rate if is_mostly_defined(resampled) else rate._replace(high=np.inf)


def share_estimate(resampled: np.ndarray, whole: np.ndarray, people: np.ndarray) -> Estimate:
    """A share of the stays that `whole` counts. Resampling is too sure of a handful, which get Wilson's interval."""
    value, count = float(resampled[0]), min(len(np.unique(people[whole > 0])), float(whole.sum()))
    if not min(value, 1 - value) * count < FEWEST_PEOPLE:
        return estimate(resampled)
    middle, scale = value * count + _Z**2 / 2, count + _Z**2
    reach = _Z * math.sqrt(max(value * (1 - value), 0) * count + _Z**2 / 4)
    return Estimate(value, max((middle - reach) / scale, 0), min((middle + reach) / scale, 1))


def divide(numerators: np.ndarray, denominators: np.ndarray) -> np.ndarray:
    """NaN where there is nothing to divide by."""
    return numerators / np.where(denominators == 0, np.nan, denominators)


@functools.lru_cache(maxsize=2)
def _draws(people: int) -> np.ndarray:
    """Shape (resamples, people): how many times each person is drawn."""
    random, draws = np.random.default_rng(0), np.empty((RESAMPLES, people), np.uint8)
    for draw in draws:
        draw[:] = np.bincount(random.integers(people, size=people), minlength=people)
    return draws


def resampled_sums(amounts: np.ndarray, people: np.ndarray | None = None) -> np.ndarray:
    """From shape (stays, figures) to (1 + resamples, figures). All of a person's stays are drawn together."""
    people = np.arange(len(amounts)) if people is None else np.unique(people, return_inverse=True)[1]
    draws, counted = _draws(int(people.max(initial=0)) + 1), amounts.any(axis=1)
    amounts, people = amounts[counted], people[counted]
    rough = amounts.astype(np.float32)
    blocks = np.split(draws, RESAMPLES // _RESAMPLES_TOGETHER)
    sums = [block.take(people, axis=1).astype(np.float32) @ rough for block in blocks]
    return np.vstack([amounts.sum(axis=0, dtype=float), *sums])


def resampled_ratios(numerators: np.ndarray, denominators: np.ndarray, people: np.ndarray | None = None) -> np.ndarray:
    """All three have shape (stays,)."""
    return divide(*resampled_sums(np.column_stack([numerators, denominators]), people).T)


def ratio(numerators: np.ndarray, denominators: np.ndarray, people: np.ndarray | None = None) -> Estimate:
    return estimate(resampled_ratios(numerators, denominators, people))


def resampled_areas(cohort: Cohort, risks: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """AUROC and AUPRC. The values are exact; their spread is taken on binned risks, which is far quicker."""
    labels = cohort.labels
    if labels.all() or not labels.any():
        return (np.full(1 + RESAMPLES, np.nan),) * 2
    edges = np.unique(np.quantile(risks[labels], np.linspace(0, 1, _RISK_BINS), method="lower"))
    edges = np.union1d(edges, np.nextafter(edges, np.inf)) if len(edges) < _RISK_BINS // 2 else edges  # Keep ties.
    bins = len(edges) + 1
    cells = cohort.stay_of_row * bins + len(edges) - np.searchsorted(edges, risks, "right")
    counts = (np.bincount(cells[rows], minlength=len(cohort) * bins).reshape(-1, bins) for rows in (labels, ~labels))
    binned = areas_from_counts(*(resampled_sums(each, cohort.people).cumsum(axis=1) for each in counts))
    auroc, auprc = (
        np.clip(rough - rough[0] + exact, 0, 1) for exact, rough in zip(areas(labels, risks), binned, strict=True)
    )
    return auroc, auprc
