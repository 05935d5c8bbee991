"""A cohort in aggregate."""

from typing import Any

import numpy as np

from sepsiscast.evaluation.privacy import FEWEST_PEOPLE
from sepsiscast.evaluation.stress import LONG_STAY_ROWS
from sepsiscast.records.cohort import Cohort


def profile(cohort: Cohort) -> dict[str, Any]:
    """Each variable's quartiles and measurements a day, and the lengths of stay."""
    _, counts = cohort.totals
    variables = {}
    for column, name in enumerate(cohort.schema.names):
        if name == "ICULOS":
            continue
        values = cohort.values[:, column]
        enough = np.count_nonzero(counts[:, column]) >= FEWEST_PEOPLE
        variables[name] = {
            "quartiles": quartiles(values[~np.isnan(values)]) if enough else None,
            "per_day": round(24 * float(counts[:, column].sum()) / int(cohort.spans.sum()), 3),
        }
    long_share = float((cohort.spans > LONG_STAY_ROWS).mean())
    return {"variables": variables, "stay_hours": quartiles(cohort.spans), "long_stay_share": round(long_share, 4)}


def quartiles(values: np.ndarray) -> list[float]:
    return np.quantile(values, [0.25, 0.5, 0.75]).round(3).tolist()
