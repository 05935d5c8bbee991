"""The fewest people of whom a figure is given, or a value is kept in a model."""

import numpy as np

from sepsiscast.records.cohort import Cohort

FEWEST_PEOPLE = 10  # Resamples of fewer say little, and a figure of fewer is too near to being someone's.


def are_enough(cohort: Cohort, stays: np.ndarray) -> bool:
    return cohort.people_among(stays) >= FEWEST_PEOPLE


def has_enough_outcomes(cohort: Cohort) -> bool:
    return are_enough(cohort, cohort.septic) and are_enough(cohort, ~cohort.septic)


def widely_measured(cohort: Cohort, stays: np.ndarray | bool = True) -> list[str]:
    """The variables that enough of these stays' people have."""
    counts = zip(cohort.schema.names, cohort.totals[1].T, strict=True)
    return [name for name, count in counts if are_enough(cohort, stays & (count > 0))]
