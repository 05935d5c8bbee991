"""Each hour's risk and alarm."""

from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from sepsiscast.loading.cohorts import load_source
from sepsiscast.model.catalog import ModelChoice, resolve_model
from sepsiscast.schema.mapping import Mapping, MappingChoice, resolve_mapping
from sepsiscast.scoring.batch import score_cohort
from sepsiscast.workers import Workers
from sepsiscast.writing.tables import prediction_frame

if TYPE_CHECKING:
    import polars as pl


class Predictions(NamedTuple):
    """One entry for each row of the input, in the order given."""

    patient: np.ndarray
    hour: np.ndarray
    probability: np.ndarray
    alarm: np.ndarray

    def to_frame(self) -> "pl.DataFrame":
        return prediction_frame(*self)


def predict(
    data: Any,
    model: ModelChoice = None,
    *,
    mapping: MappingChoice = None,
    declared: Mapping | None = None,
    jobs: int | None = None,
) -> Predictions:
    """Each hour's risk and alarm, by default from `robust`."""
    model = resolve_model(model)
    cohort = load_source(data, resolve_mapping(mapping, declared), Workers(jobs), model.needs)
    risks, alarms = score_cohort(model, cohort, Workers(jobs))
    back = np.argsort(cohort.given)
    return Predictions(cohort.ids[cohort.stay_of_row[back]], cohort.hours[back], risks[back], alarms[back])
