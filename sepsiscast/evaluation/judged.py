"""Who is judged: the flow of stays and hours into a report."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from sepsiscast.errors import SepsiscastError
from sepsiscast.records.cohort import Cohort


class JudgedRecords(NamedTuple):
    """All of the records, and the hours of them that are judged: those at which a warning could help."""

    whole: Cohort
    rows: np.ndarray  # A mask of `whole`.
    cohort: Cohort  # Those rows. Its flow counts the stays left out.


def judged_records(cohort: Cohort, late: float) -> JudgedRecords:
    rows, on_admission = cohort.counted_rows(late), cohort.admitted_septic
    if not rows.any():
        raise SepsiscastError(
            "Every stay was septic on admission or is charted only after onset, so none can be judged."
        )
    steps = {
        "Left out: onset at or before admission": on_admission,
        "Left out: charted only long after onset": (cohort.per_stay(rows) == 0) & ~on_admission,
    }
    flow = cohort.findings.flow or (("Stays read", len(cohort)),)
    flow += tuple((step, int(stays.sum())) for step, stays in steps.items() if stays.any())
    return JudgedRecords(cohort, rows, replace(cohort.where(rows), findings=replace(cohort.findings, flow=flow)))
