"""The challenge's five scores."""

from typing import Any

from sepsiscast.evaluation.metrics import Scores
from sepsiscast.loading.predictions import evaluate_sources
from sepsiscast.schema.mapping import Mapping, MappingChoice, resolve_mapping
from sepsiscast.utility import Utility
from sepsiscast.workers import Workers


def evaluate(
    labels: Any,
    predictions: Any,
    *,
    utility: Utility | None = None,
    mapping: MappingChoice = None,
    declared: Mapping | None = None,
) -> Scores:
    """`predictions` is what `predict` returns, a frame like it, or a path."""
    if isinstance(predictions, tuple) and hasattr(predictions, "to_frame"):
        predictions = predictions.to_frame()
    return evaluate_sources(labels, predictions, resolve_mapping(mapping, declared), utility or Utility(), Workers())
