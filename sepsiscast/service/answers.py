"""Stays and alerts, as the service's answers give them."""

import json
from typing import Any

from sepsiscast.model.policy import AlertPolicy
from sepsiscast.service import clock
from sepsiscast.service.beds import Bed


def stay_state(bed: Bed, now: int, stale_after: float) -> dict[str, Any]:
    stay, age = bed.stay, None if bed.measured is None else max(now - bed.measured, 0)
    return {
        "stay": stay.stay,
        "subject": stay.subject,
        "admitted": clock.as_text(stay.admitted),
        "discharged": None if stay.discharged is None else clock.as_text(stay.discharged),
        "measured": None if bed.measured is None else clock.as_text(bed.measured),
        "data_age_minutes": None if age is None else round(age / clock.MINUTE_US, 1),
        "stale": age is None or age > stale_after,
    }


def with_latest_risk(state: dict[str, Any], bed: Bed, policy: AlertPolicy) -> dict[str, Any]:
    risks = bed.history.risks(bed.latest)[-1:]
    alarm = bool(policy.alarms(risks).any())
    status = "discharged" if state["discharged"] else "stale" if state["stale"] else "alarm" if alarm else "quiet"
    return state | {
        "status": status,
        "ICULOS": bed.latest or None,
        "time": clock.as_text(bed.end_of(bed.latest)) if bed.latest else None,
        "probability": float(risks[0]) if bed.latest else None,
        "alarm": None if state["stale"] and not alarm else alarm,
    }


def alert(
    number: int, stay: str, hour: int, time: int, probability: float, issued: int, digest: str, reasons: str
) -> dict[str, Any]:
    return {
        "id": number,
        "stay": stay,
        "ICULOS": hour,
        "time": clock.as_text(time),
        "probability": probability,
        "issued": clock.as_text(issued),
        "model": digest,
        "reasons": json.loads(reasons),
    }
