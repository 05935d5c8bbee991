"""Which stays share their odds of sepsis and their cut-off."""

import numpy as np

from sepsiscast.records.cohort import Cohort
from sepsiscast.training.folds import FEWEST_OF_EACH_OUTCOME


def site_groups(cohort: Cohort, stays: np.ndarray) -> np.ndarray:
    """Shape (stays,): a number for each site, judged on these stays. Those with few of either outcome share 0.

    They may be small units of one hospital, or a folder of cases and a folder of controls.
    """
    sites = cohort.site_numbers
    septic, others = (np.bincount(sites, stays & kind) for kind in (cohort.septic, ~cohort.septic))
    return (sites + 1) * (np.minimum(septic, others) >= FEWEST_OF_EACH_OUTCOME)[sites]
