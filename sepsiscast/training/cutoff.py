"""Finding, from lengths of stay alone, the hour at which a site's non-septic records start to be cut off.

After that hour a long stay looks septic only because the others are gone. A cut-off shows as a stretch in which
non-septic records end far faster than patients leave any ICU.
"""

import math

import numpy as np

from sepsiscast.records.cohort import Cohort
from sepsiscast.training.sites import site_groups

_FASTEST_NATURAL = math.log(3) / 24  # The rate at which two in three would leave each day.
_LEAST_SHORTFALL = math.log(4)  # A cut-off leaves under a quarter of what even that rate would.
_STRAGGLERS = 3  # Added to those who remain, so that the last few records to end are no cut-off.


def last_undistorted_hour(last_hours: np.ndarray) -> float:
    """`last_hours`, shape (stays,), is the ICULOS of each non-septic stay's last row. Infinite with no cut-off."""
    remaining = len(last_hours) - np.cumsum(np.bincount(last_hours + 1, minlength=1)) + _STRAGGLERS  # In each hour.
    surplus = np.log(remaining) + _FASTEST_NATURAL * np.arange(len(remaining))
    shortfall = np.maximum.accumulate(surplus) - surplus
    end = int(shortfall.argmax())
    return float(surplus[: end + 1].argmax()) if shortfall[end] > _LEAST_SHORTFALL else math.inf


def undistorted_rows(cohort: Cohort, stays: np.ndarray) -> np.ndarray:
    """Shape (hours,): the rows of these stays that come before their site's cut-off."""
    limits = np.zeros(len(cohort))
    groups = site_groups(cohort, stays)
    for group in np.unique(groups):
        here = stays & (groups == group)
        limits[here] = last_undistorted_hour(cohort.last_hours[here & ~cohort.septic])
    return stays[cohort.stay_of_row] & (cohort.hours <= limits[cohort.stay_of_row])
