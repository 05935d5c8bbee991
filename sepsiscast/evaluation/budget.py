"""The threshold that spends a ward's budget of alerts, or of alarm episodes. It needs no labels."""

import bisect
import functools
import math
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from sepsiscast.errors import SepsiscastError
from sepsiscast.evaluation.alarms import hundreds_of_days, previous
from sepsiscast.evaluation.alerts import alert_load, alerts_under
from sepsiscast.model.policy import AlertPolicy
from sepsiscast.records.cohort import Cohort
from sepsiscast.thresholds import just_below, sweep


class Step(NamedTuple):
    threshold: float  # Hours with a score above it alarm.
    load: float


def steps_around(cohort: Cohort, scores: np.ndarray, policy: AlertPolicy, load: float) -> tuple[Step, Step]:
    """The neighbouring thresholds whose loads lie below and above this one, under the policy's hold and snooze."""
    levels = np.unique(scores)[::-1]

    @functools.cache
    def step(passing: int) -> Step:
        threshold = just_below(levels, passing - 1) if passing else float(levels[0])
        return Step(threshold, alert_load(cohort, alerts_under(replace(policy, threshold=threshold), cohort, scores)))

    passing = bisect.bisect_left(range(len(levels)), load, lo=1, key=lambda count: step(count).load)
    return step(passing - 1), step(passing)


def threshold_near_load(cohort: Cohort, risks: np.ndarray, policy: AlertPolicy, load: float) -> float:
    """Coarse scores can leave silence nearest, which is chosen only for a load of 0."""
    fewer, more = steps_around(cohort, risks, policy, load)
    is_fewer_nearer = load - fewer.load <= more.load - load and (fewer.load > 0 or load == 0)
    return (fewer if is_fewer_nearer else more).threshold


def threshold_for_budget(cohort: Cohort, risks: np.ndarray, policy: AlertPolicy, alerts_per_100_days: float) -> float:
    """The threshold whose load is nearest to the budget. One that these records cannot meet is refused."""
    most = alert_load(cohort, alerts_under(policy, cohort, risks, np.ones(len(risks), dtype=bool)))
    _check_budget(cohort, alerts_per_100_days, most, "alerts")
    return threshold_near_load(cohort, risks, policy, alerts_per_100_days)


def threshold_for_episodes(cohort: Cohort, risks: np.ndarray, episodes_per_100_days: float) -> float:
    """The highest threshold that spends the budget. Far lower ones would too, by never letting an alarm end."""
    # An hour starts an episode for thresholds below its own risk, but not below the last hour's too.
    joins = np.minimum(risks, previous(cohort, risks))
    levels, episodes = sweep(np.concatenate([risks, joins]), np.repeat([1, -1], len(risks)))
    _check_budget(cohort, episodes_per_100_days, episodes.max() / hundreds_of_days(cohort), "alarm episodes")
    return just_below(levels, int(np.argmax(episodes >= round(episodes_per_100_days * hundreds_of_days(cohort)))))


def _check_budget(cohort: Cohort, budget: float, most: float, what: str) -> None:
    if not 0 < budget < math.inf:
        raise SepsiscastError(f"The budget of {what} must be a number above 0.")
    if budget * hundreds_of_days(cohort) < 1:
        raise SepsiscastError(f"At that budget of {what}, these records would hold less than one. Give more stays.")
    if budget > most:
        raise SepsiscastError(f"No threshold gives that many {what} here; the most is {most:.1f} per 100 days.")
