"""The results table: each recipe and baseline out of fold, under the stress tests, and across hospitals."""

from collections.abc import Iterator

from benchmarks.common import Bench, print_table, sites, stretched_rates
from sepsiscast.evaluation.baselines import CUT_OFFS, baseline_points, score_baselines
from sepsiscast.evaluation.stress import long_stay_utility, stretched_alarm_shares
from sepsiscast.evaluation.summary import Scored, utility_gain
from sepsiscast.training.crossval import judge_folds
from sepsiscast.training.recipes import PAPER, RECIPES, choose_recipe


def rows(bench: Bench, scored: dict[str, Scored]) -> Iterator[list[object]]:
    cohort = bench.cohort
    for name, baseline in score_baselines(cohort, PAPER.utility).items():

        def alarms_of(part, name=name):
            return baseline_points(part)[name] >= CUT_OFFS[name]

        shares = stretched_alarm_shares(cohort, alarms_of, bench.workers)
        yield [name, *baseline.summary()[2:], long_stay_utility(baseline), *stretched_rates(cohort, shares)]
    for name, recipe in (RECIPES | {"paper, 60 h": choose_recipe("paper", window=60)}).items():
        held_out = judge_folds(bench.fits(recipe), recipe, cohort)
        scored[name] = held_out.scored
        rates = stretched_rates(cohort, held_out.stretched_shares(bench.workers))
        yield [name, *held_out.scored.summary()[2:], long_stay_utility(held_out.scored), *rates]


def main() -> None:
    bench, scored = Bench(__doc__), {}
    print_table(["", "Utility", "AUROC", "AUPRC", "Long-stay", "Stretched A", "Stretched B"], rows(bench, scored))
    paper = scored.pop("paper")
    print_table(["", "Utility, less paper's"], ([name, utility_gain(paper, one)] for name, one in scored.items()))
    transfers = (
        [name, *(bench.by_site(recipe).scored.pick(stays).summary().utility for stays in sites(bench.cohort)[::-1])]
        for name, recipe in RECIPES.items()
    )
    print_table(["", "A to B", "B to A"], transfers)


if __name__ == "__main__":
    main()
