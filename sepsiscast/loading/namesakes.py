"""Stays that share an identifier across sites. Exports of two years may hold one person, and two hospitals do not."""

import itertools
from dataclasses import replace

import numpy as np

from sepsiscast.records.cohort import Cohort

_YEARS_APART = 2
_VALUES_IN_COMMON = 10


def with_namesakes_joined(cohort: Cohort) -> Cohort:
    """Those that seem to be one person become one subject, so that no split parts them."""
    if len(cohort.site_names) < 2:
        return cohort
    subjects = np.full(len(cohort), "", object) if cohort.subjects is None else cohort.subjects.copy()
    stays_named: dict[str, list[int]] = {}
    for stay in np.flatnonzero(subjects == "").tolist():
        stays_named.setdefault(cohort.ids[stay], []).append(stay)
    ages, sexes = cohort.first_values("Age"), cohort.first_values("Gender")
    for name, stays in stays_named.items():
        for pair in itertools.combinations(stays, 2):
            if _seem_one_person(cohort, pair, ages, sexes):
                subjects[list(pair)] = name
    return replace(cohort, subjects=subjects) if (subjects != "").any() else cohort


def _seem_one_person(cohort: Cohort, pair: tuple[int, int], ages: np.ndarray, sexes: np.ndarray) -> bool:
    """By age and sex or, where no age is given, by opening with the same values."""
    one, other = map(cohort.values_of, pair)
    age, sex = (facts[pair[0]] - facts[pair[1]] for facts in (ages, sexes))
    if not np.isnan(age):
        return abs(age) <= _YEARS_APART and not abs(sex) > 0
    hours = min(len(one), len(other))
    gaps = (one[:hours] - other[:hours])[:, cohort.schema.are_measured]
    return int((gaps == 0).sum()) >= max(_VALUES_IN_COMMON, int((np.abs(gaps) > 0).sum()))
