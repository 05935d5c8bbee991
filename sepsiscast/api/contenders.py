"""What `report` and `compare` share: loading the records, models and predictions that they are given."""

import collections.abc
import logging
import os
from dataclasses import replace
from typing import Any

from sepsiscast.errors import SepsiscastError, Setting
from sepsiscast.evaluation.contenders import Contender
from sepsiscast.evaluation.judged import judged_records
from sepsiscast.evaluation.privacy import widely_measured
from sepsiscast.evaluation.terms import Terms
from sepsiscast.evaluation.unit_doubts import unit_doubts
from sepsiscast.loading.cohorts import load_cohort, sources_of, warned
from sepsiscast.loading.predictions import Answers, predictions_for
from sepsiscast.model.catalog import load_and_name
from sepsiscast.model.model import Model
from sepsiscast.records.cohort import Cohort
from sepsiscast.records.digests import stay_digests
from sepsiscast.schema.mapping import Mapping
from sepsiscast.schema.variables import CHALLENGE, Needs
from sepsiscast.service.database import is_database
from sepsiscast.utility import Utility
from sepsiscast.workers import Workers

log = logging.getLogger(__name__)


def load_contenders(
    data: Any,
    models: Any,
    predictions: Any,
    terms: Terms,
    *,
    labels: Any,
    utility: Utility | None,
    mapping: Mapping,
    workers: Workers,
    fewest: int = 1,
) -> list[Contender]:
    """A pilot if `data` is one, then the models, then the predictions. By default the utility is the first model's."""
    sources = sources_of(data)
    is_pilot, given = _is_pilot(sources, labels), _listed(predictions)
    chosen = _listed(models) or ([] if given or is_pilot else [(None, None)])
    if is_pilot + len(chosen) + len(given) < fewest:
        raise SepsiscastError("Give two or more to compare: models, predictions, or some of each.")
    if terms.change_alerts and not (chosen or given):
        raise SepsiscastError("A pilot's alerts are judged as they were issued. Name a model to try other settings.")
    loaded = [(name, _load(choice)) for name, choice in chosen]
    terms = replace(terms, utility=utility or (loaded[0][1].utility if loaded else Utility()))
    needs = Needs(
        CHALLENGE.plus(variable for _, model in loaded for variable in model.schema),
        any(model.needs.counts_measurements for _, model in loaded),
    )
    if is_pilot:
        from sepsiscast.service.pilot import load_pilot

        whole, *issued, issuers = load_pilot(sources[0], mapping, workers, labels, needs)
        whole = replace(whole, digests=stay_digests(whole))
    else:
        whole = load_cohort(sources, mapping, workers, need_labels=False, needs=needs)
    records = judged_records(_with_unit_doubts(whole, [model for _, model in loaded]), terms.utility.late)

    contenders = [terms.of_pilot(Answers(*issued), records, issuers)] if is_pilot else []
    for name, model in loaded:
        contenders.append(terms.of_model(_unused(name or model.name, contenders), model, records, workers))
    for name, source in given:
        name = _unused(name or "predictions", contenders)
        if isinstance(source, str | os.PathLike):
            log.info(f"Reading {name!r} from {source}")
        try:
            answers = predictions_for(whole, source, workers, mapping)
        except SepsiscastError as error:
            raise error.at(name) from error
        contenders.append(terms.of_predictions(name, answers, records, contenders[0] if contenders else None))
    return contenders


def _with_unit_doubts(cohort: Cohort, models: list[Model]) -> Cohort:
    """As `inspect` raises them, except where a median is of so few people as to be someone's."""
    doubts = unit_doubts(cohort, next(filter(None, (model.trained_variables for model in models)), {}))
    return warned(cohort, [doubts[name] for name in widely_measured(cohort) if name in doubts] if doubts else [])


def _is_pilot(sources: list[Any], labels: Any) -> bool:
    is_pilot = any(map(is_database, sources))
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
    if not isinstance(choice, str | os.PathLike | None):
        raise SepsiscastError(f"A {type(choice).__name__} is not a model. Give scores as ", Setting("predictions"), ".")
    model, announcement = load_and_name(choice)
    log.info(announcement)
    return model
