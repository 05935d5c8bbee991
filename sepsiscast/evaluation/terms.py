"""The terms on which models, someone's predictions and a pilot's log become contenders."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from sepsiscast.errors import SepsiscastError, Setting
from sepsiscast.evaluation.alerts import alerts_under
from sepsiscast.evaluation.budget import threshold_for_budget, threshold_near_load
from sepsiscast.evaluation.contenders import Contender, implied_threshold
from sepsiscast.evaluation.summary import Scored
from sepsiscast.model.model import Model
from sepsiscast.model.policy import AlertPolicy
from sepsiscast.records.cohort import Cohort
from sepsiscast.scoring.batch import score_cohort
from sepsiscast.utility import Utility
from sepsiscast.workers import Workers

USUAL_LOAD = 20  # Alerts per 100 patient-days, for probabilities that have no threshold and no rival to match.
_LONGEST_WINDOW = 24 * 30


@dataclass(frozen=True)
class Terms:
    """They hold for every contender. None leaves each one its own."""

    window: int
    threshold: float | None
    snooze: int | None
    alerts_per_100_days: float | None
    utility: Utility = field(default_factory=Utility)

    def __post_init__(self) -> None:
        if self.window not in range(1, _LONGEST_WINDOW + 1):
            raise SepsiscastError(Setting("window"), f" must be a whole number of hours from 1 to {_LONGEST_WINDOW}.")
        if self.threshold is not None and self.alerts_per_100_days is not None:
            raise SepsiscastError("Give ", Setting("threshold"), " or ", Setting("alerts_per_100_days"), ", not both.")
        self._policy_from(AlertPolicy())  # Refuses a bad threshold or snooze before the work.

    @property
    def change_alerts(self) -> bool:
        return (self.threshold, self.snooze, self.alerts_per_100_days) != (None, None, None)

    def _policy_from(self, policy: AlertPolicy) -> AlertPolicy:
        changes: dict[str, Any] = {"threshold": self.threshold, "snooze": self.snooze}
        return replace(policy, **{name: value for name, value in changes.items() if value is not None})

    def of_model(self, name: str, model: Model, cohort: Cohort, workers: Workers) -> Contender:
        model = model.with_policy(threshold=self.threshold, snooze=self.snooze)
        scored = Scored(cohort, *score_cohort(model, cohort, workers), self.utility)
        contender = Contender(
            name,
            scored,
            alerts_under(model.policy, cohort, scored.risks),
            model.policy,
            model.threshold,
            about=f"model {model.digest}, with a threshold of {model.threshold:.3g}.",
            trained_on_stays=int(np.isin(cohort.digests, model.trained_on).sum()),
            training_profile=model.provenance.get("profile"),
        )
        return self._at_budget(contender, f"model {model.digest}")

    def of_predictions(self, name: str, answers: Sequence[Any], cohort: Cohort, rival: Contender | None) -> Contender:
        """`answers` holds risks, alarms and alerts. Those that are None are made as the rival makes its own."""
        risks, alarms, alerts = answers
        policy = self._policy_from(rival.policy if rival else AlertPolicy())
        if self.threshold is None and alarms is not None:
            scored, about = Scored(cohort, risks, alarms, self.utility), "alarms and alerts"
            if alerts is None or self.snooze is not None:
                alerts, about = alerts_under(policy, cohort, risks, alarms), "alarms"
            about = f"predictions, with their own {about}."
            return self._at_budget(Contender(name, scored, alerts, policy, implied_threshold(scored), about))
        threshold, why = self.threshold, ""
        if threshold is None:
            load = rival.load if rival else USUAL_LOAD
            threshold = threshold_near_load(cohort, risks, policy, load)
            why = ", set to come nearest to " + (
                f"the load of {rival.name}" if rival else f"{load} alerts per 100 days"
            )
        scored = Scored(cohort, risks, risks > threshold, self.utility)
        alerts = alerts_under(policy, cohort, risks, scored.alarms)
        about = f"predictions, with a threshold of {threshold:.3g}{why}."
        return self._at_budget(Contender(name, scored, alerts, policy, threshold, about))

    def of_pilot(
        self, answers: Sequence[Any], cohort: Cohort, issuers: list[tuple[str, str, AlertPolicy]]
    ) -> Contender:
        """Nothing that was issued is changed. An hour with no risk ranks with the lowest."""
        risks, alarms, alerts = answers
        about = (
            "risks and alerts as issued by " + ", then ".join(f"{name} ({digest})" for name, digest, _ in issuers) + "."
        )
        if (is_missing := np.isnan(risks)).any():
            about += f" {is_missing.mean():.1%} of hours got no risk in time, and count as silent."
            risks = np.where(is_missing, risks[~is_missing].min(initial=1), risks)
        policy = issuers[-1][2]
        threshold = policy.threshold if len(issuers) == 1 else None
        return Contender("pilot", Scored(cohort, risks, alarms, self.utility), alerts, policy, threshold, about)

    def _at_budget(self, contender: Contender, source: str = "predictions") -> Contender:
        if (budget := self.alerts_per_100_days) is None:
            return contender
        threshold = threshold_for_budget(contender.cohort, contender.scored.risks, contender.policy, budget)
        about = f"{source}, with a threshold of {threshold:.3g}, set to come nearest to {budget:g} alerts per 100 days."
        return replace(contender.at(threshold), about=about)
