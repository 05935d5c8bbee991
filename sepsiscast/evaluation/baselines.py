"""Rules that need no training: the clock, SIRS, qSOFA and NEWS, at their usual cut-offs."""

import numpy as np

from sepsiscast.evaluation.summary import Scored
from sepsiscast.featurising.points import bedside_points
from sepsiscast.model.policy import AlertPolicy
from sepsiscast.records.cohort import Cohort
from sepsiscast.schema.variables import GCS
from sepsiscast.utility import Utility

# An hour alarms at this value or above. The clock's is the one that suits the public data.
CUT_OFFS = {"clock": 56, "SIRS": 2, "qSOFA": 2, "NEWS": 5}
_FULLY_AWAKE = 15
_POINTS_IF_NOT_AWAKE = {"qSOFA": 1, "NEWS": 3}


def has_gcs(cohort: Cohort) -> bool:
    return GCS.name in cohort.schema and not np.isnan(cohort.column(GCS.name)).all()


def baseline_points(cohort: Cohort) -> dict[str, np.ndarray]:
    """Each of shape (hours,), from each variable's latest value. One not yet measured counts as normal."""
    points = {"clock": cohort.hours.astype(float)} | bedside_points(cohort)
    if has_gcs(cohort):
        gcs = cohort.column(GCS.name)
        latest = np.maximum.accumulate(np.where(cohort.starts | ~np.isnan(gcs), np.arange(len(gcs)), 0))
        for name, more in _POINTS_IF_NOT_AWAKE.items():
            points[name] = points[name] + more * (gcs[latest] < _FULLY_AWAKE)
    return points


def score_baselines(cohort: Cohort, utility: Utility) -> dict[str, Scored]:
    points = baseline_points(cohort)
    alarms = {name: AlertPolicy(least - 1).alarms(points[name]) for name, least in CUT_OFFS.items()}
    return {name: Scored(cohort, points[name], alarms[name], utility) for name in CUT_OFFS}
