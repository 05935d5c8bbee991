"""Each stay's onset, from `SepsisLabel` or from `SepsisOnset`."""

import collections
from collections.abc import Iterator
from typing import Any

import numpy as np

from sepsiscast.errors import SepsiscastError, Setting
from sepsiscast.records.preprocessing import SENTINEL
from sepsiscast.records.stays import RawStays
from sepsiscast.schema.variables import LABEL, LABEL_LEAD, ONSET

_FAR = 720  # Hours. A record may be only part of its stay, but an onset a month outside it is suspect.
_LONGEST_ALL_POSITIVE = 12  # Rows. The challenge's records end 3 hours after onset.
_WELL = "Leave it empty for a patient with no sepsis"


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
            stays.flag(far & (given == value), ONSET, f"{text} is far outside the stay. {_WELL}, or say ", advice)
            far &= given != value
    stays.flag(far & (hours > 0), ONSET, f"{{}} is long after the stay. It must be on the clock of ICULOS. {_WELL}")
    return onsets


def label_signs(stays: RawStays, onsets: np.ndarray) -> collections.Counter[Any]:
    """What may show, over a whole source, that the labels do not say when."""
    signs, hours, is_given = collections.Counter[Any](), stays.column("ICULOS"), ~np.isnan(onsets)
    signs["onsets"] = int(np.sum(is_given))
    signs["stays with label values"] = len(onsets) * has_label_values(stays)
    if ONSET in stays.columns.found and not np.isnan(stays.column(ONSET)).all():
        outside = onsets[(onsets <= 1) | (onsets > hours[stays.offsets[1:] - 1] + LABEL_LEAD)]
        signs.update((ONSET, onset) for onset in outside.tolist())
        signs["onsets given"] = signs["onsets"]
    else:
        from_the_start = onsets == hours[stays.offsets[:-1]] + LABEL_LEAD
        signs["labels that turn"] = int(np.sum(is_given & ~from_the_start))
        signs["labels that never do"] = int(np.sum(from_the_start & (np.diff(stays.offsets) > _LONGEST_ALL_POSITIVE)))
    return signs


def onset_problems(signs: collections.Counter[Any], stays: int) -> Iterator[SepsiscastError]:
    given = signs["onsets given"]
    if given > 1 and signs[ONSET, 1] and signs[ONSET, 0] + signs[ONSET, 1] == given:
        yield SepsiscastError(f"{ONSET} holds only 0 and 1, like a flag. It must be the onset's ICULOS. {_WELL}.")
    elif given == stays:  # Nobody is well, so one value may stand for that.
        for key, count in signs.items():
            if isinstance(key, tuple) and count >= max(stays / 3, 2):
                yield SepsiscastError(
                    f"every stay has a {ONSET}, and {count:,} have {key[1]:g}, which lies outside them. "
                    f"{_WELL}, or say ",
                    *(Setting("missing", f"{key[1]:g}", ONSET, likely=True), "."),
                )


def label_problems(signs: collections.Counter[Any]) -> Iterator[SepsiscastError]:
    if signs["labels that never do"] > 1 and not signs["labels that turn"]:
        yield SepsiscastError(
            f"{LABEL} never changes within a stay, so it says who had sepsis, and it must say when. Make it turn 1 "
            f"six hours before onset, or give the onset's ICULOS as {ONSET}."
        )
