"""Fitting a model to one site. A change is made only where the site's own patients show that it helps."""

import math
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from sepsiscast.errors import SepsiscastError
from sepsiscast.evaluation.alarms import episode_rate
from sepsiscast.evaluation.budget import threshold_for_episodes
from sepsiscast.evaluation.intervals import Estimate, ratio, resampled_ratios
from sepsiscast.evaluation.profile import profile
from sepsiscast.evaluation.summary import Scored, utility_gain
from sepsiscast.model.model import Model
from sepsiscast.records.cohort import Cohort
from sepsiscast.scoring.batch import score_cohort, tree_scores_in_parallel
from sepsiscast.training.calibrating import calibrate, rescale_risk
from sepsiscast.training.crossval import final_model, fit_folds, held_out, judge_folds
from sepsiscast.training.fitting import Start, Trainer
from sepsiscast.training.folds import FOLDS, draw_folds, shortage
from sepsiscast.training.provenance import describe_data, versions
from sepsiscast.training.recipes import RECIPES, ROBUST, Recipe
from sepsiscast.training.study import Study
from sepsiscast.workers import Workers

_CONFIDENCE = 0.8  # The share of patient resamples in which a change must gain.
_KEPT_OF_BASE = 0.6  # Another hospital's trees are too sure of themselves here.
_MORE_TREES = ROBUST.boosters[0] | {"num_iterations": 256}


@dataclass(frozen=True)
class Adaptation:
    """`before`, `after` and `gain` are out-of-fold utilities, where there were labels enough to find them."""

    model: Model
    change: str
    before: Estimate | None = None
    after: Estimate | None = None
    gain: Estimate | None = None
    already_seen: int = 0  # Stays that the base was trained on, which were left out.
    episodes_per_100_days: float = math.nan


class _Candidate(NamedTuple):
    change: str
    model: Model
    scored: Scored  # Out of fold.


def adapt_model(base: Model, cohort: Cohort, budget: float | None, seed: int, workers: Workers) -> Adaptation:
    if not cohort.labelled and budget is None:
        raise SepsiscastError("These records have no labels. Add them, or give a budget with --alarms-per-100-days.")
    cohort = cohort.where(cohort.counted_rows(base.utility.late))
    unseen = ~np.isin(cohort.digests, base.trained_on) | (not cohort.labelled)
    cause = shortage(cohort, unseen, base.utility) if cohort.labelled else "there are no labels"
    if cause:
        kept = Scored(cohort, *score_cohort(base, cohort, workers), base.utility)
        chosen = _Candidate(f"Kept the base model's trees and calibration, as {cause}.", base, kept)
    else:
        kept, chosen = _choose(base, cohort.pick(unseen), seed, workers)
    change, model, scored = chosen
    if budget is not None:
        model = model.with_policy(threshold=threshold_for_episodes(scored.cohort, scored.risks, budget))
        scored = replace(scored, alarms=scored.risks > model.threshold)
        change += " Then set the threshold to the budget."
    step = {"change": change, "alarms_per_100_days": budget, "seed": seed, "versions": versions()}
    history = [*base.provenance.get("adaptations", []), step | {"data": describe_data(scored.cohort)}]
    model = replace(model, name=f"{base.name}-adapted", provenance=base.provenance | {"adaptations": history})
    if chosen.model is not base:
        model.provenance["profile"] = profile(scored.cohort)
        model = replace(model, trained_on=np.union1d(base.trained_on, scored.cohort.digests))
    outcome = Adaptation(model, change, already_seen=int((~unseen).sum()), episodes_per_100_days=episode_rate(scored))
    if cause:
        return outcome
    before, after = (ratio(*each.utility_terms()) for each in (kept, scored))
    return replace(outcome, before=before, after=after, gain=utility_gain(kept, scored))


def _choose(base: Model, cohort: Cohort, seed: int, workers: Workers) -> tuple[Scored, _Candidate]:
    """The base model's answers, and the best change that is shown to gain."""
    recipe, everyone = _recipe_for(base), np.ones(len(cohort), dtype=bool)
    scores = tree_scores_in_parallel(base, cohort, workers)
    folds = draw_folds(cohort, everyone, base.utility, seed)
    kept = held_out(cohort, np.zeros_like(folds), [base], scores).scored

    models = [calibrate(base, recipe, cohort, folds != fold, scores) for fold in range(FOLDS)]
    recalibrated = _Candidate(
        "Refitted the calibration, the stay-length term and the threshold. More trees showed no further gain.",
        calibrate(base, recipe, cohort, everyone, scores),
        held_out(cohort, folds, models, scores).scored,
    )
    start = Start(base, scores, _KEPT_OF_BASE)
    fits = fit_folds(Trainer(Study(cohort), recipe, seed, workers, start), nested=True, whole=True)
    boosted = _Candidate(
        "Added trees, and refitted the calibration, the stay-length term and the threshold.",
        final_model(fits, recipe, cohort),
        judge_folds(fits, recipe, cohort).scored,
    )
    shown = [each for each in (recalibrated, boosted) if _is_shown(*each.scored.utility_terms(over=kept))]
    if shown:  # Log loss tells the two apart with far less noise than utility does.
        return kept, min(shown, key=lambda candidate: _log_loss(candidate.scored).sum())

    models = [rescale_risk(base, cohort, folds != fold, scores) for fold in range(FOLDS)]
    rescaled = replace(kept, risks=held_out(cohort, folds, models, scores).scored.risks)
    if _is_shown(cohort.per_stay(_log_loss(kept) - _log_loss(rescaled)), cohort.lengths):
        change = "Refitted the calibration. Kept the base model's alarms: this data is too small to show a gain."
        return kept, _Candidate(change, rescale_risk(base, cohort, everyone, scores), rescaled)
    return kept, _Candidate("Kept the base model's behaviour: this data is too small to show a gain.", base, kept)


def _recipe_for(base: Model) -> Recipe:
    recipe = RECIPES.get(base.recipe, ROBUST)
    return replace(
        recipe,
        features=base.features,
        utility=base.utility,
        boosters=(_MORE_TREES,),
        correction=recipe.correction or 0.0,
    )


def _is_shown(gains: np.ndarray, sizes: np.ndarray) -> bool:
    return bool((resampled_ratios(gains, sizes) > 0).mean() >= _CONFIDENCE)


def _log_loss(scored: Scored) -> np.ndarray:
    return -np.log(np.where(scored.cohort.labels, scored.risks, 1 - scored.risks))
