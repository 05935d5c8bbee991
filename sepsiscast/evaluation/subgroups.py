"""Splitting a cohort by site, sex, age band and unit."""

import numpy as np

from sepsiscast.records.cohort import Cohort
from sepsiscast.schema.variables import NAMES

_AGE_BANDS = {"under 45": (0, 45), "45 to 64": (45, 65), "65 to 79": (65, 80), "80 and over": (80, np.inf)}


def subgroups(cohort: Cohort) -> list[tuple[str, str, np.ndarray]]:
    """Each group that has a patient: its kind, its name and a mask of its stays."""
    age, sex, medical, surgical = (
        np.fmax.reduceat(cohort.values[:, NAMES.index(name)], cohort.offsets[:-1])
        for name in ("Age", "Gender", "Unit1", "Unit2")
    )
    kinds = {
        "Site": {site: cohort.sites == site for site in cohort.site_names},
        "Sex": {"female": sex == 0, "male": sex == 1},
        "Age": {name: (age >= low) & (age < high) for name, (low, high) in _AGE_BANDS.items()},
        "Unit": {"medical": medical == 1, "surgical": (surgical == 1) & (medical != 1)},
    }
    groups = []
    for kind, masks in kinds.items():
        rest = ~np.any(list(masks.values()), axis=0)
        groups += [(kind, name, mask) for name, mask in [*masks.items(), ("other or unknown", rest)] if mask.any()]
    return groups
