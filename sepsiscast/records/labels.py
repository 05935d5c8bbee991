"""Each stay's onset, from `SepsisLabel` or from an onset column."""

import numpy as np

from sepsiscast.records.stays import Stays
from sepsiscast.schema.variables import LABEL, LABEL_LEAD, ONSET


def has_labels(stays: Stays) -> bool:
    """An entirely empty label column, as in an export whose outcomes are not in yet, is no labels."""
    present = stays.columns.present
    return ONSET in present or (LABEL in present and not np.isnan(stays.column(LABEL)).all())


def row_labels(stays: Stays) -> np.ndarray:
    """Shape (rows,): whether each row's SepsisLabel is 1."""
    labels = stays.column(LABEL)
    if LABEL in stays.columns.present:
        stays.refuse_any(np.isnan(labels), LABEL, "the label is empty, and must be 0 or 1")
        stays.refuse_any((labels != 0) & (labels != 1), LABEL, "the label is {}, and must be 0 or 1")
    if ONSET not in stays.columns.present:
        return labels == 1
    derived = stays.column("ICULOS") >= _given_onsets(stays)[stays.stay_of_row] - LABEL_LEAD
    if LABEL in stays.columns.present:
        cause = f"it is {{}}, which disagrees with {ONSET}; the label turns 1 six hours before onset"
        stays.refuse_any(derived != labels, LABEL, cause)
    return derived


def onsets_of(stays: Stays) -> np.ndarray:
    """Shape (stays,): the onset on the ICULOS clock, NaN for a patient who never becomes septic."""
    labels = row_labels(stays)
    if ONSET in stays.columns.present:
        return _given_onsets(stays)
    fell = np.append(False, labels[:-1] & ~labels[1:])
    fell[stays.offsets[:-1]] = False
    stays.refuse_any(fell, LABEL, "the label falls back to 0; it must stay 1 from six hours before onset on")
    return np.fmin.reduceat(np.where(labels, stays.column("ICULOS"), np.nan), stays.offsets[:-1]) + LABEL_LEAD


def _given_onsets(stays: Stays) -> np.ndarray:
    given = stays.column(ONSET)
    cause = "it is {}, and must be the onset's ICULOS, above 0; leave it empty for a patient with no sepsis"
    stays.refuse_any((given <= 0) | np.isinf(given), ONSET, cause)
    onsets = np.fmin.reduceat(given, stays.offsets[:-1])
    stays.refuse_any(given > onsets[stays.stay_of_row], ONSET, "{} is a second onset for the same patient")
    return onsets
