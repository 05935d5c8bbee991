"""Rules that need no training: the clock, SIRS, qSOFA and NEWS, at their usual cut-offs."""

import numpy as np

from sepsiscast.evaluation.summary import Scored
from sepsiscast.featurising.description import stem
from sepsiscast.featurising.featureset import FeatureSet
from sepsiscast.model.policy import AlertPolicy
from sepsiscast.records.cohort import Cohort
from sepsiscast.schema.variables import CHALLENGE, GCS
from sepsiscast.utility import Utility

SCORES = ("SIRS", "qSOFA", "NEWS")
# An hour alarms at this value or above. The clock's is the one that suits the public data.
CUT_OFFS = {"clock": 56, "SIRS": 2, "qSOFA": 2, "NEWS": 5}
FULLY_AWAKE = 15
_POINTS_IF_NOT_AWAKE = {"qSOFA": 1, "NEWS": 3}


def has_gcs(cohort: Cohort) -> bool:
    return GCS.name in cohort.schema and not np.isnan(cohort.column(GCS.name)).all()


def baseline_points(cohort: Cohort) -> dict[str, np.ndarray]:
    """Each of shape (hours,): the models' own features, but with no stand-ins, so what is unmeasured scores nothing."""
    features = FeatureSet((*SCORES, stem(GCS.name)), schema=CHALLENGE.plus([GCS]))
    none = np.full(len(features.schema), np.nan)
    parts = [
        features.extract(none, features.new_state(), part.values_for(features.schema), part.starts)
        for part in cohort.parts(1 << 15)
    ]
    *scores, gcs = np.concatenate(parts).T.astype(float)
    points = {"clock": cohort.hours.astype(float)} | dict(zip(SCORES, scores, strict=True))
    return points | {name: points[name] + more * (gcs < FULLY_AWAKE) for name, more in _POINTS_IF_NOT_AWAKE.items()}


def score_baselines(cohort: Cohort, utility: Utility) -> dict[str, Scored]:
    points = baseline_points(cohort)
    alarms = {name: AlertPolicy(least - 1).alarms(points[name]) for name, least in CUT_OFFS.items()}
    return {name: Scored(cohort, points[name], alarms[name], utility) for name in CUT_OFFS}
