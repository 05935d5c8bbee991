"""FHIR as it comes live: a stay is pieced together from resources that may be sent days apart."""

from typing import Any, NamedTuple

from sepsiscast.errors import SepsiscastError
from sepsiscast.events.codebook import Codebook
from sepsiscast.reading.fhir import FhirRows, Json
from sepsiscast.service.incoming import Receipt, identifier, read_stay
from sepsiscast.service.store import Stay, Store

_PATIENT, _ENCOUNTER, _NAME, _FACT = "Patient", "Encounter", "name", "fact"
_MARKS_ICU = "The feed marks intensive care."


class News(NamedTuple):
    stays: list[tuple[Stay, Stay | None]]  # Each as it now is, and as it was.
    events: list[Json]


class _Names(dict[str, Any]):
    """Locations and Medications: this request's, and behind them the stored ones."""

    def __init__(self, store: Store) -> None:
        self._store = store

    def get(self, name: str, default: Any = None) -> Any:
        return self[name] if name in self else self._store.resources(_NAME, "id", [name]).get(name, default)


def read_fhir(resource: Any, store: Store, book: Codebook, now: int, receipt: Receipt) -> News:
    """Stores what later requests may refer to, so call it inside a transaction."""
    if not isinstance(resource, dict) or not isinstance(resource.get("resourceType"), str):
        raise SepsiscastError("Expected a FHIR resource or Bundle: an object with a `resourceType`.")
    sent = FhirRows(names=_Names(store))
    sent.add(resource)
    for problem in sent.problems:
        name, _, lack = problem.encode("ascii", "replace").decode().rpartition(": ")
        receipt.refuse(None, name, f"{lack[0].upper()}{lack[1:]}.")
    patients, encounters = (
        _identified(*pair, receipt) for pair in ((_PATIENT, sent.patients), (_ENCOUNTER, sent.encounters))
    )
    subjects = {*patients, *(row["subject"] for row in encounters.values())} - {None}
    known = FhirRows(
        patients=store.resources(_PATIENT, "id", subjects),
        encounters=store.resources(_ENCOUNTER, "subject", subjects) | store.resources(_ENCOUNTER, "id", encounters),
        names=_Names(store),
    )
    before = _stays_in(known, store, book, now)
    for name, facts in _identified(_NAME, sent.names, receipt).items():
        store.put_resource(_NAME, name, None, facts, now)
    for name, facts in patients.items():
        store.put_resource(_PATIENT, name, name, facts, now)
    for name, facts in encounters.items():
        store.put_resource(_ENCOUNTER, name, facts["subject"], facts, now)
    known.patients |= patients
    known.encounters |= encounters
    stays = _changes(before, _stays_in(known, store, book, now), store, book, now, receipt)
    receipt.accepted += max(
        len(patients) + len(encounters) + len(sent.names) - len(receipt.refused) + len(sent.problems), 0
    )
    return News(stays, [event | {"id": None} if event["id"].endswith("/") else event for event in sent.events])


def _identified(kind: str, resources: dict[Any, Any], receipt: Receipt) -> dict[str, Any]:
    usable = {}
    for name, facts in resources.items():
        try:
            if kind == _ENCOUNTER and facts["subject"]:
                identifier(facts["subject"], "subject")
            usable[identifier(name, "id")] = facts
        except SepsiscastError as error:
            receipt.refuse(None, None, f"{kind}: {error}")
    return usable


def _stays_in(rows: FhirRows, store: Store, book: Codebook, now: int) -> dict[str, Json]:
    """As in an export, every inpatient Encounter is a stay until the feed marks one as intensive care."""
    stays = rows.icu_stays(book.layout.fhir.icu)
    marks_icu = bool(store.resources(_FACT, "id", [_MARKS_ICU]))
    if stays and not marks_icu:
        store.put_resource(_FACT, _MARKS_ICU, None, True, now)
    in_icu = {stay["subject"] for stay in stays}
    for stay in rows.inpatient_stays():
        if stay["subject"] not in in_icu and (not (marks_icu or in_icu) or store.stay(stay["stay"])):
            stays.append(stay)
    return {stay["stay"]: stay for stay in stays}


def _changes(
    before: dict[str, Json], after: dict[str, Json], store: Store, book: Codebook, now: int, receipt: Receipt
) -> list[tuple[Stay, Stay | None]]:
    """A second spell in one Encounter renames the first. Any other stay that is no longer there is withdrawn."""
    gone = {stay.key: stay for stay in store.stays("stay", before.keys() - after.keys())}
    for stay in gone.values():
        store.release_events(stay)
    changes = []
    for name, row in after.items():
        earlier = store.stay(name)
        if earlier and row == before.get(name):
            continue
        given = {field: value for field, value in row.items() if value or field == "discharged"}
        try:
            stay = read_stay(identifier(name, "id"), given, earlier, book, now)
        except SepsiscastError as error:
            receipt.refuse(None, f"{_ENCOUNTER}/{name}", error)
            continue
        alike = (old for old in gone.values() if (old.subject, old.admitted) == (stay.subject, stay.admitted))
        if not earlier and (earlier := next(alike, None)):
            stay = stay._replace(key=gone.pop(earlier.key).key)
        changes.append((stay, earlier))
    ended = ((stay, now if stay.discharged is None else stay.discharged) for stay in gone.values())
    return [(stay._replace(withdrawn=True, discharged=end), stay) for stay, end in ended] + changes
