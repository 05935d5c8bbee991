"""The Python interface. `data` is a path, a pandas or Polars frame, or one stay's array of shape (hours, 40)."""

from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from sepsiscast.evaluation.metrics import Scores
from sepsiscast.evaluation.pairing import evaluate_sources
from sepsiscast.model.catalog import load_model as load_model
from sepsiscast.model.model import Model as Model
from sepsiscast.model.storage import save_model as save_model
from sepsiscast.records.columns import RECORDS
from sepsiscast.records.declarations import Declarations as Declarations
from sepsiscast.records.loading import load_cohort, load_patient, load_source
from sepsiscast.records.predictions import prediction_frame
from sepsiscast.scoring.batch import score_cohort
from sepsiscast.scoring.monitor import Monitor as Monitor
from sepsiscast.utility import Utility as Utility
from sepsiscast.workers import Workers

if TYPE_CHECKING:
    import polars as pl

    from sepsiscast.explaining.drivers import Explanation
    from sepsiscast.training.adapt import Adaptation


class Predictions(NamedTuple):
    """One entry for each row of the input, in the order given."""

    patient: np.ndarray
    hour: np.ndarray
    probability: np.ndarray
    alarm: np.ndarray

    def to_frame(self) -> "pl.DataFrame":
        return prediction_frame(*self)


def predict(
    data: Any, model: Model | None = None, *, declared: Declarations | None = None, jobs: int | None = None
) -> Predictions:
    """Each hour's risk and alarm, by default from the shipped default model."""
    cohort = load_source(data, RECORDS, declared or Declarations(), Workers(jobs))
    risks, alarms = score_cohort(model or load_model(), cohort, Workers(jobs))
    back = np.argsort(cohort.given)
    return Predictions(cohort.ids[cohort.stay_of_row[back]], cohort.hours[back], risks[back], alarms[back])


def train(
    data: Any,
    recipe: str = "robust",
    *,
    utility: Utility | None = None,
    seed: int = 0,
    declared: Declarations | None = None,
    jobs: int | None = None,
) -> Model:
    """Train on labelled data, or a list of it. The cross-validated utility is in the model's `provenance`."""
    from sepsiscast.training.fitting import Trainer
    from sepsiscast.training.recipes import choose_recipe
    from sepsiscast.training.study import load_study
    from sepsiscast.training.train import train_model

    chosen = choose_recipe(recipe, utility=utility)
    study = load_study(_as_list(data), declared or Declarations(), chosen.utility, Workers(jobs))
    return train_model(Trainer(study, chosen, seed, Workers(jobs)))[0]


def evaluate(
    labels: Any, predictions: Any, *, utility: Utility | None = None, declared: Declarations | None = None
) -> Scores:
    """The challenge's five scores. `predictions` is what `predict` returns, a frame like it, or a path."""
    if isinstance(predictions, Predictions):
        predictions = predictions.to_frame()
    return evaluate_sources(labels, predictions, declared or Declarations(), utility or Utility(), Workers())


def explain(
    data: Any,
    model: Model | None = None,
    *,
    hour: int | None = None,
    patient: str | None = None,
    declared: Declarations | None = None,
) -> "Explanation":
    """What drives one patient's risk at an hour: by default the first alarm, or else the highest risk."""
    from sepsiscast.explaining.drivers import explain_stay

    return explain_stay(model or load_model(), load_patient(data, patient, declared or Declarations()), hour)


def adapt(
    data: Any,
    model: Model | None = None,
    *,
    alarms_per_100_days: float | None = None,
    seed: int = 0,
    declared: Declarations | None = None,
    jobs: int | None = None,
) -> "Adaptation":
    """A new model for a site, as the result's `model`. Labels are needed unless a budget of alarms is given."""
    from sepsiscast.training.adapt import adapt_model

    cohort = load_cohort(_as_list(data), declared or Declarations(), Workers(jobs), need_labels=False)
    return adapt_model(model or load_model(), cohort, alarms_per_100_days, seed, Workers(jobs))


def _as_list(data: Any) -> list[Any]:
    return list(data) if isinstance(data, list | tuple) else [data]
