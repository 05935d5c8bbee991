"""The terms on which models, someone's predictions and a pilot's log become contenders."""

from dataclasses import dataclass, field, replace

import numpy as np

from sepsiscast.errors import SepsiscastError, Setting
from sepsiscast.evaluation.alerts import alert_load, alerts_under
from sepsiscast.evaluation.budget import threshold_for_budget, threshold_near_load
from sepsiscast.evaluation.contenders import Contender, alert_rule, implied_threshold
from sepsiscast.evaluation.judged import JudgedRecords
from sepsiscast.evaluation.summary import Scored
from sepsiscast.loading.predictions import Answers
from sepsiscast.model.model import Model
from sepsiscast.model.policy import AlertPolicy
from sepsiscast.scoring.batch import score_cohort
from sepsiscast.utility import Utility
from sepsiscast.workers import Workers

USUAL_LOAD = 20  # Alerts per 100 patient-days, for probabilities that have no threshold and no rival to match.
_LONGEST_WINDOW = 24 * 30
_GIVEN = "risks as given"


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
        AlertPolicy().overridden(self.threshold, self.snooze)  # Refuses a bad one before the work.

    @property
    def change_alerts(self) -> bool:
        return (self.threshold, self.snooze, self.alerts_per_100_days) != (None, None, None)

    def of_model(self, name: str, model: Model, records: JudgedRecords, workers: Workers) -> Contender:
        model = model.with_policy(threshold=self.threshold, snooze=self.snooze)
        risks, _ = score_cohort(model, records.whole, workers)
        return replace(
            self._under(model.policy, name, f"model {model.digest}", risks, records),
            trained_on_stays=int(np.isin(records.cohort.digests, model.trained_on).sum()),
            training_profile=model.provenance.get("profile"),
        )

    def of_predictions(self, name: str, answers: Answers, records: JudgedRecords, rival: Contender | None) -> Contender:
        """Alarms and alerts that they lack are made as the rival makes its own."""
        risks, alarms, alerts = answers
        policy = (rival.policy if rival else AlertPolicy()).overridden(self.threshold, self.snooze)
        if self.threshold is not None or self.alerts_per_100_days is not None:
            return self._under(policy, name, _GIVEN, risks, records)
        about = f"{_GIVEN}, with their own alarms."
        if alarms is None:
            load, aim = _load_to_meet(alerts, records, rival)
            policy = replace(policy, threshold=threshold_near_load(records.cohort, risks[records.rows], policy, load))
            alarms, about = policy.alarms(risks), _with_threshold(_GIVEN, policy, aim)
        if alerts is None or self.snooze is not None:
            alerts, about = alerts_under(policy, records.whole, risks, alarms), f"{about} {alert_rule(policy)}"
        else:
            about += " The alerts are their own."
        contender = self._judged(name, about, Answers(risks, alarms, alerts), policy, records)
        return (
            contender if answers.alarms is None else replace(contender, threshold=implied_threshold(contender.scored))
        )

    def of_pilot(
        self, answers: Answers, records: JudgedRecords, issuers: list[tuple[str, str, AlertPolicy]]
    ) -> Contender:
        """Nothing that was issued is changed. An hour with no risk ranks with the lowest."""
        models = ", then ".join(f"{name} ({digest})" for name, digest, _ in issuers)
        about, is_missing = f"risks and alerts as issued by {models}.", np.isnan(answers.risks)
        if share := is_missing[records.rows].mean():
            about += f" {share:.1%} of hours got no risk in time, and count as silent."
        risks = np.where(is_missing, answers.risks[~is_missing].min(initial=1), answers.risks)
        contender = self._judged("pilot", about, answers._replace(risks=risks), issuers[-1][2], records)
        return contender if len(issuers) == 1 else replace(contender, threshold=None)

    def _under(
        self, policy: AlertPolicy, name: str, source: str, risks: np.ndarray, records: JudgedRecords
    ) -> Contender:
        """At the policy's threshold, unless there is a budget."""
        aim = ""
        if (budget := self.alerts_per_100_days) is not None:
            threshold = threshold_for_budget(records.cohort, risks[records.rows], policy, budget)
            policy, aim = replace(policy, threshold=threshold), _load_in_words(budget)
        answers = Answers(risks, policy.alarms(risks), alerts_under(policy, records.whole, risks))
        return self._judged(
            name, f"{_with_threshold(source, policy, aim)} {alert_rule(policy)}", answers, policy, records
        )

    def _judged(
        self, name: str, about: str, answers: Answers, policy: AlertPolicy, records: JudgedRecords
    ) -> Contender:
        """`answers` cover every hour of the records."""
        assert answers.alarms is not None and answers.alerts is not None
        whole, rows, cohort = records
        scored = Scored(cohort, answers.risks[rows], answers.alarms[rows], self.utility)
        load = None if rows.all() else alert_load(whole, answers.alerts)
        return Contender(name, scored, answers.alerts[rows], policy, policy.threshold, about, load_in_all_hours=load)


def _load_to_meet(own_alerts: np.ndarray | None, records: JudgedRecords, rival: Contender | None) -> tuple[float, str]:
    """For probabilities that come with no alarms; as a number and in words."""
    if own_alerts is not None:
        return alert_load(records.cohort, own_alerts[records.rows]), "the load of their alerts"
    return (rival.load, f"the load of {rival.name}") if rival else (USUAL_LOAD, _load_in_words(USUAL_LOAD))


def _load_in_words(load: float) -> str:
    return f"{load:g} alerts per 100 patient-days"


def _with_threshold(source: str, policy: AlertPolicy, aim: str) -> str:
    return f"{source}, with a threshold of {policy.threshold:z.3g}" + (
        f", set to come nearest to {aim}." if aim else "."
    )
