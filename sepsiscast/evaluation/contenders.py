"""`Contender`: one source of risks on a cohort, with its alarms and alerts, ready to be judged."""

import math
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from sepsiscast.evaluation.alerts import AlertCounts, alert_load, alerts_under, count_alerts
from sepsiscast.evaluation.budget import steps_around
from sepsiscast.evaluation.summary import Scored
from sepsiscast.model.policy import AlertPolicy
from sepsiscast.records.cohort import Cohort

_SEEN_SHARE = 0.01


@dataclass(frozen=True)
class Contender:
    name: str
    scored: Scored
    alerts: np.ndarray
    policy: AlertPolicy  # Its hold, snooze and rise give the alerts at any other threshold.
    threshold: float | None  # None where no one threshold explains the alarms.
    about: str = ""  # Where its risks and its threshold come from, in words.
    trained_on_stays: int | None = None  # How many of these stays it has seen; None where that is unknown.
    training_profile: dict[str, Any] | None = None
    load_in_all_hours: float | None = None  # With the hours that are not judged, where there are any.

    @property
    def cohort(self) -> Cohort:
        return self.scored.cohort

    @property
    def load(self) -> float:
        return alert_load(self.cohort, self.alerts)

    @property
    def is_flattered(self) -> bool:
        """Whether it was trained on so many of these stays that doing well on them shows nothing."""
        return (self.trained_on_stays or 0) > _SEEN_SHARE * len(self.cohort)

    def at(self, threshold: float) -> "Contender":
        """The same risks, with the alarms and alerts of another threshold."""
        policy = replace(self.policy, threshold=threshold)
        scored = replace(self.scored, alarms=policy.alarms(self.scored.risks))
        alerts = alerts_under(policy, self.cohort, scored.risks, scored.alarms)
        return replace(self, scored=scored, alerts=alerts, policy=policy, threshold=threshold, load_in_all_hours=None)

    def counts(self, window: float) -> AlertCounts:
        return count_alerts(self.cohort, self.alerts, window)

    def counts_at_load(self, load: float, window: float) -> AlertCounts:
        """A score in whole points cannot meet every load, so the two thresholds around it are blended."""
        if load == self.load:
            return self.counts(window)
        fewer, more = steps_around(self.cohort, self.scored.risks, self.policy, load)
        part = min((load - fewer.load) / (more.load - fewer.load), 1) if more.load > fewer.load else 1
        below, above = (np.array(self.at(step.threshold).counts(window), dtype=float) for step in (fewer, more))
        return AlertCounts(*(below + part * (above - below)))


def rule_beside(contender: Contender, name: str, rule: Scored) -> Contender:
    """A bedside score under a contender's snooze.

    It alerts at once, as on a ward: a hold would weaken it. Points have no ratio, so no rise breaks the snooze.
    """
    policy = replace(contender.policy, hold=1, rise=math.inf)
    return Contender(name, rule, alerts_under(policy, rule.cohort, rule.risks, rule.alarms), policy, None)


def implied_threshold(scored: Scored) -> float | None:
    """The one threshold that explains these alarms, if there is one."""
    quiet, alarmed = scored.risks[~scored.alarms], scored.risks[scored.alarms]
    return float(quiet.max()) if len(quiet) and len(alarmed) and quiet.max() < alarmed.min() else None


def alert_rule(policy: AlertPolicy) -> str:
    """How alarms become alerts, as a sentence."""
    words = "An alarm alerts " + ("at once" if policy.hold == 1 else f"once it has held for {policy.hold} hours")
    if policy.snooze > 1:
        words += f", and the next alert waits {policy.snooze} hours"
        words += f" unless the risk grows {policy.rise:g}-fold" if math.isfinite(policy.rise) else ""
    return f"{words}."
