from typing import Any

from sepsiscast.model.model import Model
from sepsiscast.schema.mapping import Mapping
from sepsiscast.training.fitting import Trainer
from sepsiscast.training.recipes import choose_recipe
from sepsiscast.training.study import load_study
from sepsiscast.training.train import train_model
from sepsiscast.utility import Utility
from sepsiscast.workers import Workers


def train(
    data: Any,
    recipe: str = "robust",
    *,
    utility: Utility | None = None,
    seed: int = 0,
    declared: Mapping | None = None,
    jobs: int | None = None,
) -> Model:
    chosen = choose_recipe(recipe, utility=utility)
    study = load_study(
        list(data) if isinstance(data, list | tuple) else [data], declared or Mapping(), chosen.utility, Workers(jobs)
    )
    return train_model(Trainer(study, chosen, seed, Workers(jobs)))[0]
