"""What the accuracy benchmarks share: their arguments, cached fits, and Markdown tables."""

import argparse
import functools
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import joblib
import numpy as np

from sepsiscast.evaluation.intervals import Estimate
from sepsiscast.evaluation.stress import stretched_alarm_rate
from sepsiscast.records.cohort import Cohort
from sepsiscast.schema.mapping import Mapping
from sepsiscast.training.crossval import FoldFits, HeldOut, cross_validate_by_site, fit_folds
from sepsiscast.training.fitting import Trainer
from sepsiscast.training.recipes import Recipe
from sepsiscast.training.study import Study, load_study
from sepsiscast.utility import Utility
from sepsiscast.workers import Workers

IMAGES = Path(__file__).parents[1] / "docs" / "images"


class Bench:
    def __init__(self, description: str | None) -> None:
        parser = argparse.ArgumentParser(description=description)
        parser.add_argument("data", nargs=2, type=Path, help="the folders training_setA and training_setB")
        parser.add_argument("--seed", type=int, default=0, help="the published figures use 0, and tuning used 1")
        parser.add_argument("--cache", type=Path, help="share fits between benchmarks; empty it when the code changes")
        options = parser.parse_args()
        self.seed, self.workers = options.seed, Workers()
        self.study = load_study(options.data, Mapping(), Utility(), self.workers)
        self.cohort = self.study.cohort
        self._run = joblib.Memory(options.cache, verbose=0).cache(_run, ignore=["work"])

    def _cached(self, kind: str, recipe: Recipe, study: Study, work: Callable[[Trainer], Any]) -> Any:
        key = kind, repr(recipe), self.seed, int(study.cohort.digests.sum())
        return self._run(key, lambda: work(Trainer(study, recipe, self.seed, self.workers)))

    def fits(self, recipe: Recipe, *, nested: bool = True, site: Cohort | None = None) -> FoldFits:
        work = functools.partial(fit_folds, nested=nested, whole=False)
        recipe = replace(recipe, correction=recipe.correction and 0.0)  # It plays no part in fitting.
        return self._cached(f"folds, nested {nested}", recipe, Study(site) if site else self.study, work)

    def by_site(self, recipe: Recipe) -> HeldOut:
        return self._cached("sites", recipe, self.study, cross_validate_by_site)


def _run(key: object, work: Callable[[], Any]) -> Any:
    return work()


def sites(cohort: Cohort) -> list[np.ndarray]:
    return [cohort.sites == site for site in cohort.site_names]


def stretched_rates(cohort: Cohort, shares: np.ndarray) -> list[Estimate]:
    return [stretched_alarm_rate(shares[stays]) for stays in sites(cohort)]


def print_table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    print(f"| {' | '.join(header)} |\n|{' --- |' * len(header)}", flush=True)
    for row in rows:
        print(f"| {' | '.join(map(str, row))} |", flush=True)
    print()
