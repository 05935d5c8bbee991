"""`robust` without each feature group that it uses, and with each that it does not, on the same folds.

To save two thirds of the fits, a fold's threshold comes from the other folds' scores without nesting.
"""

from collections.abc import Iterator
from dataclasses import replace

from benchmarks.common import Bench, print_table, stretched_rates
from sepsiscast.evaluation.metrics import areas
from sepsiscast.evaluation.stress import long_stay_utility
from sepsiscast.evaluation.summary import utility_gain
from sepsiscast.training.calibrating import calibrate
from sepsiscast.training.crossval import HeldOut, held_out
from sepsiscast.training.recipes import ROBUST, Recipe


def judge(bench: Bench, recipe: Recipe) -> HeldOut:
    fits = bench.fits(recipe, nested=recipe is ROBUST)  # The results table has already fitted that one.
    scores = fits.out_of_fold(bench.cohort)
    models = [
        calibrate(fit.model, recipe, bench.cohort, fits.folds != fold, scores) for fold, fit in enumerate(fits.singles)
    ]
    return held_out(bench.cohort, fits.folds, models, scores)


def rows(bench: Bench) -> Iterator[list[object]]:
    groups = [feature.group for feature in ROBUST.features.described]
    recipes = {"as shipped": ROBUST}
    for group in sorted(set(groups), key=lambda group: (group in ROBUST.without, groups.index(group))):
        name = f"{'with' if group in ROBUST.without else 'without'} `{group}` ({groups.count(group)})"
        recipes[name] = replace(ROBUST, without=tuple(sorted(set(ROBUST.without) ^ {group})))
    shipped = judge(bench, ROBUST)
    for name, recipe in recipes.items():
        judged = shipped if recipe is ROBUST else judge(bench, recipe)
        scored, rates = judged.scored, stretched_rates(bench.cohort, judged.stretched_shares(bench.workers))
        figures = areas(bench.cohort.labels, scored.risks)[0], long_stay_utility(scored).value, max(rates).value
        yield [name, utility_gain(shipped.scored, scored), *(f"{figure:.3f}" for figure in figures)]


if __name__ == "__main__":
    print_table(
        ["Features", "Change in utility", "AUROC", "Long-stay", "Stretched, worse hospital"], rows(Bench(__doc__))
    )
