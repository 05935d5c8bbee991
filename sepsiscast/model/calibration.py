"""From the trees' score to a risk."""

import functools
import math
from dataclasses import dataclass

import numpy as np

from sepsiscast.compiled import compiled

LEAST_RISK = 1e-9
GREATEST_RISK = 0.999999  # The last value below 1 that survives printing with six digits.


@dataclass(frozen=True)
class Calibration:
    """risk = sigmoid(slope * (trees + stay-length term) + intercept).

    The term is linear between `hours` and constant beyond them. The defaults leave a score as it is.
    """

    slope: float = 1.0
    intercept: float = 0.0
    hours: tuple[float, ...] = (0.0,)
    terms: tuple[float, ...] = (0.0,)

    @functools.cached_property
    def _term_by_hour(self) -> np.ndarray:
        return self.stay_term(np.arange(int(self.hours[-1]) + 2))

    def stay_term(self, hours: np.ndarray) -> np.ndarray:
        return np.interp(hours, self.hours, self.terms)

    def risk(self, scores: np.ndarray, hours: np.ndarray) -> np.ndarray:
        """`hours` is ICULOS as integers."""
        risks = np.empty(len(scores))  # Numba is slow to hand back an array of its own, which one live hour notices.
        _fill(risks, scores, hours, self._term_by_hour, self.slope, self.intercept)
        return risks


@compiled
def _fill(
    risks: np.ndarray, scores: np.ndarray, hours: np.ndarray, terms: np.ndarray, slope: float, intercept: float
) -> None:
    for row in range(len(scores)):
        log_odds = slope * (scores[row] + terms[min(hours[row], len(terms) - 1)]) + intercept
        risks[row] = min(max(1 / (1 + math.exp(-log_odds)), LEAST_RISK), GREATEST_RISK)
