"""Each stay's onset, from `SepsisLabel` or from `SepsisOnset`."""

import numpy as np

from sepsiscast.errors import Setting
from sepsiscast.records.preprocessing import SENTINEL
from sepsiscast.records.stays import RawStays
from sepsiscast.schema.variables import LABEL, LABEL_LEAD, ONSET

_FAR = 720  # Hours. A record may be only part of its stay, but an onset a month outside it is suspect.
IF_WELL = "Leave it empty for a patient with no sepsis"


def has_label_values(stays: RawStays) -> bool:
    """An empty column, as in an export whose outcomes are not in yet, is no labels."""
    return LABEL in stays.columns.found and not np.isnan(stays.column(LABEL)).all()


def onsets_of(stays: RawStays, *, label_may_fall: bool = False) -> np.ndarray:
    """Shape (stays,): the onset on the ICULOS clock, NaN for a patient who never becomes septic."""
    hours, starts = stays.column("ICULOS"), stays.offsets[:-1]
    onsets = _given_onsets(stays) if ONSET in stays.columns.found else np.full(len(starts), np.nan)
    if not has_label_values(stays):
        return onsets
    labels = stays.column(LABEL)
    stays.flag(np.isnan(labels), LABEL, "the label is empty, and must be 0 or 1")
    stays.flag((labels != 0) & (labels != 1) & ~np.isnan(labels), LABEL, "the label is {}, and must be 0 or 1")
    if not np.isnan(onsets).all():
        cause = f"it is {{}}, which disagrees with {ONSET}; the label turns 1 six hours before onset"
        stays.flag(~(hours >= onsets[stays.stay_of_row] - LABEL_LEAD) == labels, LABEL, cause)
        return onsets
    fell = np.append(False, (labels[:-1] == 1) & (labels[1:] == 0) & (not label_may_fall))
    fell[starts] = False
    stays.flag(fell, LABEL, "the label falls back to 0; it must stay 1 from six hours before onset on")
    return np.fmin.reduceat(np.where(labels == 1, hours, np.nan), starts) + LABEL_LEAD


def is_far_from_stay(onsets: np.ndarray, last_hours: np.ndarray | float, reach: float = _FAR) -> np.ndarray:
    return (onsets > last_hours + reach) | (onsets < -reach)


def _given_onsets(stays: RawStays) -> np.ndarray:
    given = stays.column(ONSET)
    hours = np.round(given * stays.columns.onset_unit.scale, 9)
    onsets = np.fmin.reduceat(hours, stays.offsets[:-1])
    cause = "{} is a second onset for the same patient. It must be the onset's ICULOS, and not a flag"
    stays.flag(hours > onsets[stays.stay_of_row], ONSET, cause)
    last = stays.column("ICULOS")[stays.offsets[1:] - 1][stays.stay_of_row]
    if "ICULOS" not in stays.columns.found and len(hours) == len(onsets):  # A list of stays does not show their ends.
        last = np.inf
    far = is_far_from_stay(hours, last)
    for value in np.unique(given[far]):
        if SENTINEL.fullmatch(text := f"{value:.0f}") or np.isinf(value):
            advice = Setting("missing", text, ONSET, likely=True)
            stays.flag(far & (given == value), ONSET, f"{text} is far outside the stay. {IF_WELL}, or say ", advice)
            far &= given != value
    stays.flag(far & (hours > 0), ONSET, f"{{}} is long after the stay. It must be on the clock of ICULOS. {IF_WELL}")
    return onsets
