"""Scoring a cohort in memory."""

import functools
from collections.abc import Iterator

import numpy as np

from sepsiscast.model.forest import ROWS_TOGETHER
from sepsiscast.model.model import Model
from sepsiscast.records.cohort import Cohort
from sepsiscast.workers import Workers

_ROWS_A_TASK = 1 << 15


def feature_blocks(model: Model, cohort: Cohort) -> Iterator[np.ndarray]:
    """Every hour's features, in blocks of as many rows as the forest walks together."""
    features = model.features
    state, values = features.new_state(), cohort.values_for(features.schema)
    for first in range(0, len(values), ROWS_TOGETHER):
        rows = slice(first, first + ROWS_TOGETHER)
        yield features.extract(model.stand_ins, state, values[rows], cohort.starts[rows])


def tree_scores(model: Model, cohort: Cohort) -> np.ndarray:
    """Shape (hours,): the ensemble's raw score, before the stay-length term and calibration."""
    return np.concatenate(list(map(model.forest.predict, feature_blocks(model, cohort))))


def tree_scores_in_parallel(model: Model, cohort: Cohort, workers: Workers) -> np.ndarray:
    parts = list(cohort.parts(_ROWS_A_TASK))
    return np.concatenate(list(workers.map(functools.partial(tree_scores, model), parts, "Scoring", len(parts))))


def score_cohort(model: Model, cohort: Cohort, workers: Workers | None = None) -> tuple[np.ndarray, np.ndarray]:
    """Each hour's risk and alarm. Without `workers` it runs on the calling thread."""
    scores = tree_scores_in_parallel(model, cohort, workers) if workers else tree_scores(model, cohort)
    return model.risks_and_alarms(scores, cohort.hours)


def hourly_answers(model: Model, cohort: Cohort, workers: Workers | None = None) -> tuple[np.ndarray, ...]:
    """Each hour's stay, ICULOS, risk, alarm and alert, in the order of the input."""
    risks, alarms = score_cohort(model, cohort, workers)
    answers = cohort.stay_of_row, cohort.hours, risks, alarms, model.policy.alerts(risks, cohort.hours, cohort.starts)
    order = cohort.input_order if len(cohort.input_rows) else slice(None)
    return tuple(each[order] for each in answers)
