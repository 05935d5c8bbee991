"""Folds by patient, stratified by site and outcome."""

import numpy as np

from sepsiscast.errors import SepsiscastError
from sepsiscast.records.cohort import Cohort
from sepsiscast.utility import Utility

FOLDS = 5
FEWEST_OF_EACH_OUTCOME = 2 * FOLDS


def shortage(cohort: Cohort, stays: np.ndarray, utility: Utility) -> str | None:
    """Why these stays are too few to cross-validate, if they are."""
    rewarded = int(np.count_nonzero(cohort.per_stay(utility.gamma(cohort.after_onset) > 0)[stays]))
    others = int((~cohort.septic[stays]).sum())
    if min(rewarded, others) >= FEWEST_OF_EACH_OUTCOME:
        return None
    return (
        f"there are too few {'septic' if rewarded <= others else 'non-septic'} patients: {rewarded} septic and "
        f"{others} non-septic, where at least {FEWEST_OF_EACH_OUTCOME} of each are needed"
    )


def draw_folds(cohort: Cohort, stays: np.ndarray, utility: Utility, seed: int) -> np.ndarray:
    """Shape (stays,): each stay's fold, or -1 outside the mask `stays`."""
    if cause := shortage(cohort, stays, utility):
        raise SepsiscastError(f"Cannot train: {cause}.")
    number_of = {site: number for number, site in enumerate(cohort.site_names)}
    sites = np.array([number_of[site] for site in cohort.sites])
    order = np.lexsort((np.random.default_rng(seed).random(len(cohort)), sites, cohort.septic))
    folds = np.full(len(cohort), -1)
    folds[order[stays[order]]] = np.arange(stays.sum()) % FOLDS
    return folds
