"""Fitting a model to one site. A change is made only where the site's own patients show that it helps."""

import math
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from sepsiscast.errors import SepsiscastError, Setting
from sepsiscast.evaluation.alarms import episode_rate
from sepsiscast.evaluation.alerts import alert_load, alerts_under, sensitivity
from sepsiscast.evaluation.budget import threshold_for_budget, threshold_for_episodes
from sepsiscast.evaluation.intervals import Estimate
from sepsiscast.evaluation.profile import profile
from sepsiscast.evaluation.summary import Scored, utility_gain
from sepsiscast.model.model import Model
from sepsiscast.records.cohort import Cohort
from sepsiscast.schema.variables import Schema
from sepsiscast.scoring.batch import tree_scores_in_parallel
from sepsiscast.training.candidates import best_shown_change
from sepsiscast.training.folds import shortage
from sepsiscast.training.provenance import describe_data, versions
from sepsiscast.workers import Workers


class Budget(NamedTuple):
    """At most one of these sets the threshold. An episode is an unbroken run of alarms."""

    alerts_per_100_days: float | None = None
    alarms_per_100_days: float | None = None  # In episodes.

    @property
    def is_set(self) -> bool:
        return self != Budget()

    def threshold(self, model: Model, scored: Scored) -> float:
        if None not in self:
            first, second = map(Setting, self._fields)
            raise SepsiscastError("Give one budget: ", first, " or ", second, ".")
        if self.alerts_per_100_days is None:
            return threshold_for_episodes(scored.cohort, scored.risks, self.alarms_per_100_days or 0)
        return threshold_for_budget(scored.cohort, scored.risks, model.policy, self.alerts_per_100_days)


class WardEffect(NamedTuple):
    caught: float  # The share of septic stays alerted in the 12 hours before onset; NaN without labels.
    alerts_per_100_days: float
    episodes_per_100_days: float
    alarmed_hours: float  # As a share of all.


@dataclass(frozen=True)
class Adaptation:
    """`before`, `after` and `gain` are out-of-fold utilities, where there were labels enough to find them."""

    model: Model
    change: str
    ward_before: WardEffect
    ward_after: WardEffect
    before: Estimate | None = None
    after: Estimate | None = None
    gain: Estimate | None = None
    already_seen: int = 0  # Stays of people that the base was trained on, which were left out.


def adapt_model(base: Model, whole: Cohort, schema: Schema, budget: Budget, seed: int, workers: Workers) -> Adaptation:
    """`schema` holds the site's own variables, which more trees may use."""
    if not whole.labelled and not budget.is_set:
        raise SepsiscastError("These records have no labels. Add them, or give ", Setting("alerts_per_100_days"), ".")
    scores = tree_scores_in_parallel(base, whole, workers)
    before = Scored(whole, *base.risks_and_alarms(scores, whole.hours), base.utility)
    if budget.is_set:
        budget.threshold(base, before)  # A budget that cannot be met is refused before the fitting.
    is_seen = np.isin(whole.people, whole.people[np.isin(whole.digests, base.trained_on) & whole.labelled])
    judged = whole.counted_rows(base.utility.late) & ~is_seen[whole.stay_of_row]
    cause = shortage(whole, whole.per_stay(judged) > 0, base.utility) if whole.labelled else "there are no labels"
    if cause:
        change, model, after = f"Kept the base model's trees and calibration, as {cause}.", base, before
    else:
        change, model, out_of_fold = best_shown_change(base, scores[judged], whole.where(judged), schema, seed, workers)
        if model.boosters != base.boosters:
            scores = tree_scores_in_parallel(model, whole, workers)
        after = Scored(whole, *model.risks_and_alarms(scores, whole.hours), base.utility)
        after.risks[judged], after.alarms[judged] = out_of_fold.risks, out_of_fold.alarms
        if model is not base:
            provenance = base.provenance | {"profile": profile(out_of_fold.cohort)}
            trained_on = np.union1d(base.trained_on, out_of_fold.cohort.digests)
            model = replace(model, provenance=provenance, trained_on=trained_on)
    if budget.is_set:  # On every hour: a ward also gets the alerts that come long after onset.
        model = model.with_policy(threshold=budget.threshold(model, after))
        after = replace(after, alarms=model.policy.alarms(after.risks))
        change += " Then set the threshold to the budget."
    spent = {name: amount and float(amount) for name, amount in budget._asdict().items()}
    step = {"change": change, **spent, "seed": int(seed), "versions": versions(), "data": describe_data(whole)}
    history = {"adaptations": [*base.provenance.get("adaptations", []), step]}
    model = replace(model, name=f"{base.name}-adapted", provenance=model.provenance | history)
    effects = _effect(base, before, judged), _effect(model, after, judged)
    result = Adaptation(model, change, *effects, already_seen=int(is_seen.sum()))
    if cause:
        return result
    old, new = before.where(judged), after.where(judged)
    return replace(result, before=old.utility_estimate(), after=new.utility_estimate(), gain=utility_gain(old, new))


def _effect(model: Model, scored: Scored, judged: np.ndarray) -> WardEffect:
    cohort = scored.cohort
    alerts, cases = (
        alerts_under(model.policy, cohort, scored.risks, scored.alarms),
        judged & ~np.isnan(cohort.after_onset),
    )
    caught = sensitivity(cohort.where(cases), alerts[cases]) if cases.any() else math.nan
    return WardEffect(caught, alert_load(cohort, alerts), episode_rate(scored), float(scored.alarms.mean()))
