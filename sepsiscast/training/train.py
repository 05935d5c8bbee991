"""From labelled records to a finished model, with its cross-validated result."""

import itertools
import logging
from dataclasses import replace

from sepsiscast.model.model import Model
from sepsiscast.training.crossval import HeldOut, final_model, fit_folds, judge_folds
from sepsiscast.training.fitting import Trainer
from sepsiscast.training.provenance import provenance
from sepsiscast.utility import normalised_utility

log = logging.getLogger(__name__)

_L1_GRID, _L2_GRID = (5, 40), (50, 400)  # Within the paper's ranges, (0, 50) and (0, 500).


def train_model(trainer: Trainer, *, tune: bool = False) -> tuple[Model, HeldOut]:
    """With `tune`, L1 and L2 are searched on the same folds that give the result, as in the paper."""
    cohort, recipes = trainer.cohort, [trainer.recipe]
    if tune:
        grid = itertools.product(_L1_GRID, _L2_GRID)
        recipes = [trainer.recipe.with_settings(lambda_l1=l1, lambda_l2=l2) for l1, l2 in grid]
    best = None
    for recipe in recipes:
        fits = fit_folds(replace(trainer, recipe=recipe), nested=True, whole=True)
        judged = judge_folds(fits, recipe, cohort)
        utility = normalised_utility(judged.scored.gamma, judged.scored.alarms)
        if tune:
            log.info("L1 {lambda_l1}, L2 {lambda_l2}: utility {:.4f}".format(utility, **recipe.settings))
        if best is None or utility > best[0]:
            best = utility, recipe, fits, judged
    assert best
    _, recipe, fits, judged = best
    model = final_model(fits, recipe, cohort)
    return replace(model, provenance=provenance(recipe, trainer.seed, cohort, judged)), judged
