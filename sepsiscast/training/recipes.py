"""A recipe is data: features, LightGBM's settings, a utility, and how the threshold is found."""

from dataclasses import dataclass, field, replace
from typing import Any

from sepsiscast.errors import SepsiscastError
from sepsiscast.featurising.featureset import FeatureSet
from sepsiscast.utility import Utility


@dataclass(frozen=True)
class Recipe:
    name: str
    features: FeatureSet
    boosters: tuple[dict[str, Any], ...]  # LightGBM's settings for each; their scores are averaged.
    keep_one_in: int  # Of the negative hours. Those kept are weighted back up.
    utility: Utility = field(default_factory=Utility)
    without: tuple[str, ...] = ()  # Feature groups that the trees do not see.
    # Powers of the cohort's shortfall of long stays: the weight of a non-septic hour in fitting, and what late
    # odds are divided by. A correction of None is the paper's way, with no stay-length term or calibration.
    late_weight: float = 0.0
    correction: float | None = None

    @property
    def is_calibrated(self) -> bool:
        return self.correction is not None

    def with_settings(self, **settings: Any) -> "Recipe":
        return replace(self, boosters=tuple(booster | settings for booster in self.boosters))


_GREEDY_TREES = {
    "num_iterations": 448,
    "learning_rate": 0.03,
    "num_leaves": 31,
    "max_depth": 7,
    "min_data_in_leaf": 200,
    "feature_fraction": 0.1,
    "lambda_l2": 150,
}
# Thresholds drawn at random overfit less to the few septic patients, and so can go deeper.
_RANDOM_TREES = {
    "extra_trees": True,
    "num_iterations": 448,
    "learning_rate": 0.04,
    "num_leaves": 63,
    "max_depth": 9,
    "min_data_in_leaf": 100,
    "feature_fraction": 0.15,
    "lambda_l2": 100,
}

PAPER = Recipe(
    "paper",
    FeatureSet.where(window=20),
    ({"num_iterations": 100, "max_depth": 7, "learning_rate": 0.1, "lambda_l1": 40, "lambda_l2": 50},),
    keep_one_in=10,
)
LEADERBOARD = Recipe("leaderboard", FeatureSet.where(), (_RANDOM_TREES, _GREEDY_TREES), keep_one_in=8, correction=0.0)
ROBUST = Recipe(
    "robust",
    FeatureSet.where(),
    (_RANDOM_TREES,),
    keep_one_in=8,
    without=("clock", "history"),
    late_weight=1.1,
    correction=0.48,
)
RECIPES = {recipe.name: recipe for recipe in (ROBUST, LEADERBOARD, PAPER)}


def choose_recipe(
    name: str, *, utility: Utility | None = None, window: int | None = None, keep_one_in: int | None = None
) -> Recipe:
    """A named recipe, with the settings that users may change."""
    if name not in RECIPES:
        raise SepsiscastError(f"There is no recipe {name!r}. Choose one of: {', '.join(RECIPES)}.")
    recipe = RECIPES[name]
    if window is not None and not recipe.features.window:
        raise SepsiscastError(f"Only the recipe paper has a window, and this is {name}.")
    if keep_one_in is not None and keep_one_in < 1:
        raise SepsiscastError("keep_one_in must be 1 or more.")
    return replace(
        recipe,
        features=recipe.features if window is None else FeatureSet.where(window=window),
        utility=utility or recipe.utility,
        keep_one_in=keep_one_in or recipe.keep_one_in,
    )
