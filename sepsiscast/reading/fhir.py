"""FHIR R4 resources as rows of plain `stays` and `events` tables."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from sepsiscast.reading.fhir_versions import (
    DELETABLE,
    DELETED,
    WITHDRAWN,
    Versions,
    deletion,
    one_version_each,
    rank_of,
)

Json = dict[str, Any]

EVENT_COLUMNS = ("stay", "subject", "time", "available", "end", "code", "aliases", "description", "unit", "route")
UNKNOWN_ROUTE = "unknown"
_INTRAVENOUS = ("47625008", "IV", "IVINJ", "IVINJBOL", "IVPUSH")  # In SNOMED CT and HL7.


@dataclass
class FhirRows:
    """An event has an `id`, as in "Observation/7", which its components share. A withdrawn one has no value."""

    patients: dict[str, Json] = field(default_factory=dict)  # id -> born and Gender
    encounters: dict[str, Json] = field(default_factory=dict)
    names: dict[str, Any] = field(default_factory=dict)  # "Location/3" -> words; "Medication/5" -> its code
    events: list[Json] = field(default_factory=list)
    deleted: list[str] = field(default_factory=list)  # As in "Encounter/2".
    versions: Versions = field(default_factory=Versions)
    superseded: int = 0  # Versions that gave way to another in their Bundle.
    problems: list[str] = field(default_factory=list)
    others: int = 0  # Resources of a kind that is not read.

    def add(self, resource: Any, urls: Mapping[str, str] = {}) -> None:
        """A resource, or each of a Bundle's. One that is malformed is named in `problems`."""
        name = "a resource"
        try:
            kind = resource["resourceType"]
            name = f"{kind}/{resource.get('id', '')}"
            if resource.get("status") == DELETED:
                self._add_deletion(resource, name)
            elif kind == "Bundle":
                self._add_bundle(resource)
            elif kind == "Patient":
                self.patients[resource["id"]] = {"born": _birth(resource), "Gender": _sex(resource)}
            elif kind == "Encounter":
                self.encounters[resource["id"]] = _encounter(resource, urls)
            elif kind == "Location":
                self.names[name] = words_of(resource.get("name"), *resource.get("type", ()))
            elif kind == "Medication":
                self.names[name] = resource.get("code")
            elif kind in ("Observation", "MedicationAdministration"):
                self._add_events(resource, name, urls)
            else:
                self.others += 1
        except (AttributeError, IndexError, KeyError, TypeError, ZeroDivisionError) as error:
            lack = f"it has no {error.args[0]}" if isinstance(error, KeyError) else "it is not valid FHIR R4"
            self.problems.append(f"{name}: {lack}")

    def _add_bundle(self, bundle: Json) -> None:
        listed, urls = [], {}
        for entry in bundle.get("entry", ()):
            match entry:
                case {"request": {"method": "DELETE", "url": url}}:
                    listed.append(deletion(url))
                case {"resource": dict(resource), "fullUrl": str(url)} if url:
                    listed.append({"id": _identifier(url)} | resource)
                    urls[url] = listed[-1]["id"]
                case {"resource": resource}:
                    listed.append(resource)
        resources = one_version_each(listed, is_history=bundle.get("type") == "history")
        self.superseded += len(listed) - len(resources)
        is_drug = [isinstance(found, dict) and found.get("resourceType") == "Medication" for found in resources]
        for place in sorted(range(len(resources)), key=lambda place: not is_drug[place]):  # Others refer to drugs.
            self.add(resources[place], urls)

    def _add_deletion(self, resource: Json, name: str) -> None:
        """That is as if it were entered in error."""
        if resource["resourceType"] in DELETABLE:
            self.deleted.append(name)
            self.versions.note(name, WITHDRAWN, [])
        else:
            self.problems.append(f"a resource: a DELETE needs the id of one {' or '.join(DELETABLE)}")

    def _add_events(self, resource: Json, name: str, urls: Mapping[str, str]) -> None:
        period = resource.get("effectivePeriod", {})
        time = resource.get("effectiveDateTime") or resource.get("effectiveInstant") or period.get("start")
        shared = {
            "id": name,
            "stay": _target(resource.get("encounter") or resource.get("context"), urls),
            "subject": _target(resource.get("subject"), urls),
            "time": time or period.get("end"),
        }
        if resource["resourceType"] == "Observation":
            shared["available"] = resource.get("issued") or period.get("end")  # A total is known only at its end.
            parts = [_coded(part["code"]) | _result(part) for part in (resource, *resource.get("component", ()))]
            if len(parts) > 1 and parts[0]["value"] == "":
                del parts[0]
        else:
            parts = [
                _coded(self._drug(resource, urls)) | _dose(resource.get("dosage", {})) | {"end": period.get("end")}
            ]
        rank = rank_of(resource)
        events = [shared | part | ({"value": None} if rank == WITHDRAWN else {}) for part in parts]
        if resource.get("id"):
            self.versions.note(name, rank, events)
        self.events += events

    def _drug(self, administration: Json, urls: Mapping[str, str]) -> Json:
        if concept := administration.get("medicationCodeableConcept"):
            return dict(concept)
        reference = administration["medicationReference"]
        contained = {f"#{inner.get('id')}": inner.get("code") for inner in administration.get("contained", ())}
        target = _target(reference, urls)
        known = contained.get(reference.get("reference")) or self.names.get(f"Medication/{target}")
        return known or {"text": reference.get("display") or f"Medication/{target}"}


def _identifier(url: str) -> str:
    return re.split(r"[/:|]", url.partition("/_history/")[0])[-1]


def _target(reference: Json | None, urls: Mapping[str, str]) -> str | None:
    url = (reference or {}).get("reference")
    return url and (urls.get(url) or _identifier(url))


def _birth(patient: Json) -> str | None:
    """A date that was cut to its year or its month, to hide the person, is taken from the middle."""
    date = patient.get("birthDate")
    return date and date + {4: "-07-01", 7: "-15"}.get(len(date), "")


def _sex(patient: Json) -> str | None:
    return patient["gender"] if patient.get("gender") in ("male", "female") else None


def words_of(*concepts: Json | str | None) -> str:
    """All that some texts and CodeableConcepts say."""
    words = []
    for concept in concepts:
        if isinstance(concept, dict):
            words += [concept.get("text")]
            words += [coding.get(key) for coding in concept.get("coding", ()) for key in ("display", "code")]
        else:
            words.append(concept)
    return " ".join(" ".join(filter(None, words)).split())


def _encounter(resource: Json, urls: Mapping[str, str]) -> Json:
    period = _period(resource)
    systems = [identifier.get("system", "").rpartition("/")[2] for identifier in resource.get("identifier", ())]
    kinds = (*resource.get("type", ()), resource.get("serviceType"), {"coding": [resource.get("class", {})]})
    return {
        "subject": _target(resource.get("subject"), urls),
        "parent": _target(resource.get("partOf"), urls),
        "period": period,
        "class": resource.get("class", {}).get("code"),
        "took_place": rank_of(resource) != WITHDRAWN and resource.get("status") != "planned",
        "words": words_of(*kinds, *systems),
        "locations": [
            (_target(place["location"], urls), words_of(place["location"].get("display")), _period(place) or period)
            for place in resource.get("location", ())
            if place.get("status") not in ("planned", "reserved")
        ],
    }


def _period(owner: Json) -> dict[str, str]:
    return {key: str(time) for key, time in owner.get("period", {}).items() if key in ("start", "end") and time}


def _coded(concept: Json) -> Json:
    codings = sorted(concept.get("coding", ()), key=lambda coding: "loinc" not in coding.get("system", ""))
    codes = [str(coding["code"]) for coding in codings if "code" in coding] or [concept["text"]]
    names = dict.fromkeys(filter(None, (concept.get("text"), *(coding.get("display") for coding in codings))))
    return {"code": codes[0], "aliases": "\n".join(codes[1:]) or None, "description": ", ".join(names) or None}


def _unit(quantity: Json) -> str | None:
    is_ucum = "unitsofmeasure" in quantity.get("system", "unitsofmeasure")
    return (is_ucum and quantity.get("code")) or quantity.get("unit")


def _result(observation: Json) -> Json:
    """An empty value is an observation with no result, which may still be a culture that was drawn."""
    if (quantity := observation.get("valueQuantity", {})).get("value") is not None:
        bound = quantity.get("comparator")
        return {"value": f"{bound}{quantity['value']}" if bound else quantity["value"], "unit": _unit(quantity)}
    for key in ("valueInteger", "valueBoolean", "valueString"):
        if observation.get(key) is not None:
            return {"value": int(observation[key]) if key == "valueBoolean" else observation[key]}
    concept = observation.get("valueCodeableConcept")
    return {"value": (_coded(concept)["description"] or words_of(concept)) if concept else ""}


def _dose(dosage: Json) -> Json:
    route = words_of(dosage.get("route"))
    route = "intravenous" if set(route.split()) & set(_INTRAVENOUS) else route if re.search("[A-Za-z]", route) else ""
    given = {"route": route or UNKNOWN_ROUTE, "value": ""}
    if (rate := dosage.get("rateQuantity", {})).get("value") is not None:
        return given | {"value": rate["value"], "unit": _unit(rate)}
    if ratio := dosage.get("rateRatio"):
        amount, per = ratio["numerator"], ratio["denominator"]
        return given | {"value": amount["value"] / per.get("value", 1), "unit": f"{_unit(amount)}/{_unit(per)}"}
    return given
