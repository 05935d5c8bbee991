"""The challenge's utility, and what Theorem 1 of the paper derives from it."""

import math
from dataclasses import astuple, dataclass

import numpy as np

from sepsiscast.errors import SepsiscastError


@dataclass(frozen=True)
class Utility:
    """What an alarm or a silence is worth in one hour. Times are hours after onset.

    Methods take `after_onset`, shape (hours,): the hour minus the onset, NaN for a never-septic patient.

    >>> Utility().gamma(np.array([np.nan, -6.0, 3.0])).tolist()
    [-0.05, 1.0, 2.0]
    """

    early: float = -12.0
    optimal: float = -6.0
    late: float = 3.0
    reward: float = 1.0
    miss: float = -2.0
    false_alarm: float = -0.05
    quiet: float = 0.0

    def __post_init__(self) -> None:
        if not all(map(math.isfinite, astuple(self))):
            raise SepsiscastError("The utility's times and rewards must be finite numbers.")
        vars(self).update({name: float(number) for name, number in vars(self).items()})  # As a model file holds them.
        if not self.early < self.optimal < self.late:
            raise SepsiscastError("The utility's times must rise: early < optimal < late.")
        if self.reward <= 0 or self.miss > 0 or self.false_alarm >= min(self.quiet, 0):
            raise SepsiscastError("The utility needs reward > 0, miss <= 0, and false_alarm below both 0 and quiet.")

    def of_alarm(self, after_onset: np.ndarray) -> np.ndarray:
        rising = self.reward * (after_onset - self.early) / (self.optimal - self.early)
        falling = self.reward * np.maximum(self.late - after_onset, 0) / (self.late - self.optimal)
        septic = np.where(after_onset <= self.optimal, np.maximum(rising, self.false_alarm), falling)
        return np.where(np.isnan(after_onset), self.false_alarm, septic)

    def of_silence(self, after_onset: np.ndarray) -> np.ndarray:
        overdue = np.maximum(after_onset - self.optimal, 0) / (self.late - self.optimal)
        septic = np.where(after_onset <= self.late, self.miss * overdue, 0.0)
        return np.where(np.isnan(after_onset), self.quiet, septic)

    def gamma(self, after_onset: np.ndarray) -> np.ndarray:
        """What an alarm gains over silence."""
        gamma, septic = np.full(after_onset.shape, self.false_alarm - self.quiet), ~np.isnan(after_onset)
        gamma[septic] = self.of_alarm(after_onset[septic]) - self.of_silence(after_onset[septic])  # Few hours are.
        return gamma


def labels_and_weights(gamma: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Theorem 1: the alarms of greatest utility are those of least weighted 0-1 loss on these."""
    return gamma > 0, np.abs(gamma)


def attainable_gain(gamma: np.ndarray) -> np.ndarray:
    """What the best alarms win in each hour."""
    return np.maximum(gamma, 0)


def normalised_utility(gamma: np.ndarray, alarms: np.ndarray) -> float:
    """The share of the attainable gain that the alarms win: 0 for never alarming, 1 for the best alarms."""
    if not (attainable := attainable_gain(gamma).sum()):
        raise SepsiscastError("No hour of this cohort earns a reward under this utility.")
    return float(gamma[alarms].sum() / attainable)
