"""What `train`, `crossval` and `adapt` share: from a user's data to a cohort to fit on."""

import functools
import logging
import os
from dataclasses import replace
from typing import Any

import numpy as np

from sepsiscast.errors import SepsiscastError, Setting
from sepsiscast.evaluation.privacy import FEWEST_PEOPLE, widely_measured
from sepsiscast.loading.cohorts import load_cohort, sources_of
from sepsiscast.records.cohort import Cohort
from sepsiscast.records.columns import identifier_level
from sepsiscast.schema.mapping import Mapping
from sepsiscast.schema.variables import CHALLENGE, Needs
from sepsiscast.training.fitting import Trainer
from sepsiscast.training.recipes import Recipe
from sepsiscast.training.shared_cohort import SharedCohort
from sepsiscast.workers import Workers

log = logging.getLogger(__name__)


def check_seed(seed: int) -> None:
    if not isinstance(seed, int | np.integer) or not 0 <= seed < 1 << 31:
        raise SepsiscastError(Setting("seed"), f" must be a whole number from 0 to {(1 << 31) - 1}.")


def load_for_fitting(data: Any, mapping: Mapping, needs: Needs, workers: Workers, *, need_labels: bool) -> Cohort:
    """It names the columns that the fit will not see, and refuses a declared variable that few people have."""
    for variable in mapping.variables:
        if identifier_level(variable.name) is not None:
            raise SepsiscastError(f"{variable.name!r} identifies patients, and a model must hold no identifier.")
    cohort = load_cohort(sources_of(data), mapping, workers, need_labels=need_labels, needs=needs)
    counts = dict(zip(cohort.schema.names, np.count_nonzero(cohort.totals[1], axis=0), strict=True))
    common = widely_measured(cohort)
    if rare := [own.name for own in mapping.variables if cohort.schema[own.name].name not in common]:
        raise SepsiscastError(f"Under {FEWEST_PEOPLE} people have a value of {', '.join(rare)}: too few to learn from.")
    fitted = needs.schema.plus(mapping.variables)
    if unused := [*cohort.findings.unused, *(name for name, count in counts.items() if count and name not in fitted)]:
        names = ", ".join(map(repr, dict.fromkeys(unused)))
        log.warning(SepsiscastError(f"This fit does not use {names}. Add one with ", Setting("variables", "NAME"), "."))
    return cohort


def trainer_for(data: Any, recipe: Recipe, mapping: Mapping, seed: int, workers: Workers) -> tuple[Trainer, Cohort]:
    """Also gives the cohort with all its hours, some of which do not count in fitting."""
    check_seed(seed)
    if workers.scheduler and not all(isinstance(source, str | os.PathLike) for source in sources_of(data)):
        raise SepsiscastError("A cluster reads the records from storage that it shares. Save them, and give paths.")
    recipe = replace(recipe, schema=CHALLENGE.plus(mapping.variables))
    whole = load_for_fitting(data, mapping, recipe.needs, workers.local, need_labels=True)
    cohort, read_again = _counted(whole, recipe), None
    if workers.scheduler:
        read_again = functools.partial(_read_again, list(map(os.path.abspath, sources_of(data))), mapping, recipe)
    log.info(f"Fitting {recipe.name} to {len(cohort):,} stays, of which {cohort.septic.sum():,} are septic.")
    return Trainer(SharedCohort(cohort, read_again), recipe, seed, workers), whole


def _read_again(paths: list[str], mapping: Mapping, recipe: Recipe) -> Cohort:
    return _counted(load_cohort(paths, mapping, Workers(1), need_labels=True, needs=recipe.needs), recipe)


def _counted(cohort: Cohort, recipe: Recipe) -> Cohort:
    return cohort.where(cohort.counted_rows(recipe.utility.late))
