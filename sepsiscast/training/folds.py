"""Folds by patient, stratified by site and outcome."""

import numpy as np

from sepsiscast.errors import SepsiscastError
from sepsiscast.records.cohort import Cohort
from sepsiscast.utility import Utility

FOLDS = 5
FEWEST_OF_EACH_OUTCOME = 2 * FOLDS


def shortage(cohort: Cohort, utility: Utility) -> str | None:
    """Why a cohort is too small to cross-validate, if it is."""
    rewarded = int(np.count_nonzero(cohort.per_stay(utility.gamma(cohort.after_onset) > 0)))
    others = int((~cohort.septic).sum())
    if min(rewarded, others) >= FEWEST_OF_EACH_OUTCOME:
        return None
    return (
        f"there are too few {'septic' if rewarded < others else 'non-septic'} patients: {rewarded} septic and "
        f"{others} non-septic, where at least {FEWEST_OF_EACH_OUTCOME} of each are needed"
    )


def draw_folds(cohort: Cohort, utility: Utility, seed: int) -> np.ndarray:
    """Shape (stays,): each stay's fold."""
    if cause := shortage(cohort, utility):
        raise SepsiscastError(f"Cannot train: {cause}.")
    _, sites = np.unique(cohort.sites.astype(str), return_inverse=True)
    order = np.lexsort((np.random.default_rng(seed).random(len(cohort)), sites, cohort.septic))
    folds = np.empty(len(cohort), dtype=int)
    folds[order] = np.arange(len(cohort)) % FOLDS
    return folds
