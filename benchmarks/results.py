"""The results on the public data: each recipe and baseline out of fold, across hospitals, and under stress."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from benchmarks.common import Bench, print_table
from benchmarks.filling import filling_table
from sepsiscast.evaluation.alerts import alert_load, alerts_under
from sepsiscast.evaluation.baselines import CUT_OFFS, baseline_points, score_baselines
from sepsiscast.evaluation.stress import long_stay_utility, stretched_alarm_rate, stretched_alarm_shares
from sepsiscast.evaluation.summary import Scored, utility_gain
from sepsiscast.records.cohort import Cohort
from sepsiscast.scoring.batch import tree_scores
from sepsiscast.training.crossval import held_out
from sepsiscast.training.recipes import LEADERBOARD, PAPER, RECIPES, ROBUST

LAST_UNDISTORTED_HOUR = 36


def early_hours(bench: Bench, scored: Scored) -> list[Scored]:
    """One for each hospital."""
    is_early = bench.cohort.hours <= LAST_UNDISTORTED_HOUR
    return [scored.where(is_early & stays[bench.cohort.stay_of_row]) for stays in bench.sites.values()]


def row(bench: Bench, name: str, scored: Scored, stretched_shares: np.ndarray) -> list[object]:
    _, _, utility, auroc, auprc = scored.summary()
    rates = (stretched_alarm_rate(stretched_shares[stays]).value for stays in bench.sites.values())
    figures = auroc.value, auprc.value, long_stay_utility(scored).value, *rates
    return [name, utility, *(f"{figure:.3f}" for figure in figures)]


def rows(bench: Bench) -> Iterator[list[object]]:
    for name, recipe in RECIPES.items():
        judged = bench.out_of_fold(recipe)
        yield row(bench, f"`{name}`", judged.scored, judged.stretched_shares(bench.workers))
    for name, scored in score_baselines(bench.cohort, PAPER.utility).items():

        def alarms_of(part: Cohort, name: str = name) -> np.ndarray:
            return baseline_points(part)[name] >= CUT_OFFS[name]

        yield row(bench, name, scored, stretched_alarm_shares(bench.cohort, alarms_of, bench.workers))


def early_rows(bench: Bench) -> Iterator[list[object]]:
    for recipe in (ROBUST, LEADERBOARD):
        parts = (part for how in (bench.out_of_fold, bench.by_site) for part in early_hours(bench, how(recipe).scored))
        yield [f"`{recipe.name}`", *(f"{part.summary().auroc.value:.3f}" for part in parts)]
    news = [
        f"{part.summary().auroc.value:.3f}"
        for part in early_hours(bench, score_baselines(bench.cohort, PAPER.utility)["NEWS"])
    ]
    yield ["NEWS", *news, *news]


def hold_rows(bench: Bench) -> Iterator[list[object]]:
    judged = bench.out_of_fold(ROBUST)
    for hold in (1, 2, 3):
        policy, parts = replace(judged.policy, hold=hold), early_hours(bench, judged.scored)
        loads = (alert_load(part.cohort, alerts_under(policy, part.cohort, part.risks, part.alarms)) for part in parts)
        yield [hold, *(f"{load:.1f}" for load in loads)]


def robust_on(bench: Bench, version: Cohort) -> Scored:
    """Another version of the same stays, each scored by its own fold's model."""
    judged, scores = bench.out_of_fold(ROBUST), np.empty(len(version.values))
    for fold, model in enumerate(judged.models):
        scores[(judged.folds == fold)[version.stay_of_row]] = tree_scores(model, version.pick(judged.folds == fold))
    return held_out(version, judged.folds, judged.models, scores).scored


def main() -> None:
    bench = Bench(__doc__)
    print_table(["", "Utility", "AUROC", "AUPRC", "Long-stay", "Stretched A", "Stretched B"], rows(bench))
    gain = utility_gain(*(bench.out_of_fold(recipe).scored for recipe in (PAPER, LEADERBOARD)))
    print(f"Utility of leaderboard, less paper's: {gain}\n")
    print_table(["AUROC, hours 1 to 36", "A", "B", "A, trained on B", "B, trained on A"], early_rows(bench))
    print_table(["Hold", "Alerts per 100 days, hours 1 to 36: A", "B"], hold_rows(bench))
    filling_table(bench.cohort, lambda version: robust_on(bench, version))


if __name__ == "__main__":
    main()
