"""The challenge's five scores, pooled over hours."""

from typing import NamedTuple

import numpy as np

from sepsiscast.errors import SepsiscastError
from sepsiscast.schema.variables import LABEL_LEAD
from sepsiscast.thresholds import sweep
from sepsiscast.utility import Utility, normalised_utility

SCORES_HEADER = "AUROC|AUPRC|Accuracy|F-measure|Utility"


class Scores(NamedTuple):
    auroc: float
    auprc: float
    accuracy: float
    f_measure: float
    utility: float

    def __str__(self) -> str:
        return f"{SCORES_HEADER}\n" + "|".join(map(str, self))


def areas_from_counts(positives: np.ndarray, negatives: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """AUROC and average precision, from the hours at or above each falling threshold along the last axis."""
    new_positives, new_negatives = (np.diff(counts, prepend=0) for counts in (positives, negatives))
    with np.errstate(invalid="ignore", divide="ignore"):
        pairs = positives[..., -1] * negatives[..., -1]
        auroc = (new_negatives * (positives - new_positives / 2)).sum(axis=-1) / pairs
        precision = positives / np.maximum(positives + negatives, 1)
        return auroc, (new_positives * precision).sum(axis=-1) / positives[..., -1]


def areas(labels: np.ndarray, risks: np.ndarray) -> tuple[float, float]:
    auroc, auprc = areas_from_counts(*sweep(risks, labels, ~labels)[1:])
    return float(auroc), float(auprc)


def official_scores(
    labels: np.ndarray,
    risks: np.ndarray,
    alarms: np.ndarray,
    offsets: np.ndarray,
    utility: Utility,
    after_onset: np.ndarray | None = None,
) -> Scores:
    """Unless `after_onset` gives it, onset comes from the labels and time is counted in rows, as the organisers do."""
    if not labels.any():
        raise SepsiscastError("No patient in this cohort is septic, so the utility and the areas are undefined.")
    if after_onset is None:
        rows = np.arange(len(labels))
        onsets = np.fmin.reduceat(np.where(labels, rows, np.nan), offsets[:-1]) + LABEL_LEAD
        after_onset = rows - np.repeat(onsets, np.diff(offsets))
    return Scores(
        *areas(labels, risks),
        accuracy=float((labels == alarms).mean()),
        f_measure=float(2 * (labels & alarms).sum() / (labels.sum() + alarms.sum())),
        utility=normalised_utility(utility.gamma(after_onset), alarms),
    )
