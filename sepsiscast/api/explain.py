"""What drives one patient's risk."""

from typing import Any

from sepsiscast.explaining.explanation import Explanation, explain_stay
from sepsiscast.loading.narrowing import load_patient
from sepsiscast.model.catalog import ModelChoice, resolve_model
from sepsiscast.schema.mapping import Mapping, MappingChoice, resolve_mapping


def explain(
    data: Any,
    model: ModelChoice = None,
    *,
    hour: int | None = None,
    patient: str | None = None,
    threshold: float | None = None,
    snooze: int | None = None,
    mapping: MappingChoice = None,
    declared: Mapping | None = None,
) -> Explanation:
    """What drives one patient's risk at an hour: by default the first alarm, or else the highest risk."""
    model = resolve_model(model).with_policy(threshold=threshold, snooze=snooze)
    return explain_stay(model, load_patient(data, patient, resolve_mapping(mapping, declared), model.needs), hour)
