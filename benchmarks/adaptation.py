"""Adapting `robust` on random draws of a hospital's stays, scored on that hospital's other stays."""

from collections.abc import Iterator

import numpy as np

from benchmarks.common import Bench, print_table, scored_by
from sepsiscast.evaluation.alerts import alert_load, alerts_under
from sepsiscast.evaluation.budget import threshold_for_budget
from sepsiscast.evaluation.summary import Scored
from sepsiscast.model.model import Model
from sepsiscast.records.cohort import Cohort
from sepsiscast.training.adapt import Budget, adapt_model
from sepsiscast.training.crossval import final_model, fit_folds
from sepsiscast.training.fitting import Trainer
from sepsiscast.training.recipes import ROBUST
from sepsiscast.utility import normalised_utility

KNOWN_DRAWS, UNSEEN_DRAWS = {500: 10, 2000: 10}, {1000: 4, 4000: 3}  # By the number of stays drawn.
BUDGETS, BUDGET_STAYS, BUDGET_DRAWS = (5, 10, 20), 2000, 100
TOLERATED_LOSS = 0.01


def utility(scored: Scored) -> float:
    return normalised_utility(scored.gamma, scored.alarms)


def draw(cohort: Cohort, size: int, seed: int) -> np.ndarray:
    return np.random.default_rng([size, seed]).permutation(len(cohort)) < size


def known_half(cohort: Cohort) -> np.ndarray:
    return draw(cohort, len(cohort) // 2, 0)


def trained_on_half(trainer: Trainer) -> Model:
    fits = fit_folds(trainer, known_half(trainer.cohort), nested=False, whole=True)
    return final_model(fits, trainer.recipe, trainer.cohort)


def utility_rows(bench: Bench, name: str, base: Model, site: Cohort, draws: dict[int, int]) -> Iterator[list[object]]:
    unadapted = scored_by(base, site)
    for size, count in draws.items():
        results = []
        for seed in range(bench.seed, bench.seed + count):
            local = draw(site, size, seed)
            adapted = adapt_model(base, site.pick(local), base.schema, Budget(), seed, bench.workers).model
            results.append([utility(unadapted.pick(~local)), utility(scored_by(adapted, site.pick(~local)))])
        changes = np.diff(results).ravel()
        means = (f"{figure:.3f}" for figure in np.mean(results, axis=0))
        yield [name, f"{size:,}", count, *means, np.count_nonzero(changes), np.count_nonzero(changes < -TOLERATED_LOSS)]


def budget_row(bench: Bench, name: str, base: Model, site: Cohort) -> list[object]:
    scored, hits = scored_by(base, site), dict.fromkeys(BUDGETS, 0)
    for seed in range(bench.seed, bench.seed + BUDGET_DRAWS):
        local = draw(site, BUDGET_STAYS, seed)
        drawn, fresh = scored.pick(local), ~local[site.stay_of_row]
        others = site.where(fresh)
        for budget in BUDGETS:
            policy = base.with_policy(
                threshold=threshold_for_budget(drawn.cohort, drawn.risks, base.policy, budget)
            ).policy
            hits[budget] += (
                abs(alert_load(others, alerts_under(policy, others, scored.risks[fresh])) / budget - 1) <= 0.15
            )
    return [name, *hits.values()]


def main() -> None:
    bench = Bench(__doc__)
    cohort, knowing, sites = bench.cohort, bench.cached(trained_on_half, ROBUST), bench.sites.items()
    known = [(f"{name}, known", knowing, cohort.pick(stays & ~known_half(cohort))) for name, stays in sites]
    models = bench.by_site(ROBUST).models
    unseen = [
        (f"{name}, unseen", model, cohort.pick(stays)) for (name, stays), model in zip(sites, models, strict=True)
    ]
    header = [f"Draws of {BUDGET_DRAWS} within 15%", *(f"Budget {budget}" for budget in BUDGETS)]
    print_table(header, (budget_row(bench, *case) for case in unseen))
    cases = [*((*case, KNOWN_DRAWS) for case in known), *((*case, UNSEEN_DRAWS) for case in unseen)]
    header = ["Hospital", "Stays", "Draws", "Before", "After", "Changed", f"Lost over {TOLERATED_LOSS}"]
    print_table(header, (row for case in cases for row in utility_rows(bench, *case)))


if __name__ == "__main__":
    main()
