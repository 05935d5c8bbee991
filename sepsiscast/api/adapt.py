from typing import Any

from sepsiscast.loading.cohorts import load_cohort
from sepsiscast.model.catalog import ModelChoice, resolve_model
from sepsiscast.schema.mapping import Mapping
from sepsiscast.training.adapt import Adaptation, adapt_model
from sepsiscast.workers import Workers


def adapt(
    data: Any,
    model: ModelChoice = None,
    *,
    alarms_per_100_days: float | None = None,
    seed: int = 0,
    declared: Mapping | None = None,
    jobs: int | None = None,
) -> Adaptation:
    cohort = load_cohort(
        list(data) if isinstance(data, list | tuple) else [data],
        declared or Mapping(),
        Workers(jobs),
        need_labels=False,
    )
    return adapt_model(resolve_model(model), cohort, alarms_per_100_days, seed, Workers(jobs))
