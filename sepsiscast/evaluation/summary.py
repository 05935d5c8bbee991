"""The headline figures of one set of predictions."""

import functools
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from sepsiscast.evaluation.intervals import Estimate, area_estimates, ratio, utility_terms
from sepsiscast.records.cohort import Cohort
from sepsiscast.utility import Utility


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

    def where(self, rows: np.ndarray) -> "Scored":
        return Scored(self.cohort.where(rows), self.risks[rows], self.alarms[rows], self.utility)

    def pick(self, stays: np.ndarray) -> "Scored":
        return self.where(stays[self.cohort.stay_of_row])

    def summary(self) -> Summary:
        return Summary(
            len(self.cohort),
            int(self.cohort.septic.sum()),
            ratio(*utility_terms(self.cohort, self.gamma, self.alarms)),
            *area_estimates(self.cohort, self.risks),
        )


def utility_gain(before: Scored, alarms: np.ndarray) -> Estimate:
    """The paired difference in utility when these alarms replace those of `before`."""
    return ratio(*utility_terms(before.cohort, before.gamma, alarms.astype(int) - before.alarms))
