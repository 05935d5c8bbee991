"""A stay's risks as a FHIR R4 RiskAssessment."""

import re
from typing import Any

from sepsiscast.model.model import Model

MEDIA_TYPE = "application/fhir+json"
_SEPSIS = {"coding": [{"system": "http://snomed.info/sct", "code": "91302008", "display": "Sepsis"}], "text": "Sepsis"}
_FHIR_ID = re.compile(r"[A-Za-z0-9.-]{1,64}")


def risk_assessment(risk: dict[str, Any], model: Model) -> dict[str, Any]:
    """`risk` is the plain answer. Each hour is a prediction, and FHIR gives probabilities in per cent."""
    resource: dict[str, Any] = {
        "resourceType": "RiskAssessment",
        "status": "preliminary" if risk["hours"] else "registered",  # A late value can still change it.
        "subject": _reference("Patient", risk["subject"] or risk["stay"], is_own_id=bool(risk["subject"])),
        "encounter": _reference("Encounter", risk["stay"], is_own_id=True),
        "method": {"text": f"sepsiscast model {model.name}, digest {model.digest}"},
    }
    if risk["hours"]:
        resource["occurrenceDateTime"] = risk["hours"][-1]["time"]
        resource["prediction"] = [_prediction(hour) for hour in risk["hours"]]
    if risk["stale"]:
        resource["note"] = [{"text": "Stale: no recent measurement has come, so the present risk is unknown."}]
    return resource


def _prediction(hour: dict[str, Any]) -> dict[str, Any]:
    return {
        "outcome": _SEPSIS,
        "probabilityDecimal": 100 * hour["probability"],
        "qualitativeRisk": {"text": "alarm" if hour["alarm"] else "no alarm"},
        "whenPeriod": {"start": hour["time"]},
    }


def _reference(kind: str, name: str, *, is_own_id: bool) -> dict[str, Any]:
    if is_own_id and _FHIR_ID.fullmatch(name):
        return {"reference": f"{kind}/{name}"}
    return {"type": kind, "identifier": {"value": name}} if is_own_id else {"display": f"The patient of stay {name}"}
