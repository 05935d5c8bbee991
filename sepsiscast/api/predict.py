"""Each hour's risk, alarm and alert."""

from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from sepsiscast.events.stamps import hour_ends
from sepsiscast.loading.cohorts import load_source
from sepsiscast.model.catalog import ModelChoice, resolve_model
from sepsiscast.model.model import Model
from sepsiscast.records.cohort import Cohort
from sepsiscast.schema.mapping import Mapping, MappingChoice, resolve_mapping
from sepsiscast.scoring.batch import hourly_answers
from sepsiscast.workers import Workers
from sepsiscast.writing.predictions import prediction_frame

if TYPE_CHECKING:
    import polars as pl


class _Arrays(NamedTuple):
    patient: np.ndarray
    hour: np.ndarray
    probability: np.ndarray
    alarm: np.ndarray


class Predictions(_Arrays):
    """One entry for each row of the input, in the order given. It unpacks into the first four."""

    alert: np.ndarray | None = None
    time: "pl.Series | None" = None  # When each hour ends, if the records were events.

    def to_frame(self) -> "pl.DataFrame":
        return prediction_frame(*self, self.alert, self.time)


def predict(
    data: Any,
    model: ModelChoice = None,
    *,
    threshold: float | None = None,
    snooze: int | None = None,
    mapping: MappingChoice = None,
    declared: Mapping | None = None,
    jobs: int | None = None,
) -> Predictions:
    """Each hour's risk, alarm and alert, by default from `robust`."""
    model, workers = resolve_model(model).with_policy(threshold=threshold, snooze=snooze), Workers(jobs)
    return predict_cohort(model, load_source(data, resolve_mapping(mapping, declared), workers, model.needs), workers)


def predict_cohort(model: Model, cohort: Cohort, workers: Workers) -> Predictions:
    stays, hours, risks, alarms, alerts = hourly_answers(model, cohort, workers)
    predictions = Predictions(cohort.ids[stays], hours, risks, alarms)
    predictions.alert = alerts
    predictions.time = hour_ends(cohort)
    return predictions
