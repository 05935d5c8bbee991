"""`Model`: everything that scoring needs, and where it came from."""

import functools
import hashlib
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from sepsiscast.featurising.featureset import FeatureSet
from sepsiscast.model.calibration import Calibration
from sepsiscast.model.forest import Forest
from sepsiscast.model.forest_tables import parse_forest
from sepsiscast.model.policy import AlertPolicy, check_threshold
from sepsiscast.schema.variables import Needs, Schema
from sepsiscast.utility import Utility


@dataclass(frozen=True, eq=False, repr=False)
class Model:
    """An hour alarms when its risk is above `threshold`."""

    name: str
    recipe: str  # The name of the recipe that made its first trees.
    features: FeatureSet
    stand_ins: np.ndarray  # (variables,) what is taken for each until it is first measured
    boosters: tuple[str, ...]  # LightGBM's text format
    weights: tuple[float, ...]  # The score is the boosters' weighted sum.
    calibration: Calibration = field(default_factory=Calibration)
    policy: AlertPolicy = field(default_factory=AlertPolicy)
    utility: Utility = field(default_factory=Utility)
    provenance: dict[str, Any] = field(default_factory=dict)
    trained_on: np.ndarray = field(default_factory=lambda: np.zeros(0, "<u8"))  # Truncated digests of stays.

    def __post_init__(self) -> None:
        check_threshold(self.threshold)

    @functools.cached_property
    def forest(self) -> Forest:
        return parse_forest(self.boosters, self.weights, self.features.size)

    @property
    def threshold(self) -> float:
        return self.policy.threshold

    @property
    def schema(self) -> Schema:
        return self.features.schema

    @property
    def needs(self) -> Needs:
        return self.features.needs

    @property
    def trained_variables(self) -> dict[str, Any]:
        """Each variable's `quartiles` and `per_day` in the training data, where the model records them."""
        return (self.provenance.get("profile") or {}).get("variables", {})

    def risks_and_alarms(self, scores: np.ndarray, hours: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """From the trees' raw scores, and ICULOS as integers."""
        risks = self.calibration.risk(scores, hours)
        return risks, self.policy.alarms(risks)

    @functools.cached_property
    def digest(self) -> str:
        """Names all that decides this model's risks and alerts."""
        facts = self.features.names, self.stand_ins.tolist(), self.boosters, self.weights, self.calibration, self.policy
        return hashlib.sha256(repr(facts).encode()).hexdigest()[:16]

    def with_policy(self, *, threshold: float | None = None, snooze: int | None = None) -> "Model":
        """The same risks, under another threshold or snooze."""
        policy = self.policy.overridden(threshold, snooze)
        return self if policy == self.policy else replace(self, policy=policy)

    def __repr__(self) -> str:
        return f"Model({self.name!r}, threshold={self.threshold:g})"
