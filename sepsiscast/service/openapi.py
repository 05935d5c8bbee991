"""The service's requests and answers, as OpenAPI 3.1."""

from typing import Any

from sepsiscast.service.risk_assessment import MEDIA_TYPE
from sepsiscast.service.store import MOST_ALERTS
from sepsiscast.version import __version__

Shape = dict[str, Any]


def _of(types: str, description: str = "") -> Shape:
    return {"type": types.split()} | ({"description": description} if description else {})


def _record(required: Shape, **optional: Shape) -> Shape:
    return {"type": "object", "required": list(required), "properties": required | optional}


def _list(item: Shape) -> Shape:
    return {"type": "array", "items": item}


def _json(description: str, shape: Shape, others: Shape | None = None) -> Shape:
    return {"description": description, "content": {"application/json": {"schema": shape}} | (others or {})}


def _operation(summary: str, answer: Shape, body: Shape | None = None, **more: Any) -> Shape:
    failure = _json(
        "400: not JSON. 401: no token. 404: no such stay. 413: too large. 422: refused. 503: retry.", _ERROR
    )
    operation = {"summary": summary, "responses": {"200": answer, "default": failure}, **more}
    return operation | ({"requestBody": body | {"required": True}} if body else {})


_TEXT, _WHOLE, _FLAG, _RISK = _of("string"), _of("integer"), _of("boolean"), _of("number", "From 0 to 1.")
_NAME, _OPTIONAL_NAME = _of("string integer"), _of("string integer null")
_TIME = _of("string", "ISO 8601. With no offset, it is in the mapping's time zone, or else UTC.")
_OPTIONAL_TIME = _TIME | _of("string null")
_VALUE = _of("number string boolean null")
_ERROR = _record({}, error=_TEXT)
_RESOURCE = _record({"resourceType": _TEXT})
_FHIR = {MEDIA_TYPE: {"schema": _RESOURCE}}

_STAY = _record(
    {},
    subject=_OPTIONAL_NAME,
    admitted=_TIME,
    discharged=_OPTIONAL_TIME,
    hospital_admitted=_OPTIONAL_TIME,
    Age=_VALUE,
    Gender=_VALUE,
    site=_OPTIONAL_NAME,
)
_EVENT = _record(
    {"id": _NAME, "value": _VALUE},
    stay=_OPTIONAL_NAME,
    subject=_OPTIONAL_NAME,
    time=_TIME,
    code=_NAME,
    unit=_of("string null"),
    available=_OPTIONAL_TIME,
    end=_OPTIONAL_TIME,
    route=_of("string null"),
    sample=_OPTIONAL_NAME,
)
_PLACE = {"index": _of("integer null", "Its place in the request, from 0."), "id": _of("string null")}
_RECEIPT = _json(
    "What was accepted is on the disk. If everything was refused, the same answer has status 422.",
    _record(
        {
            "accepted": _WHOLE,
            "refused": _list(_record(_PLACE | {"error": _TEXT})),
            "unused": _list(_record(_PLACE | {"cause": _TEXT})) | {"description": "Accepted, but part of no risk."},
        }
    ),
)
_HOUR = {"ICULOS": _WHOLE, "time": _of("string", "The hour's end."), "probability": _RISK}
_STATE = {
    "stay": _TEXT,
    "subject": _of("string null"),
    "admitted": _TEXT,
    "discharged": _of("string null"),
    "measured": _of("string null", "The time of the newest measurement."),
    "data_age_minutes": _of("number null"),
    "stale": _FLAG,
}
_LATEST = {
    "status": {"enum": ["alarm", "quiet", "stale", "discharged"]},
    "ICULOS": _of("integer null"),
    "time": _of("string null"),
    "probability": _of("number null"),
    "alarm": _of("boolean null", "Never false for a stale stay."),
}
_REASON = _record({"group": _TEXT, "variable": _TEXT, "text": _TEXT, "contribution": _of("number")})
_ALERT = _record(
    {"id": _WHOLE, "stay": _TEXT}
    | _HOUR
    | {"issued": _TEXT, "model": _of("string", "The model's digest."), "reasons": _list(_REASON)}
)
_ID = {"name": "id", "in": "path", "required": True, "schema": _TEXT}

DOCUMENT = {
    "openapi": "3.1.0",
    "info": {"title": "sepsiscast", "version": __version__},
    "components": {"securitySchemes": {"token": {"type": "http", "scheme": "bearer"}}},
    "security": [{"token": []}],
    "paths": {
        "/stays/{id}": {
            "put": _operation(
                "Admit, correct or discharge",
                _json("The stay, and its impossible fields.", _record(_STATE | _LATEST | {"dropped": _list(_TEXT)})),
                _json("A field that is left out keeps its value, and null clears it.", _STAY),
                parameters=[_ID],
            )
        },
        "/events": {
            "post": _operation(
                "Add, replace or retract events",
                _RECEIPT,
                _json("The same id replaces an event, and a null value retracts it.", _list(_EVENT)),
            )
        },
        "/fhir": {
            "post": _operation("The same, from FHIR R4", _RECEIPT, _json("A Bundle or resource.", _RESOURCE, _FHIR))
        },
        "/stays/{id}/risk": {
            "get": _operation(
                "Each hour's risk, as now known",
                _json(
                    "Through the latest event's hour.",
                    _record(_STATE | {"model": _TEXT, "hours": _list(_record(_HOUR | {"alarm": _FLAG}))}),
                    _FHIR,
                ),
                parameters=[_ID, {"name": "format", "in": "query", "schema": {"enum": ["fhir"]}}],
            )
        },
        "/stays": {
            "get": _operation(
                "Current stays", _json("By admission.", _record({"stays": _list(_record(_STATE | _LATEST))}))
            )
        },
        "/alerts": {
            "get": _operation(
                "Alerts, in the order of their issue",
                _json(f"Up to {MOST_ALERTS:,}. Ask again after the last one's id.", _record({"alerts": _list(_ALERT)})),
                parameters=[{"name": "after", "in": "query", "schema": _WHOLE}],
            )
        },
        "/health": {
            "get": _operation(
                "503 after a failure, until events are taken or a minute has passed",
                _json("It is serving.", _record({"status": _TEXT})),
                security=[],
            )
        },
        "/metrics": {"get": _operation("Metrics", {"description": "Prometheus text.", "content": {"text/plain": {}}})},
        "/openapi.json": {"get": _operation("This document", _json("OpenAPI 3.1.", _of("object")))},
    },
}
