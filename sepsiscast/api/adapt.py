"""A model fitted to one site."""

import logging
from typing import Any

from sepsiscast.api.fitting import check_seed, load_for_fitting
from sepsiscast.model.catalog import ModelChoice, resolve_model
from sepsiscast.schema.mapping import Mapping, MappingChoice, resolve_mapping
from sepsiscast.training.adapt import Adaptation, Budget, adapt_model
from sepsiscast.workers import Workers

log = logging.getLogger(__name__)


def adapt(
    data: Any,
    model: ModelChoice = None,
    *,
    alerts_per_100_days: float | None = None,
    alarms_per_100_days: float | None = None,
    seed: int = 0,
    mapping: MappingChoice = None,
    declared: Mapping | None = None,
    jobs: int | None = None,
) -> Adaptation:
    """The model that it starts from is not changed. With a budget, it needs no labels."""
    check_seed(seed)
    base, mapping, workers = resolve_model(model), resolve_mapping(mapping, declared), Workers(jobs)
    budget, schema = Budget(alerts_per_100_days, alarms_per_100_days), base.schema.plus(mapping.variables)
    cohort = load_for_fitting(data, mapping, base.needs, workers, need_labels=False)
    adaptation = adapt_model(base, cohort, schema, budget, seed, workers)
    if unused := [name for name in schema.names if name not in adaptation.model.schema]:
        log.warning(f"No trees were added, so the new model does not use {', '.join(unused)}.")
    return adaptation
