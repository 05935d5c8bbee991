"""Two or more models held against each other."""

from typing import Any

from sepsiscast.api.contenders import load_contenders
from sepsiscast.evaluation.alerts import WINDOW_HOURS
from sepsiscast.evaluation.comparison import Comparison, compare_contenders
from sepsiscast.evaluation.terms import Terms
from sepsiscast.schema.mapping import Mapping, MappingChoice, resolve_mapping
from sepsiscast.utility import Utility
from sepsiscast.workers import Workers


def compare(
    data: Any,
    models: Any = None,
    *,
    predictions: Any = None,
    labels: Any = None,
    window: int = WINDOW_HOURS,
    threshold: float | None = None,
    snooze: int | None = None,
    alerts_per_100_days: float | None = None,
    utility: Utility | None = None,
    mapping: MappingChoice = None,
    declared: Mapping | None = None,
    jobs: int | None = None,
) -> Comparison:
    """Each figure, and its paired differences. `models` and `predictions` each take one, a list, or a dict by name."""
    terms, mapping = Terms(window, threshold, snooze, alerts_per_100_days), resolve_mapping(mapping, declared)
    contenders = load_contenders(
        data,
        models,
        predictions,
        terms,
        labels=labels,
        utility=utility,
        mapping=mapping,
        workers=Workers(jobs),
        fewest=2,
    )
    return compare_contenders(contenders, window)
