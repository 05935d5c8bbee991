"""How far scores move when an export's gaps are filled."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from benchmarks.common import print_table
from sepsiscast.evaluation.summary import Scored
from sepsiscast.records.cohort import Cohort


def filled_forwards(cohort: Cohort) -> Cohort:
    is_source = ~np.isnan(cohort.values) | cohort.starts[:, None]
    sources = np.maximum.accumulate(np.where(is_source, np.arange(len(is_source), dtype=np.int32)[:, None], 0))
    return replace(cohort, values=np.take_along_axis(cohort.values, sources, axis=0))


def filling_table(cohort: Cohort, score: Callable[[Cohort], Scored]) -> None:
    """Gaps filled as exports fill them, with the cohort's own medians and means."""
    measured = np.ma.masked_invalid(cohort.values)
    medians, means = (each(measured, axis=0).filled(np.nan) for each in (np.ma.median, np.ma.mean))

    def filled(gappy: Cohort, fillers: np.ndarray) -> Cohort:
        return replace(gappy, values=np.where(np.isnan(gappy.values), fillers, gappy.values))

    clean, forwards = score(cohort), filled_forwards(cohort)
    versions = {"no": cohort, "forwards": forwards, "forwards, then medians": filled(forwards, medians)}
    rows = []
    for name, version in (versions | {"with means": filled(cohort, means)}).items():
        scored = score(version)
        ratio, moved = scored.alarms.mean() / clean.alarms.mean(), np.count_nonzero(scored.risks != clean.risks)
        rows.append([name, scored.utility_estimate(), f"{scored.alarms.mean():.1%}", f"{ratio:.2f}", f"{moved:,}"])
    print_table(["Filled", "Utility", "Hours that alarm", "Times the clean share", "Risks that move"], rows)
