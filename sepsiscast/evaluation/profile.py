"""A cohort in aggregate, for telling how one hospital's data differs from another's."""

from typing import Any

import numpy as np

from sepsiscast.evaluation.intervals import FEWEST_PEOPLE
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


def differences(cohort: Cohort, here: dict[str, Any], training: dict[str, Any] | None) -> list[dict[str, Any]]:
    """A row a variable, noting a median outside the training quartiles and a rate that is far off."""
    rows = []
    for name, ours in here["variables"].items():
        variable, theirs, notes = cohort.schema[name], training and training["variables"].get(name), []
        if theirs and ours["quartiles"] and theirs["quartiles"]:
            median, (low, _, high) = ours["quartiles"][1], theirs["quartiles"]
            notes += ["higher"] * (median > high) + ["lower"] * (median < low)
        if theirs and variable.kind != "fixed":
            notes += ["measured more"] * (ours["per_day"] > 2 * theirs["per_day"])
            notes += ["measured less"] * (2 * ours["per_day"] < theirs["per_day"])
        about = {"name": name, "unit": variable.unit, "is_fixed": variable.kind == "fixed"}
        rows.append(about | {"here": ours, "training": theirs, "notes": notes})
    return rows
