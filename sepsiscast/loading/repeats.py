"""Refusing a stay that is given twice."""

import collections

import numpy as np

from sepsiscast.errors import SepsiscastError
from sepsiscast.records.cohort import Cohort

_VALUES_THAT_IDENTIFY = 20  # Two patients can share a few values; they do not share twenty.


def refuse_repeats(cohort: Cohort) -> None:
    """A patient on both sides of a split would flatter every figure."""
    by_name = list(zip(cohort.sites, cohort.ids, strict=True))
    for keys in (by_name, cohort.digests.tolist()):
        stays_of = collections.defaultdict(list)
        for stay, key in enumerate(keys):
            stays_of[key].append(stay)
        for stays in (stays for stays in stays_of.values() if len(stays) > 1):
            measured = cohort.values_of(stays[0])[:, cohort.schema.are_measured]
            if keys is by_name or np.isfinite(measured).sum() >= _VALUES_THAT_IDENTIFY:
                twins = " and ".join(f"{cohort.ids[stay]!r} in {cohort.sites[stay]}" for stay in stays[:2])
                raise SepsiscastError(f"The same patient is given twice: {twins}.")
