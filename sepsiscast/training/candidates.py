"""The changes that adapting can make, each cross-validated on the site's patients, and the choice among them."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from sepsiscast.evaluation.intervals import resampled_ratios
from sepsiscast.evaluation.summary import Scored
from sepsiscast.model.model import Model
from sepsiscast.records.cohort import Cohort
from sepsiscast.schema.variables import Schema
from sepsiscast.training.base_trees import BaseTrees
from sepsiscast.training.calibrating import calibrate, calibration_rows, rescale_risk
from sepsiscast.training.crossval import final_model, fit_folds, held_out, judge_folds
from sepsiscast.training.fitting import Trainer
from sepsiscast.training.folds import FOLDS, draw_folds
from sepsiscast.training.recipes import RECIPES, ROBUST, Recipe
from sepsiscast.training.shared_cohort import SharedCohort
from sepsiscast.workers import Workers

_CONFIDENCE = 0.95  # The share of resamples of people in which a change must gain.
_KEPT_OF_BASE = 0.6  # Another hospital's trees are too sure of themselves here.
_MORE_TREES = ROBUST.settings | {"num_iterations": 160, "feature_fraction": 0.15}
# A site's labels may start only some hours in, so its term may rise at first. No cut-off comes so early.
_SITE_TERM_RISES_UNTIL = 12


class Candidate(NamedTuple):
    change: str
    model: Model
    scored: Scored  # Out of fold.


def best_shown_change(
    base: Model, scores: np.ndarray, cohort: Cohort, schema: Schema, seed: int, workers: Workers
) -> Candidate:
    """The best change that is shown to gain, or else the base. `scores` are its trees', for each hour."""
    recipe, everyone = site_recipe(base, schema), np.ones(len(cohort), dtype=bool)
    folds = draw_folds(cohort, everyone, base.utility, seed)
    kept = held_out(cohort, np.zeros_like(folds), [base], scores).scored
    fair_rows = calibration_rows(recipe, cohort, everyone)

    def log_loss(scored: Scored) -> np.ndarray:
        return cohort.per_stay(-np.log(np.where(cohort.labels, scored.risks, 1 - scored.risks)) * fair_rows)

    def is_shown(gains: np.ndarray, sizes: np.ndarray) -> bool:
        return bool((resampled_ratios(gains, sizes, cohort.people) > 0).mean() >= _CONFIDENCE)

    models = [calibrate(base, recipe, cohort, folds != fold, scores) for fold in range(FOLDS)]
    recalibrated = Candidate(
        "Refitted the stay term, the calibration and the threshold. More trees showed no further gain.",
        calibrate(base, recipe, cohort, everyone, scores),
        held_out(cohort, folds, models, scores).scored,
    )
    boosted = with_more_trees(base, scores, cohort, recipe, seed, workers)
    shown = [each for each in (recalibrated, boosted) if is_shown(*each.scored.utility_terms(over=kept))]
    if shown:  # Log loss tells the two apart with far less noise than utility does.
        return min(shown, key=lambda candidate: log_loss(candidate.scored).sum())

    models = [rescale_risk(base, recipe, cohort, folds != fold, scores) for fold in range(FOLDS)]
    rescaled = replace(kept, risks=held_out(cohort, folds, models, scores).scored.risks)
    if is_shown(log_loss(kept) - log_loss(rescaled), cohort.lengths):
        change = "Refitted the calibration. Kept the base model's alarms: these patients show no clear gain."
        return Candidate(change, rescale_risk(base, recipe, cohort, everyone, scores), rescaled)
    return Candidate("Kept the base model's behaviour: these patients show no clear gain.", base, kept)


def with_more_trees(
    base: Model, scores: np.ndarray, cohort: Cohort, recipe: Recipe, seed: int, workers: Workers
) -> Candidate:
    trainer = Trainer(SharedCohort(cohort), recipe, seed, workers, BaseTrees(base, scores, _KEPT_OF_BASE))
    fits = fit_folds(trainer, nested=True, whole=True)
    change = "Added trees, and refitted the stay term, the calibration and the threshold."
    return Candidate(change, final_model(fits, recipe, cohort), judge_folds(fits, recipe, cohort).scored)


def site_recipe(base: Model, schema: Schema) -> Recipe:
    recipe = RECIPES.get(base.recipe, ROBUST)
    return replace(
        recipe,
        settings=_MORE_TREES,
        utility=base.utility,
        schema=schema,
        is_calibrated=True,
        degrades=False,
        rises_until=max(recipe.rises_until, _SITE_TERM_RISES_UNTIL),
    )
