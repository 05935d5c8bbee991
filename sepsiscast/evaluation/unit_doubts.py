"""Medians that another unit would explain."""

from typing import Any

from sepsiscast.evaluation.profile import median_of
from sepsiscast.records.cohort import Cohort
from sepsiscast.schema.units import units_of

_FAR = 1.4  # A median this many times off, and near to where another unit would put it, is worth a note.


def unit_doubts(cohort: Cohort, trained: dict[str, Any]) -> dict[str, str]:
    """By variable. Some units overlap with illness too far for a run to be stopped, but a person can tell."""
    doubts = {}
    for variable in cohort.schema:
        theirs = trained.get(variable.name, {}).get("quartiles")
        if not (variable.is_measured and variable.conversions and theirs) or variable.name in cohort.findings.converted:
            continue
        if not (median := median_of(cohort, variable.name)) or 1 / _FAR < theirs[1] / median < _FAR:
            continue
        if units := [unit for unit, to in units_of(variable).items() if 0.8 < theirs[1] / median / to.scale < 1.25]:
            medians = f"{median:.3g}, against {theirs[1]:.3g} in training"
            doubts[variable.name] = f"{variable.name} has a median of {medians}. Is it in {units[0]}?"
    return doubts
