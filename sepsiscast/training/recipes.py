"""A recipe is data: features, LightGBM's settings, a utility, and how a score becomes a risk."""

from dataclasses import dataclass, field, replace
from typing import Any

from sepsiscast.errors import SepsiscastError
from sepsiscast.featurising.featureset import FeatureSet
from sepsiscast.schema.variables import CHALLENGE, LAST_HOUR, Needs, Schema
from sepsiscast.utility import Utility


@dataclass(frozen=True)
class Recipe:
    name: str
    settings: dict[str, Any]  # LightGBM's.
    keep_one_in: int  # Of the negative hours. Those kept are weighted back up.
    utility: Utility = field(default_factory=Utility)
    schema: Schema = CHALLENGE  # With a site's own variables after the challenge's.
    window: int | None = None  # The paper's features, in place of the other families.
    without: tuple[str, ...] = ()  # Groups of features, and variables, that the trees do not see.
    is_distinct: bool = False  # A value counts as measured only when it changes.
    is_calibrated: bool = True  # Otherwise, as in the paper, the trees' own probability is the risk.
    # The trees gain nothing by guessing the hour or the site, and hours that a cut-off distorts calibrate nothing.
    is_portable: bool = False
    degrades: bool = False  # Half of what the trees see is records made poorer.
    rises_until: int = LAST_HOUR  # After this hour, the stay term is flat or falling.

    @property
    def features(self) -> FeatureSet:
        return FeatureSet.where(
            lambda feature: feature.group not in self.without and feature.variables[0] not in self.without,
            is_distinct=self.is_distinct,
            window=self.window,
            schema=self.schema,
        )

    @property
    def needs(self) -> Needs:
        return self.features.needs

    def with_settings(self, **settings: Any) -> "Recipe":
        return replace(self, settings=self.settings | settings)


_RANDOM_TREES = {
    "extra_trees": True,  # Thresholds drawn at random overfit less to the few septic patients.
    "min_data_in_leaf": 100,
    "feature_fraction": 0.1,
    "lambda_l2": 100,
    "use_quantized_grad": True,  # Whole-number gradients halve the time of a tree.
    "num_grad_quant_bins": 64,
    "stochastic_rounding": False,
}
_UNHELPFUL = ("Bilirubin_direct", "Fibrinogen", "Magnesium", "TroponinI")

ROBUST = Recipe(
    "robust",
    _RANDOM_TREES | {"num_iterations": 448, "num_leaves": 32, "max_depth": 7, "learning_rate": 0.06},
    keep_one_in=8,
    without=("clock", "history", "changes", *_UNHELPFUL),  # The first two grow with the stay.
    is_distinct=True,
    is_portable=True,
    degrades=True,
    rises_until=0,
)
LEADERBOARD = Recipe(
    "leaderboard",
    _RANDOM_TREES | {"num_iterations": 512, "num_leaves": 40, "max_depth": 8, "learning_rate": 0.045},
    keep_one_in=8,
    without=_UNHELPFUL,
)
PAPER = Recipe(
    "paper",
    {"num_iterations": 100, "max_depth": 7, "learning_rate": 0.1, "lambda_l1": 40, "lambda_l2": 50},
    keep_one_in=10,
    window=20,
    is_calibrated=False,
)
RECIPES = {recipe.name: recipe for recipe in (ROBUST, LEADERBOARD, PAPER)}


def choose_recipe(
    name: str | Recipe, *, utility: Utility | None = None, window: int | None = None, keep_one_in: int | None = None
) -> Recipe:
    """A named recipe, with the settings that users may change."""
    recipe = name if isinstance(name, Recipe) else RECIPES.get(name)
    if recipe is None:
        raise SepsiscastError(f"There is no recipe {name!r}. Choose one of: {', '.join(RECIPES)}.")
    if window is not None and not recipe.window:
        raise SepsiscastError(f"Only the recipe paper has a window, and this is {recipe.name}.")
    if keep_one_in is not None and keep_one_in < 1:
        raise SepsiscastError("keep_one_in must be 1 or more.")
    return replace(
        recipe,
        window=recipe.window if window is None else FeatureSet((), window).window,
        utility=utility or recipe.utility,
        keep_one_in=keep_one_in or recipe.keep_one_in,
    )
