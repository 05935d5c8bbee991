"""What `report` and `compare` share: from records, models and predictions to contenders on one cohort."""

import collections.abc
import logging
import os
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from sepsiscast.errors import SepsiscastError, Setting
from sepsiscast.evaluation.alerts import alerts_under
from sepsiscast.evaluation.budget import threshold_for_budget, threshold_near_load
from sepsiscast.evaluation.contenders import Contender, implied_threshold
from sepsiscast.evaluation.patients import counted
from sepsiscast.evaluation.summary import Scored
from sepsiscast.loading.cohorts import load_cohort
from sepsiscast.loading.predictions import Answers, predictions_for
from sepsiscast.model.catalog import load_and_name
from sepsiscast.model.model import Model
from sepsiscast.model.policy import AlertPolicy
from sepsiscast.records.cohort import Cohort
from sepsiscast.schema.mapping import Mapping
from sepsiscast.schema.variables import CHALLENGE, Needs
from sepsiscast.scoring.batch import score_cohort
from sepsiscast.utility import Utility
from sepsiscast.workers import Workers

log = logging.getLogger(__name__)

USUAL_LOAD = 20  # Alerts per 100 patient-days, for probabilities that have no threshold and no rival to match.
_LONGEST_WINDOW = 24 * 30


@dataclass(frozen=True)
class Terms:
    """The terms on which every contender is judged. None leaves each one its own."""

    window: int
    threshold: float | None
    snooze: int | None
    alerts_per_100_days: float | None
    utility: Utility | None

    def __post_init__(self) -> None:
        if self.window not in range(1, _LONGEST_WINDOW + 1):
            raise SepsiscastError(Setting("window"), f" must be a whole number of hours from 1 to {_LONGEST_WINDOW}.")
        if self.threshold is not None and self.alerts_per_100_days is not None:
            raise SepsiscastError("Give ", Setting("threshold"), " or ", Setting("alerts_per_100_days"), ", not both.")
        self.policy_from(AlertPolicy())

    @property
    def change_alerts(self) -> bool:
        return (self.threshold, self.snooze, self.alerts_per_100_days) != (None, None, None)

    def policy_from(self, policy: AlertPolicy) -> AlertPolicy:
        changes: dict[str, Any] = {"threshold": self.threshold, "snooze": self.snooze}
        return replace(policy, **{name: value for name, value in changes.items() if value is not None})


def gather(
    data: Any, models: Any, predictions: Any, labels: Any, terms: Terms, mapping: Mapping, workers: Workers, fewest: int
) -> list[Contender]:
    """A pilot as it was issued if `data` is one, then the models, then the predictions."""
    sources = list(data) if isinstance(data, list | tuple) else [data]
    is_pilot, given = _is_pilot(sources, labels), _listed(predictions)
    chosen = _listed(models) or ([] if given or is_pilot else [(None, None)])
    if is_pilot + len(chosen) + len(given) < fewest:
        raise SepsiscastError("Give two or more to compare: models, predictions, or some of each.")
    if is_pilot and terms.change_alerts and not (chosen or given):
        raise SepsiscastError("A pilot's alerts are judged as they were issued. Name a model to try other settings.")
    loaded = [
        (name, _load(choice).with_policy(threshold=terms.threshold, snooze=terms.snooze)) for name, choice in chosen
    ]
    utility = terms.utility or (loaded[0][1].utility if loaded else Utility())
    needs = Needs(
        CHALLENGE.plus(variable for _, model in loaded for variable in model.schema),
        any(model.needs.counts_measurements for _, model in loaded),
    )
    whole = load_cohort(sources, mapping, workers, need_labels=False, needs=needs)
    cohort, rows = counted(whole, utility.late)
    contenders: list[Contender] = []
    for name, model in loaded:
        name = _unused(name or model.name, contenders)
        contenders.append(_at_budget(_of_model(name, model, cohort, utility, workers), terms))
    for name, source in given:
        name = _unused(name or "predictions", contenders)
        if isinstance(source, str | os.PathLike):
            log.info(f"Reading {name!r} from {source}")
        risks, *flags = predictions_for(whole, source, workers, mapping)
        answers = Answers(risks[rows], *(None if each is None else each[rows] for each in flags))
        rival = contenders[0] if contenders else None
        contenders.append(_at_budget(_of_predictions(name, answers, cohort, utility, terms, rival), terms))
    return contenders


def _is_pilot(sources: list[Any], labels: Any) -> bool:
    is_pilot = False
    if is_pilot and len(sources) > 1:
        raise SepsiscastError("The service's database is judged alone, with no other records.")
    if labels is not None and not is_pilot:
        raise SepsiscastError(Setting("labels"), " is for the service's database. Other records hold their own labels.")
    return is_pilot


def _listed(given: Any) -> list[tuple[str | None, Any]]:
    """One, a list, or a dict by name, as names and values. A list may hold such dicts too."""
    if isinstance(given, collections.abc.Mapping):
        for name in given:
            if not isinstance(name, str) or not name.strip() or not name.isprintable():
                raise SepsiscastError(f"{name!r} cannot be the name of a model or of predictions.")
        return list(given.items())
    if type(given) in (list, tuple):  # What `predict` returns is a subclass of tuple, and is one.
        return [pair for each in given for pair in _listed(each)]
    return [] if given is None else [(None, given)]


def _unused(name: str, earlier: list[Contender]) -> str:
    taken, numbered = {each.name for each in earlier}, (f"{name} {number}" for number in range(2, len(earlier) + 3))
    return next(each for each in (name, *numbered) if each not in taken)


def _load(choice: Any) -> Model:
    if isinstance(choice, Model):
        return choice
    model, announcement = load_and_name(choice)
    log.info(announcement)
    return model


def _of_model(name: str, model: Model, cohort: Cohort, utility: Utility, workers: Workers) -> Contender:
    scored = Scored(cohort, *score_cohort(model, cohort, workers), utility)
    return Contender(
        name,
        scored,
        alerts_under(model.policy, cohort, scored.risks),
        model.policy,
        model.threshold,
        about=f"model {model.digest}, with a threshold of {model.threshold:.3g}.",
        trained_on_stays=int(np.isin(cohort.digests, model.trained_on).sum()),
        training_profile=model.provenance.get("profile"),
    )


def _of_predictions(
    name: str, answers: Answers, cohort: Cohort, utility: Utility, terms: Terms, rival: Contender | None
) -> Contender:
    """What the predictions lack is made as their rival makes it, with no look at the labels."""
    risks, alarms, alerts = answers
    policy = terms.policy_from(rival.policy if rival else AlertPolicy())
    if terms.threshold is None and alarms is not None:
        scored, about = Scored(cohort, risks, alarms, utility), "predictions, with their own alarms and alerts."
        if alerts is None or terms.snooze is not None:
            alerts, about = alerts_under(policy, cohort, risks, alarms), "predictions, with their own alarms."
        return Contender(name, scored, alerts, policy, implied_threshold(scored), about)
    threshold, why = terms.threshold, ""
    if threshold is None:
        load = rival.load if rival else USUAL_LOAD
        threshold = threshold_near_load(cohort, risks, policy, load)
        why = ", set to come nearest to " + (f"the load of {rival.name}" if rival else f"{load} alerts per 100 days")
    scored = Scored(cohort, risks, risks > threshold, utility)
    about = f"probabilities, with a threshold of {threshold:.3g}{why}."
    return Contender(name, scored, alerts_under(policy, cohort, risks, scored.alarms), policy, threshold, about)


def _at_budget(contender: Contender, terms: Terms) -> Contender:
    if (budget := terms.alerts_per_100_days) is None:
        return contender
    threshold = threshold_for_budget(contender.cohort, contender.scored.risks, contender.policy, budget)
    source = contender.about.partition(",")[0]
    about = f"{source}, with a threshold of {threshold:.3g}, set to come nearest to {budget:g} alerts per 100 days."
    return replace(contender.at(threshold), about=about)
