"""Hourly alarms: how many there are, and when they come."""

import math
from typing import NamedTuple

import numpy as np

from sepsiscast.evaluation.privacy import are_enough
from sepsiscast.evaluation.summary import Scored
from sepsiscast.records.cohort import Cohort

HOURS_IN_100_DAYS = 2400
_HOUR_BANDS = (0, 12, 24, 36, 48, 60, 72, 96, 120, 168, 240, 336)


class Burden(NamedTuple):
    alarmed_patients: float
    alarmed_hours: float
    episodes_per_100_days: float


def share(part: float | np.integer, whole: float) -> float:
    return float(part / whole) if whole else math.nan


def previous(cohort: Cohort, values: np.ndarray) -> np.ndarray:
    """Each row's value one row earlier, and 0 at a stay's start."""
    return np.roll(values, 1) * ~cohort.starts


def hundreds_of_days(cohort: Cohort) -> float:
    return float(cohort.spans.sum() / HOURS_IN_100_DAYS)


def episode_starts(scored: Scored) -> np.ndarray:
    """An episode is an unbroken run of alarmed rows."""
    return scored.alarms & ~previous(scored.cohort, scored.alarms)


def episode_rate(scored: Scored) -> float:
    return int(episode_starts(scored).sum()) / hundreds_of_days(scored.cohort)


def burden(scored: Scored) -> Burden:
    alarmed = scored.cohort.per_stay(scored.alarms) > 0
    return Burden(float(alarmed.mean()), float(scored.alarms.mean()), episode_rate(scored))


def lead_times(cohort: Cohort, alarms: np.ndarray) -> np.ndarray:
    """Onset minus the first alarm, for each septic stay that has one."""
    leads = np.fmax.reduceat(np.where(alarms, -cohort.after_onset, np.nan), cohort.offsets[:-1])
    return leads[~np.isnan(leads)]


def false_alarms_by_hour(scored: Scored) -> list[dict[str, float]]:
    """The share of hours that alarm in each band of ICULOS, in patients not known to be septic."""
    cohort = scored.cohort
    bands = np.where(cohort.septic[cohort.stay_of_row], -1, np.searchsorted(_HOUR_BANDS[1:], cohort.hours))
    table = []
    for band, after in enumerate(_HOUR_BANDS):
        if are_enough(cohort, in_band := cohort.per_stay(bands == band) > 0):
            stays, until = int(in_band.sum()), (*_HOUR_BANDS, math.inf)[band + 1]
            table.append({"after": after, "until": until, "stays": stays, "share": scored.alarms[bands == band].mean()})
    return table
