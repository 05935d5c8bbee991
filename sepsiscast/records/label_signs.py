"""Signs, over a whole source, that its labels do not say when."""

import collections
from collections.abc import Iterator
from typing import Any

import numpy as np

from sepsiscast.errors import SepsiscastError, Setting
from sepsiscast.records.labels import IF_WELL, has_label_values
from sepsiscast.records.stays import RawStays
from sepsiscast.schema.variables import LABEL, LABEL_LEAD, ONSET

_LONGEST_ALL_POSITIVE = 12  # Rows. The challenge's records end 3 hours after onset.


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
        yield SepsiscastError(f"{ONSET} holds only 0 and 1, like a flag. It must be the onset's ICULOS. {IF_WELL}.")
    elif given == stays:  # Nobody is well, so one value may stand for that.
        for key, count in signs.items():
            if isinstance(key, tuple) and count >= max(stays / 3, 2):
                yield SepsiscastError(
                    f"every stay has a {ONSET}, and {count:,} have {key[1]:g}, which lies outside them. "
                    f"{IF_WELL}, or say ",
                    *(Setting("missing", f"{key[1]:g}", ONSET, likely=True), "."),
                )


def label_problems(signs: collections.Counter[Any]) -> Iterator[SepsiscastError]:
    if signs["labels that never do"] > 1 and not signs["labels that turn"]:
        yield SepsiscastError(
            f"{LABEL} never changes within a stay, so it says who had sepsis, and it must say when. Make it turn 1 "
            f"six hours before onset, or give the onset's ICULOS as {ONSET}."
        )
