"""What alerts mean on a ward: who is caught in time, and how often staff are called."""

import math
from typing import NamedTuple

import numpy as np

from sepsiscast.evaluation.alarms import HOURS_IN_100_DAYS, hundreds_of_days, lead_times, share
from sepsiscast.evaluation.intervals import Estimate, divide, rate_estimate, resampled_sums, share_estimate
from sepsiscast.model.policy import AlertPolicy
from sepsiscast.records.cohort import FIRST_ANTIBIOTIC, Cohort

WINDOW_HOURS = 12
_RATES = ("load", "alerts_per_case")  # Every other figure is a share of stays.


class AlertCounts(NamedTuple):
    """Each of shape (stays,). All but the first are 0 or 1, or a fraction where two rules are blended."""

    alerts: np.ndarray
    warned: np.ndarray  # Has an alert before onset or, with no onset, at any time.
    caught: np.ndarray  # Has an alert in the window before onset.
    earlier: np.ndarray  # Has an alert before that window.
    before_antibiotics: np.ndarray  # Has an alert between the window's start and the first antibiotic.
    alerted: np.ndarray

    def pick(self, stays: np.ndarray) -> "AlertCounts":
        return AlertCounts(*(amounts[stays] for amounts in self))


def alerts_under(
    policy: AlertPolicy, cohort: Cohort, risks: np.ndarray, alarms: np.ndarray | None = None
) -> np.ndarray:
    """Shape (hours,). `alarms` stands in for those of the policy's threshold."""
    return policy.alerts(risks, cohort.hours, cohort.starts, alarms)


def alert_load(cohort: Cohort, alerts: np.ndarray) -> float:
    """Alerts per 100 patient-days."""
    return int(np.count_nonzero(alerts)) / hundreds_of_days(cohort)


def is_timely(after_onset: np.ndarray, window: float) -> np.ndarray:
    """Whether an alert at each of these hours would catch its case."""
    return (after_onset >= -window) & (after_onset < 0)


def is_too_early(after_onset: np.ndarray, window: float) -> np.ndarray:
    return after_onset < -window


def sensitivity(cohort: Cohort, alerts: np.ndarray, window: float = WINDOW_HOURS) -> float:
    """The share of septic stays that are caught."""
    return share(count_alerts(cohort, alerts, window).caught.sum(), cohort.septic.sum())


def count_alerts(cohort: Cohort, alerts: np.ndarray, window: float = WINDOW_HOURS) -> AlertCounts:
    rows = np.flatnonzero(alerts)
    stays, after_onset = cohort.stay_of_row[rows], cohort.after_onset[rows]

    def any_of(chosen: np.ndarray) -> np.ndarray:
        return np.bincount(stays[chosen], minlength=len(cohort)) > 0

    counts = np.bincount(stays, minlength=len(cohort))
    return AlertCounts(
        alerts=counts,
        warned=any_of(~(after_onset >= 0)),
        caught=any_of(is_timely(after_onset, window)),
        earlier=any_of(is_too_early(after_onset, window)),
        before_antibiotics=any_of((after_onset >= -window) & (cohort.hours[rows] < _antibiotic_hours(cohort)[stays])),
        alerted=counts > 0,
    )


def _antibiotic_hours(cohort: Cohort) -> np.ndarray:
    return cohort.details.get(FIRST_ANTIBIOTIC, np.full(len(cohort), math.nan))


def alert_terms(cohort: Cohort, counts: AlertCounts) -> dict[str, tuple[np.ndarray, np.ndarray]]:
    """Each figure's numerator and denominator, for each stay."""
    alerts, warned, found, earlier, before_antibiotics, alerted = np.array(counts, dtype=float)
    septic, well = cohort.septic.astype(float), (~cohort.septic).astype(float)
    return {
        "load": (alerts, cohort.spans / HOURS_IN_100_DAYS),
        "sensitivity": (found, septic),
        "ppv": (found, warned),
        "npv": (well * (1 - warned), 1 - warned),
        "false_positive_rate": (well * warned, well),
        "alerts_per_case": (alerts, found),
        "any_earlier": (earlier, septic),
        "only_earlier": (septic * warned - found, septic),
        "only_later": (alerted - warned, septic),
        "never": (septic * (1 - alerted), septic),
        "before_antibiotics": (before_antibiotics, septic * ~np.isnan(_antibiotic_hours(cohort))),
    }


def alert_values(cohort: Cohort, counts: AlertCounts) -> dict[str, float]:
    return {name: share(part.sum(), whole.sum()) for name, (part, whole) in alert_terms(cohort, counts).items()}


def resampled_alert_figures(cohort: Cohort, counts: AlertCounts) -> dict[str, np.ndarray]:
    terms = alert_terms(cohort, counts)
    sums = resampled_sums(np.column_stack([side for pair in terms.values() for side in pair]), cohort.people).T
    return dict(zip(terms, divide(sums[::2], sums[1::2]), strict=True))


def alert_estimates(cohort: Cohort, counts: AlertCounts) -> dict[str, Estimate]:
    terms = alert_terms(cohort, counts)
    return {
        name: rate_estimate(figure) if name in _RATES else share_estimate(figure, terms[name][1], cohort.people)
        for name, figure in resampled_alert_figures(cohort, counts).items()
    }


def warning_hours(cohort: Cohort, alerts: np.ndarray, window: float) -> np.ndarray:
    """For each caught stay, the hours from its first alert in the window to its onset."""
    return lead_times(cohort, alerts & is_timely(cohort.after_onset, window))
