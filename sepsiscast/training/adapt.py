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
from sepsiscast.scoring.batch import score_cohort
from sepsiscast.training.candidates import Candidate, best_shown_change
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


def adapt_model(base: Model, cohort: Cohort, schema: Schema, budget: Budget, seed: int, workers: Workers) -> Adaptation:
    """`schema` holds the site's own variables, which more trees may use."""
    if None not in budget:
        raise SepsiscastError(
            "Give one budget: ", Setting("alerts_per_100_days"), " or ", Setting("alarms_per_100_days"), "."
        )
    if not cohort.labelled and not budget.is_set:
        raise SepsiscastError("These records have no labels. Add them, or give ", Setting("alerts_per_100_days"), ".")
    cohort = cohort.where(cohort.counted_rows(base.utility.late))
    seen_people = cohort.people[np.isin(cohort.digests, base.trained_on) & cohort.labelled]
    unseen = ~np.isin(cohort.people, seen_people)
    cause = shortage(cohort, unseen, base.utility) if cohort.labelled else "there are no labels"
    if cause:
        kept = Scored(cohort, *score_cohort(base, cohort, workers), base.utility)
        chosen = Candidate(f"Kept the base model's trees and calibration, as {cause}.", base, kept)
    else:
        kept, chosen = best_shown_change(base, cohort.pick(unseen), schema, seed, workers)
    change, model, scored = chosen
    if model is not base:
        learned_from = np.union1d(base.trained_on, scored.cohort.digests)
        model = replace(
            model, provenance=base.provenance | {"profile": profile(scored.cohort)}, trained_on=learned_from
        )
    if budget.is_set:
        model = model.with_policy(threshold=budget.threshold(model, scored))
        scored = replace(scored, alarms=model.policy.alarms(scored.risks))
        change += " Then set the threshold to the budget."
    step = {"change": change, **budget._asdict(), "seed": seed, "versions": versions()}
    history = [*base.provenance.get("adaptations", []), step | {"data": describe_data(scored.cohort)}]
    model = replace(model, name=f"{base.name}-adapted", provenance=model.provenance | {"adaptations": history})
    result = Adaptation(model, change, _effect(base, kept), _effect(model, scored), already_seen=int((~unseen).sum()))
    if cause:
        return result
    return replace(
        result, before=kept.utility_estimate(), after=scored.utility_estimate(), gain=utility_gain(kept, scored)
    )


def _effect(model: Model, scored: Scored) -> WardEffect:
    cohort = scored.cohort
    alerts = alerts_under(model.policy, cohort, scored.risks, scored.alarms)
    caught = sensitivity(cohort, alerts) if cohort.labelled else math.nan
    return WardEffect(caught, alert_load(cohort, alerts), episode_rate(scored), float(scored.alarms.mean()))
