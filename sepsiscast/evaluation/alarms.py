"""What alarms mean on a ward: who is caught, how early, and how often staff are called."""

import math
from typing import NamedTuple

import numpy as np

from sepsiscast.evaluation.summary import Scored
from sepsiscast.records.cohort import Cohort
from sepsiscast.utility import normalised_utility

WINDOW_HOURS = 12
_HOUR_BANDS = (0, 12, 24, 36, 48, 60, 72, 96, 120, 168, 240, 336)
_FEWEST_STAYS_IN_A_BAND = 10


class Burden(NamedTuple):
    alarmed_patients: float
    alarmed_hours: float
    episodes_per_100_days: float


class Detection(NamedTuple):
    caught: int  # Septic patients with any alarm.
    sensitivity: float
    caught_in_window: float  # The share with an alarm in the 12 hours before onset.
    lead_hours: tuple[float, ...]  # Quartiles of onset minus the first alarm, among the caught.
    false_positive_rate: float  # Non-septic patients with any alarm.
    evaluated_per_case: float
    false_episodes_per_100_days: float  # Episodes in non-septic patients, over everyone's days.
    utility: float


def share(part: float | np.integer, whole: float) -> float:
    return float(part / whole) if whole else math.nan


def previous(cohort: Cohort, values: np.ndarray) -> np.ndarray:
    """Each row's value one row earlier, and 0 at a stay's start."""
    return np.roll(values, 1) * ~cohort.starts


def hundreds_of_days(cohort: Cohort) -> float:
    return float(cohort.spans.sum() / 2400)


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


def detection(scored: Scored) -> Detection:
    cohort, septic = scored.cohort, scored.cohort.septic
    alarmed, leads = cohort.per_stay(scored.alarms) > 0, lead_times(cohort, scored.alarms)
    in_window = scored.alarms & (cohort.after_onset >= -WINDOW_HOURS) & (cohort.after_onset < 0)
    return Detection(
        caught=len(leads),
        sensitivity=share(len(leads), septic.sum()),
        caught_in_window=share(np.count_nonzero(cohort.per_stay(in_window)), septic.sum()),
        lead_hours=tuple(np.quantile(leads, [0.25, 0.5, 0.75]).tolist()) if len(leads) else (math.nan,) * 3,
        false_positive_rate=share(alarmed[~septic].sum(), (~septic).sum()),
        evaluated_per_case=share(alarmed.sum(), len(leads)),
        false_episodes_per_100_days=cohort.per_stay(episode_starts(scored))[~septic].sum() / hundreds_of_days(cohort),
        utility=normalised_utility(scored.gamma, scored.alarms) if (scored.gamma > 0).any() else math.nan,
    )


def false_alarms_by_hour(scored: Scored) -> list[dict[str, float]]:
    """The share of hours that alarm in each band of ICULOS, in patients not known to be septic."""
    cohort = scored.cohort
    bands = np.where(cohort.septic[cohort.stay_of_row], -1, np.searchsorted(_HOUR_BANDS[1:], cohort.hours))
    table = []
    for band, after in enumerate(_HOUR_BANDS):
        stays = int(np.count_nonzero(cohort.per_stay(bands == band)))
        if stays >= _FEWEST_STAYS_IN_A_BAND:
            until = (*_HOUR_BANDS, math.inf)[band + 1]
            table.append({"after": after, "until": until, "stays": stays, "share": scored.alarms[bands == band].mean()})
    return table
