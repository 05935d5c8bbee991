"""The challenge's five scores."""

from typing import Any

from sepsiscast.errors import SepsiscastError, Setting
from sepsiscast.evaluation.metrics import Scores, official_scores
from sepsiscast.loading.labels import load_labels
from sepsiscast.loading.predictions import answers_to
from sepsiscast.model.policy import AlertPolicy
from sepsiscast.schema.mapping import Mapping, MappingChoice, resolve_mapping
from sepsiscast.schema.variables import ALARM
from sepsiscast.utility import Utility
from sepsiscast.workers import Workers


def evaluate(
    labels: Any,
    predictions: Any,
    *,
    utility: Utility | None = None,
    threshold: float | None = None,
    mapping: MappingChoice = None,
    declared: Mapping | None = None,
    jobs: int | None = None,
) -> Scores:
    """`predictions` is what `predict` returns, a frame or a path like it, or a probability for each row.

    `threshold` stands in for its labels.
    """
    mapping, workers = resolve_mapping(mapping, declared), Workers(jobs)
    truth = load_labels(labels, mapping, workers)
    risks, alarms, _ = answers_to(truth, predictions, workers, mapping)
    if threshold is not None:
        alarms = AlertPolicy().overridden(threshold).alarms(risks)
    elif alarms is None:
        raise SepsiscastError(f"The predictions have no {ALARM} column. Add it, or give a ", Setting("threshold"), ".")
    cohort = truth.cohort
    rows = cohort.foreseeable_rows
    counted = cohort.where(rows)
    after_onset = counted.after_onset if truth.has_onsets else None
    return official_scores(
        truth.rows[rows], risks[rows], alarms[rows], counted.offsets, utility or Utility(), after_onset
    )
