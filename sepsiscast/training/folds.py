"""Folds by person, stratified by site and outcome."""

import numpy as np

from sepsiscast.errors import SepsiscastError
from sepsiscast.records.cohort import Cohort
from sepsiscast.utility import Utility

FOLDS = 5
FEWEST_OF_EACH_OUTCOME = 2 * FOLDS


def shortage(cohort: Cohort, stays: np.ndarray, utility: Utility) -> str | None:
    """Why these stays are too few to cross-validate, if they are."""
    is_rewarded = cohort.per_stay(utility.gamma(cohort.after_onset) > 0) > 0
    rewarded, others = (cohort.people_among(stays & kind) for kind in (is_rewarded, ~cohort.septic))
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
    _, first_stays, person = np.unique(cohort.people[stays], return_index=True, return_inverse=True)
    sites, septic = cohort.site_numbers[stays][first_stays], np.bincount(person, cohort.septic[stays]) > 0
    # Drawn by stay, so that the folds do not depend on what people are called.
    order = np.lexsort((np.random.default_rng(seed).random(len(cohort))[stays][first_stays], sites, septic))
    folds = np.full(len(cohort), -1)
    folds[stays] = (np.argsort(order) % FOLDS)[person]
    return folds
