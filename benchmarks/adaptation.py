"""Adapting a model trained on one hospital to the other, scored on that hospital's remaining stays."""

import time
from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from benchmarks.common import Bench, print_table, sites
from sepsiscast.evaluation.alarms import episode_rate
from sepsiscast.evaluation.budget import threshold_for_episodes
from sepsiscast.evaluation.stress import stretched_alarm_shares
from sepsiscast.evaluation.summary import Scored
from sepsiscast.model.model import Model
from sepsiscast.records.cohort import Cohort
from sepsiscast.scoring.batch import score_cohort
from sepsiscast.training.adapt import adapt_model
from sepsiscast.training.crossval import final_model, fit_folds, judge_folds
from sepsiscast.training.fitting import Trainer
from sepsiscast.training.recipes import ROBUST
from sepsiscast.training.study import Study
from sepsiscast.utility import normalised_utility
from sepsiscast.workers import Workers

STAYS_STRETCHED = 2000
DRAWS = {250: 6, 1000: 5, 4000: 5}
BUDGETS, BUDGET_STAYS, BUDGET_DRAWS = (5, 10, 20, 40), 2000, 100


def scored_by(model: Model, cohort: Cohort) -> Scored:
    return Scored(cohort, *score_cohort(model, cohort, Workers()), model.utility)


def utility(scored: Scored) -> float:
    return normalised_utility(scored.gamma, scored.alarms)


def draw(site: Cohort, size: int, seed: int) -> np.ndarray:
    return np.random.default_rng([size, seed]).permutation(len(site)) < size


def stretched_rate(model: Model, cohort: Cohort) -> float:
    some = cohort.pick(draw(cohort, STAYS_STRETCHED, 0))
    return np.nanmean(stretched_alarm_shares(some, lambda part: score_cohort(model, part)[1], Workers()))


def utility_rows(bench: Bench, name: str, base: Model, site: Cohort) -> Iterator[list[object]]:
    transferred = scored_by(base, site)
    whole = judge_folds(bench.fits(ROBUST, site=site), ROBUST, site).scored
    for size, draws in DRAWS.items():
        results, rates = [], []
        for seed in range(bench.seed, bench.seed + draws):
            local = draw(site, size, seed)
            started = time.perf_counter()
            adapted = adapt_model(base, site.pick(local), None, seed, bench.workers).model
            seconds, alone = time.perf_counter() - started, np.nan
            if size == max(DRAWS):
                fits = fit_folds(
                    Trainer(Study(site.pick(local)), ROBUST, seed, bench.workers), nested=False, whole=True
                )
                alone = utility(scored_by(final_model(fits, ROBUST, site.pick(local)), site.pick(~local)))
            after = utility(scored_by(adapted, site.pick(~local)))
            results.append([utility(transferred.pick(~local)), after, alone, utility(whole.pick(~local)), seconds])
            rates.append(stretched_rate(adapted, site.pick(~local)))
        before, after, alone, ceiling, seconds = np.mean(results, axis=0)
        worst = min(result[1] - result[0] for result in results)
        utilities = (f"{figure:.3f}".replace("nan", "") for figure in (before, after, worst, alone, ceiling))
        yield [
            name,
            f"{size:,}",
            draws,
            *utilities,
            f"{(after - before) / (ceiling - before):.0%}",
            f"{np.mean(rates):.2f}",
            f"{seconds:.0f} s",
        ]


def budget_rows(bench: Bench, name: str, base: Model, site: Cohort) -> Iterator[list[object]]:
    scored = scored_by(base, site)
    for budget in BUDGETS:
        misses = []
        for seed in range(bench.seed, bench.seed + BUDGET_DRAWS):
            local = draw(site, BUDGET_STAYS, seed)
            threshold = threshold_for_episodes(scored.cohort.pick(local), scored.pick(local).risks, budget)
            others = scored.pick(~local)
            misses.append(abs(episode_rate(replace(others, alarms=others.risks > threshold)) / budget - 1))
        yield [name, budget, f"{np.mean(misses):.0%}", sum(miss <= 0.15 for miss in misses)]


def main() -> None:
    bench = Bench(__doc__)
    directions = list(
        zip(
            ("B to A", "A to B"), bench.by_site(ROBUST).models, map(bench.cohort.pick, sites(bench.cohort)), strict=True
        )
    )
    header = ["", "Budget", "Mean miss", f"Draws of {BUDGET_DRAWS} within 15%"]
    print_table(header, (row for direction in directions for row in budget_rows(bench, *direction)))
    header = [
        "",
        "Local stays",
        "Draws",
        "Before",
        "After",
        "Worst change",
        "Local alone",
        "Whole hospital",
        "Gap closed",
        "Stretched after",
        "Time",
    ]
    print_table(header, (row for direction in directions for row in utility_rows(bench, *direction)))


if __name__ == "__main__":
    main()
