"""The fewest people of whom a figure is given, or a value is kept in a model."""

import numpy as np

from sepsiscast.records.cohort import Cohort

FEWEST_PEOPLE = 10  # Resamples of fewer say little, and a figure of fewer is too near to being someone's.


def are_enough(cohort: Cohort, stays: np.ndarray) -> bool:
    return len(np.unique(cohort.people[stays])) >= FEWEST_PEOPLE


def has_enough_outcomes(cohort: Cohort) -> bool:
    return are_enough(cohort, cohort.septic) and are_enough(cohort, ~cohort.septic)
