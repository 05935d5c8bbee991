"""What the hour and the site say on their own. Trees that start from it gain nothing by guessing either."""

import numpy as np

from sepsiscast.records.cohort import Cohort
from sepsiscast.training.sites import site_groups

_BANDS = np.array([2, 3, 4, 6, 9, 12, 18, 24, 30, 36, 42, 48, 52, 56, 60, 72, 96, 168])  # Each one's last hour.
_PRIOR_WEIGHT = 20.0  # About two septic patients' worth. A thin cell leans on its band, and a thin band on the whole.


def log_odds_by_site_and_hour(
    cohort: Cohort, stays: np.ndarray, rows: np.ndarray, labels: np.ndarray, weights: np.ndarray
) -> np.ndarray:
    """For the rows of `stays` with these indices, labels and weights: the log odds of their site and band."""
    bands = np.searchsorted(_BANDS, cohort.hours[rows])
    cells = site_groups(cohort, stays)[cohort.stay_of_row[rows]] * (len(_BANDS) + 1) + bands
    share = np.full(len(rows), np.average(labels, weights=weights))
    for groups in (bands, cells):
        positive, total = (np.bincount(groups, amounts)[groups] for amounts in (weights * labels, weights))
        share = (positive + _PRIOR_WEIGHT * share) / (total + _PRIOR_WEIGHT)
    return np.log(share / (1 - share))
