"""Rules that need no training: the clock, SIRS, qSOFA and NEWS, at their usual cut-offs."""

import numpy as np

from sepsiscast.evaluation.summary import Scored
from sepsiscast.featurising import FeatureSet
from sepsiscast.records.cohort import Cohort
from sepsiscast.schema.variables import NAMES
from sepsiscast.scoring.batch import feature_blocks
from sepsiscast.utility import Utility
from sepsiscast.workers import Workers

# An hour alarms at this value or above. The clock's is the one that suits the public data.
CUT_OFFS = {"clock": 56, "SIRS": 2, "qSOFA": 2, "NEWS": 5}
_NORMAL = {"HR": 75, "O2Sat": 98, "Temp": 37, "SBP": 120, "Resp": 16, "PaCO2": 40, "WBC": 8}
_UNTIL_MEASURED = np.array([_NORMAL.get(name, 1.0) for name in NAMES])
_FEATURES = FeatureSet()
_COLUMNS = [_FEATURES.names.index("ICULOS" if name == "clock" else name) for name in CUT_OFFS]


def baseline_points(cohort: Cohort) -> np.ndarray:
    """Shape (hours, 4), from each variable's latest value. One not yet measured counts as normal."""
    return np.concatenate([block[:, _COLUMNS] for block in feature_blocks(_FEATURES, _UNTIL_MEASURED, cohort)])


def score_baselines(cohort: Cohort, utility: Utility, workers: Workers) -> dict[str, Scored]:
    parts = list(cohort.parts(1 << 15))
    points = np.concatenate(list(workers.local.map(baseline_points, parts, "Baselines", len(parts))))
    return {
        name: Scored(cohort, column, column >= cut_off, utility)
        for (name, cut_off), column in zip(CUT_OFFS.items(), points.T.astype(float, order="C"), strict=True)
    }
