"""A report's table of patients."""

from typing import Any

import numpy as np

from sepsiscast.evaluation.privacy import are_enough
from sepsiscast.evaluation.profile import quartiles
from sepsiscast.records.cohort import Cohort
from sepsiscast.schema.variables import MALE


def patient_table(cohort: Cohort) -> dict[str, dict[str, Any]]:
    """For all stays and for each outcome: counts, quartiles and shares. A figure of too few people is None."""
    amounts = {
        "age": cohort.first_values("Age"),
        "hours_before_icu": np.maximum(-cohort.first_values("HospAdmTime"), 0),
        "hours_counted": cohort.spans,
        "onset_hour": cohort.onsets,
    }
    flags = {
        "female": np.abs(cohort.first_values("Gender") - MALE),
        "medical": cohort.first_values("Unit1"),
        "surgical": cohort.first_values("Unit2"),
    }
    groups = {"All": np.ones(len(cohort), dtype=bool)}
    groups |= {"Septic": cohort.septic, "Non-septic": ~cohort.septic} if cohort.labelled else {}
    table: dict[str, dict[str, Any]] = {}
    for group, stays in groups.items():
        table[group] = {"stays": stays.sum(), "people": cohort.people_among(stays)}
        for name, values in (amounts | flags).items():
            known, summarise = stays & ~np.isnan(values), np.mean if name in flags else quartiles
            table[group][name] = summarise(values[known]) if are_enough(cohort, known) else None
    return table


def admission_years(cohort: Cohort) -> list[str] | None:
    """The first and the last, where admissions have dates."""
    if cohort.admissions is None:
        return None
    years = cohort.admissions.astype("datetime64[Y]")
    known = ~np.isnat(years)
    return [str(years[known].min()), str(years[known].max())] if are_enough(cohort, known) else None
