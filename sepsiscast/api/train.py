"""A new model, from labelled records."""

from typing import Any

from sepsiscast.api.fitting import trainer_for
from sepsiscast.model.catalog import DEFAULT
from sepsiscast.model.model import Model
from sepsiscast.schema.mapping import Mapping, MappingChoice, resolve_mapping
from sepsiscast.training.crossval import HeldOut
from sepsiscast.training.recipes import Recipe, choose_recipe
from sepsiscast.training.train import train_model
from sepsiscast.utility import Utility
from sepsiscast.workers import Workers


def train(
    data: Any,
    recipe: str | Recipe = DEFAULT,
    *,
    utility: Utility | None = None,
    seed: int = 0,
    window: int | None = None,
    keep_one_in: int | None = None,
    tune: bool = False,
    mapping: MappingChoice = None,
    declared: Mapping | None = None,
    jobs: int | None = None,
) -> Model:
    """Its cross-validated utility is in its `provenance`."""
    chosen = choose_recipe(recipe, utility=utility, window=window, keep_one_in=keep_one_in)
    return train_and_judge(data, chosen, resolve_mapping(mapping, declared), seed, Workers(jobs), tune=tune)[0]


def train_and_judge(
    data: Any, recipe: Recipe, mapping: Mapping, seed: int, workers: Workers, *, tune: bool = False
) -> tuple[Model, HeldOut]:
    return train_model(trainer_for(data, recipe, mapping, seed, workers)[0], tune=tune)
