"""Blood pressures in each other's columns. Each value is then possible, and only their order shows it."""

import collections
from collections.abc import Iterator
from typing import Any

import numpy as np

from sepsiscast.errors import SepsiscastError
from sepsiscast.records.cohort import Cohort

# The higher, the lower, and the fewest stays that show a swap. A mean may come from a line, and the others from a cuff.
_ORDERS = (("SBP", "DBP", 1), ("SBP", "MAP", 3), ("MAP", "DBP", 3))
_FEWEST_HOURS = 6
_NEARLY_ALL = 0.9


def pressure_signs(cohort: Cohort) -> collections.Counter[Any]:
    """For each pair, the stays that have both, and those in which they are the wrong way round."""
    signs = collections.Counter[Any]()
    for higher, lower, _ in _ORDERS:
        gaps = cohort.column(higher) - cohort.column(lower)
        hours, wrong = (np.add.reduceat(rows, cohort.offsets[:-1], dtype=int) for rows in (~np.isnan(gaps), gaps < 0))
        has_both = hours >= _FEWEST_HOURS
        signs[f"{higher} with {lower}"] = int(has_both.sum())
        signs[f"{higher} below {lower}"] = int((has_both & (wrong >= _NEARLY_ALL * hours)).sum())
    return signs


def pressure_problems(signs: collections.Counter[Any]) -> Iterator[SepsiscastError]:
    for higher, lower, fewest_stays in _ORDERS:
        swapped = signs[f"{higher} below {lower}"]
        if swapped >= fewest_stays and swapped > signs[f"{higher} with {lower}"] / 2:
            yield SepsiscastError(
                f"{higher} is nearly always below {lower}, so blood pressures seem to be swapped. SBP is the highest, "
                "then MAP, then DBP. Mend the export, or map each to the right name."
            )
            return
