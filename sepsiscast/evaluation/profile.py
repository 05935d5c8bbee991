"""A cohort in aggregate."""

from typing import Any

import numpy as np

from sepsiscast.evaluation.privacy import are_enough, widely_measured
from sepsiscast.evaluation.stress import LONG_STAY_ROWS
from sepsiscast.records.cohort import Cohort


def profile(cohort: Cohort) -> dict[str, Any]:
    """Each variable's quartiles and measurements a day, and the lengths of stay."""
    common = widely_measured(cohort)
    variables = {
        name: {"quartiles": quartiles(measured(cohort, name)) if name in common else None, "per_day": round(rate, 3)}
        for name, rate in values_a_day(cohort).items()
        if name != "ICULOS"
    }
    long_share = float((cohort.spans > LONG_STAY_ROWS).mean())
    stay_hours = quartiles(cohort.spans) if are_enough(cohort, np.ones(len(cohort), dtype=bool)) else None
    return {"variables": variables, "stay_hours": stay_hours, "long_stay_share": round(long_share, 4)}


def values_a_day(cohort: Cohort) -> dict[str, float]:
    rates = 24 * cohort.totals[1].sum(axis=0) / cohort.spans.sum()
    return dict(zip(cohort.schema.names, rates.tolist(), strict=True))


def measured(cohort: Cohort, name: str) -> np.ndarray:
    values = cohort.column(name)
    return values[~np.isnan(values)]


def median_of(cohort: Cohort, name: str) -> float | None:
    """Of however few people, so it is for the user's eyes and not for a report."""
    return float(np.median(values)) if len(values := measured(cohort, name)) else None


def quartiles(values: np.ndarray) -> list[float]:
    return np.quantile(values, [0.25, 0.5, 0.75]).round(3).tolist()
