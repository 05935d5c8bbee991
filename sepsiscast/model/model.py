"""`Model`: everything that scoring needs, and where it came from."""

import functools
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from sepsiscast.features import FeatureSet
from sepsiscast.model.calibration import Calibration
from sepsiscast.model.forest import Forest, parse_forest
from sepsiscast.utility import Utility


@dataclass(frozen=True, eq=False, repr=False)
class Model:
    """An hour alarms when its risk is above `threshold`."""

    name: str
    features: FeatureSet
    means: np.ndarray  # (40,) what stands in for a variable until it is first measured
    boosters: tuple[str, ...]  # LightGBM's text format
    weights: tuple[float, ...]  # The score is the boosters' weighted sum.
    calibration: Calibration = field(default_factory=Calibration)
    threshold: float = 0.5
    utility: Utility = field(default_factory=Utility)
    provenance: dict[str, Any] = field(default_factory=dict)
    trained_on: np.ndarray = field(default_factory=lambda: np.zeros(0, "<u8"))  # Truncated digests of stays.

    @functools.cached_property
    def forest(self) -> Forest:
        return parse_forest(self.boosters, self.weights, self.features.size)

    def __repr__(self) -> str:
        return f"Model({self.name!r}, threshold={self.threshold:g})"
