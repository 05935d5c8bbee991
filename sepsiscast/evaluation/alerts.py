"""What alerts mean on a ward: who is caught in time, and how often staff are called."""

import numpy as np

from sepsiscast.evaluation.alarms import hundreds_of_days, share
from sepsiscast.model.policy import AlertPolicy
from sepsiscast.records.cohort import Cohort

WINDOW_HOURS = 12


def alerts_under(
    policy: AlertPolicy, cohort: Cohort, risks: np.ndarray, alarms: np.ndarray | None = None
) -> np.ndarray:
    """Shape (hours,). `alarms` stands in for those of the policy's threshold."""
    return policy.alerts(risks, cohort.hours, cohort.starts, alarms)


def alert_load(cohort: Cohort, alerts: np.ndarray) -> float:
    """Alerts per 100 patient-days."""
    return int(np.count_nonzero(alerts)) / hundreds_of_days(cohort)


def alerts_between(cohort: Cohort, alerts: np.ndarray, start: float, end: float) -> np.ndarray:
    """Shape (stays,): the alerts from `start` hours after onset until before `end`. A stay with no onset has none."""
    rows = np.flatnonzero(alerts)
    rows = rows[(cohort.after_onset[rows] >= start) & (cohort.after_onset[rows] < end)]
    return np.bincount(cohort.stay_of_row[rows], minlength=len(cohort))


def caught(cohort: Cohort, alerts: np.ndarray, window: float = WINDOW_HOURS) -> np.ndarray:
    """Shape (stays,): whether a stay has an alert in the `window` hours before its onset."""
    return alerts_between(cohort, alerts, -window, 0) > 0


def sensitivity(cohort: Cohort, alerts: np.ndarray, window: float = WINDOW_HOURS) -> float:
    """The share of septic stays that are caught."""
    return share(caught(cohort, alerts, window).sum(), cohort.septic.sum())
