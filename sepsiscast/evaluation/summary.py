"""The headline figures of one set of predictions."""

import functools
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from sepsiscast.evaluation.intervals import Estimate, estimate, ratio, resampled_areas
from sepsiscast.records.cohort import Cohort
from sepsiscast.utility import Utility, attainable_gain


class Summary(NamedTuple):
    stays: int
    septic: int
    utility: Estimate
    auroc: Estimate
    auprc: Estimate


@dataclass(frozen=True)
class Scored:
    """A cohort with a risk and an alarm for each of its hours."""

    cohort: Cohort
    risks: np.ndarray
    alarms: np.ndarray
    utility: Utility

    @functools.cached_property
    def gamma(self) -> np.ndarray:
        return self.utility.gamma(self.cohort.after_onset)

    def utility_terms(self, over: "Scored | None" = None) -> tuple[np.ndarray, np.ndarray]:
        """Each stay's gain over silence, or over other alarms, and its attainable gain."""
        alarms = self.alarms.astype(int) - over.alarms if over else self.alarms
        return self.cohort.per_stay(self.gamma * alarms), self.cohort.per_stay(attainable_gain(self.gamma))

    def utility_estimate(self) -> Estimate:
        return ratio(*self.utility_terms(), self.cohort.people)

    @functools.cached_property
    def areas(self) -> tuple[np.ndarray, np.ndarray]:
        """AUROC and AUPRC, resampled."""
        return resampled_areas(self.cohort, self.risks)

    @functools.cached_property
    def has_outcomes(self) -> bool:
        """Whether there are stays of both kinds, without which most figures are undefined."""
        return bool(self.cohort.labels.any() and not self.cohort.septic.all() and (self.gamma > 0).any())

    def where(self, rows: np.ndarray) -> "Scored":
        return Scored(self.cohort.where(rows), self.risks[rows], self.alarms[rows], self.utility)

    def pick(self, stays: np.ndarray) -> "Scored":
        return self.where(stays[self.cohort.stay_of_row])

    def summary(self) -> Summary:
        auroc, auprc = map(estimate, self.areas)
        return Summary(len(self.cohort), int(self.cohort.septic.sum()), self.utility_estimate(), auroc, auprc)


def utility_gain(before: Scored, after: Scored) -> Estimate:
    """The paired difference in utility."""
    return ratio(*after.utility_terms(over=before), after.cohort.people)


def auroc_gain(before: Scored, after: Scored) -> Estimate:
    """The paired difference in hourly AUROC."""
    return estimate(after.areas[0] - before.areas[0])
