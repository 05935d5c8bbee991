"""How a hospital's data differs from a model's training data."""

from typing import Any

from sepsiscast.records.cohort import Cohort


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
            notes += ["measured less" if ours["per_day"] else "not measured"] * (
                2 * ours["per_day"] < theirs["per_day"]
            )
        about = {"name": name, "unit": variable.unit, "is_fixed": variable.kind == "fixed"}
        rows.append(about | {"here": ours, "training": theirs, "notes": notes})
    return rows
