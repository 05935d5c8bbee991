"""Which of FHIR's Encounters are stays, as rows of the plain `stays` table."""

import re

from sepsiscast.reading.fhir import FhirRows, Json, words_of

_INPATIENT = ("IMP", "ACUTE", "NONAC", None)


def icu_stays(rows: FhirRows, icu: str) -> list[Json]:
    """The encounters, or the spells within them, that the pattern `icu` finds in their kind or their location."""
    current, stays, parents = _taken_place(rows), [], set()
    for name, row in current.items():
        if re.search(icu, row["words"]):
            stays.append(_stay(rows, name, row, row["period"], row["words"]))
            parents.add(row["parent"])
    for name, row in current.items():
        if name not in parents and not re.search(icu, row["words"]):
            spells = _icu_spells(rows, row, icu)
            for number, (period, words) in enumerate(spells, 1):
                stay = _stay(rows, name if len(spells) == 1 else f"{name}-{number}", row, period, words)
                stays.append(stay | {"hospital_admitted": stay["hospital_admitted"] or row["period"].get("start")})
    return stays


def inpatient_stays(rows: FhirRows) -> list[Json]:
    inpatients = {name: row for name, row in _taken_place(rows).items() if row["class"] in _INPATIENT}
    return [_stay(rows, name, row, row["period"], "") for name, row in inpatients.items()]


def _taken_place(rows: FhirRows) -> dict[str, Json]:
    gone = set(rows.deleted)
    return {name: row for name, row in rows.encounters.items() if row["took_place"] and f"Encounter/{name}" not in gone}


def _icu_spells(rows: FhirRows, encounter: Json, icu: str) -> list[tuple[Json, str]]:
    """A move from one ICU bed to another is no new stay."""
    spells: list[tuple[Json, str]] = []
    for target, display, period in sorted(encounter["locations"], key=lambda place: place[2].get("start", "")):
        if re.search(icu, words := words_of(display, rows.names.get(f"Location/{target}"))):
            if spells and spells[-1][0].get("end") in (None, period.get("start"), period.get("end")):
                spells[-1][0]["end"] = period.get("end")
            else:
                spells.append((dict(period), words))
    return spells


def _stay(rows: FhirRows, name: str, encounter: Json, period: Json, care_unit: str) -> Json:
    return {
        "stay": name,
        "subject": encounter["subject"],
        "admitted": period.get("start"),
        "discharged": period.get("end"),
        "hospital_admitted": rows.encounters.get(encounter["parent"], {}).get("period", {}).get("start"),
        "care_unit": care_unit,
        **rows.patients.get(encounter["subject"], {"born": None, "Gender": None}),
    }
