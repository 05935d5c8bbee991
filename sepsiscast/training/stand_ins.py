"""What stands in for a variable until it is first measured."""

import numpy as np

from sepsiscast.evaluation.privacy import widely_measured
from sepsiscast.records.cohort import Cohort
from sepsiscast.schema.variables import Schema


def means(cohort: Cohort, stays: np.ndarray, schema: Schema) -> np.ndarray:
    """Shape (variables,): the mean of all measurements, and 0 if there are none."""
    sums, counts = (totals.sum(axis=0) for totals in _totals(cohort, stays, schema))
    return sums / np.maximum(counts, 1)


def medians(cohort: Cohort, stays: np.ndarray, schema: Schema) -> np.ndarray:
    """Shape (variables,): the median patient's mean. The sickest are measured most, so a plain mean looks ill."""
    found = []
    for variable, sums, counts in zip(
        schema.variables, *(each.T for each in _totals(cohort, stays, schema)), strict=True
    ):
        per_stay = sums[counts > 0] / counts[counts > 0]
        is_yes_or_no = (variable.low, variable.high) == (0, 1)  # Then a mean keeps "unknown" apart from both.
        found.append((np.mean if is_yes_or_no else np.median)(per_stay if len(per_stay) else variable.normal or 0.0))
    return np.array(found)


def _totals(cohort: Cohort, stays: np.ndarray, schema: Schema) -> list[np.ndarray]:
    """A variable of few people counts as never measured: the model would hold one patient's value."""
    columns = np.array([cohort.schema.index(name) for name in schema.names], dtype=int)
    sums, counts = (totals[stays][:, columns] for totals in cohort.totals)
    is_common = np.isin(schema.names, widely_measured(cohort, stays))
    return [sums * is_common, counts * is_common]
