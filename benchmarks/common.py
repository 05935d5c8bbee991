"""What the accuracy benchmarks share: their arguments, cached fits, and Markdown tables."""

import argparse
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import joblib

from sepsiscast.api.fitting import trainer_for
from sepsiscast.evaluation.summary import Scored
from sepsiscast.model.model import Model
from sepsiscast.records.cohort import Cohort
from sepsiscast.schema.mapping import Mapping
from sepsiscast.scoring.batch import score_cohort
from sepsiscast.training.crossval import HeldOut, cross_validate, cross_validate_by_site
from sepsiscast.training.fitting import Trainer
from sepsiscast.training.recipes import ROBUST, Recipe
from sepsiscast.workers import Workers

IMAGES = Path(__file__).parents[1] / "docs" / "images"


class Bench:
    def __init__(self, description: str | None) -> None:
        parser = argparse.ArgumentParser(description=description)
        parser.add_argument("data", nargs=2, type=Path, help="the folders training_setA and training_setB")
        parser.add_argument("--seed", type=int, default=0, help="the published figures use 0, and tuning used 1 and 2")
        parser.add_argument("--cache", type=Path, help="share fits between benchmarks; empty it when the code changes")
        options = parser.parse_args()
        self.trainer = trainer_for(options.data, ROBUST, Mapping(), options.seed, Workers())[0]
        self.cohort, self.seed, self.workers = self.trainer.cohort, options.seed, self.trainer.workers
        self.sites = {name: self.cohort.site_numbers == number for number, name in enumerate("AB")}
        self._run = joblib.Memory(options.cache, verbose=0).cache(_run, ignore=["work"])

    def cached(self, work: Callable[[Trainer], Any], recipe: Recipe) -> Any:
        key = work.__name__, repr(recipe), self.seed, int(self.cohort.digests.sum())
        return self._run(key, lambda: work(replace(self.trainer, recipe=recipe)))

    def out_of_fold(self, recipe: Recipe) -> HeldOut:
        return self.cached(cross_validate, recipe)

    def by_site(self, recipe: Recipe) -> HeldOut:
        return self.cached(cross_validate_by_site, recipe)


def _run(key: object, work: Callable[[], Any]) -> Any:
    return work()


def scored_by(model: Model, cohort: Cohort) -> Scored:
    return Scored(cohort, *score_cohort(model, cohort, Workers()), model.utility)


def print_table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    print(f"| {' | '.join(header)} |\n|{' --- |' * len(header)}", flush=True)
    for row in rows:
        print(f"| {' | '.join(map(str, row))} |", flush=True)
    print()
