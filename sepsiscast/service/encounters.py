"""FHIR as it comes live: a stay is pieced together from resources that may be sent days apart."""

import itertools
from collections.abc import Mapping
from typing import Any, NamedTuple

from sepsiscast.errors import SepsiscastError
from sepsiscast.events.codebook import Codebook
from sepsiscast.reading.fhir import FhirRows, Json
from sepsiscast.reading.fhir_stays import icu_stays, inpatient_stays
from sepsiscast.service.fields import identifier
from sepsiscast.service.receipt import Receipt
from sepsiscast.service.stay_rows import read_stay
from sepsiscast.service.store import FIRST_ICU, Stay, Store

_PATIENT, _ENCOUNTER = "Patient", "Encounter"


class FhirChanges(NamedTuple):
    stays: list[tuple[Stay, Stay | None]]  # Each as it now is, and as it was.
    events: list[Json]


class _Names(dict[str, Any]):
    """Locations and Medications: this request's, and behind them the stored ones."""

    def __init__(self, store: Store) -> None:
        self._store = store

    def get(self, name: str, default: Any = None) -> Any:
        kind, _, own = name.partition("/")
        return self[name] if name in self else self._store.resources(kind, "id", [own]).get(own, default)


class _Sent(FhirRows):
    """One request's resources, with each one's events apart, since they replace those stored under its id."""

    def __init__(self, store: Store) -> None:
        super().__init__(names=_Names(store))
        self.latest: dict[str, list[Json]] = {}  # Each resource's events.
        self.nameless: list[Json] = []

    def add(self, resource: Any, urls: Mapping[str, str] = {}) -> None:
        super().add(resource, urls)  # It calls this method for each of a Bundle's.
        events, self.events = self.events, []
        if events and events[0]["id"].endswith("/"):
            self.nameless.append(events[0] | {"id": None})
        elif events:
            self.latest[events[0]["id"]] = events


def read_fhir(resource: Any, store: Store, book: Codebook, now: int, receipt: Receipt) -> FhirChanges:
    """Stores what later requests may refer to, so call it inside a transaction."""
    if not isinstance(resource, dict) or not isinstance(resource.get("resourceType"), str):
        raise SepsiscastError("Expected a FHIR resource or Bundle: an object with a `resourceType`.")
    sent = _Sent(store)
    sent.add(resource)
    for problem in sent.problems:
        name, _, lack = problem.encode("ascii", "replace").decode().rpartition(": ")
        receipt.refuse(None, name, f"{lack[0].upper()}{lack[1:]}.")
    _add_deletions(sent, store)
    patients = _identified(_PATIENT, sent.patients, receipt)
    encounters = _identified(_ENCOUNTER, sent.encounters, receipt)
    names = _identified("Location or Medication", sent.names, receipt)
    subjects = {*patients, *(row["subject"] for row in encounters.values())} - {None}
    known = FhirRows(
        patients=store.resources(_PATIENT, "id", subjects),
        encounters=store.resources(_ENCOUNTER, "subject", subjects) | store.resources(_ENCOUNTER, "id", encounters),
        names=_Names(store),
    )
    before = _stays_in(known, store, book, now)
    for name, facts in names.items():
        kind, _, own = name.partition("/")
        store.put_resource(kind, own, None, facts, now)
    for name, facts in patients.items():
        store.put_resource(_PATIENT, name, name, facts, now)
    for name, facts in encounters.items():
        store.put_resource(_ENCOUNTER, name, facts["subject"], facts, now)
    known.patients |= patients
    known.encounters |= encounters
    after = _stays_in(known, store, book, now)
    stays = _changes(before, after, store, book, now, receipt)

    with_a_stay, refused = {row["subject"] for row in after.values()}, {note["id"] for note in receipt.refused}
    for name, facts in encounters.items():
        if facts["took_place"] and facts["subject"] not in with_a_stay:
            receipt.pass_over(None, f"{_ENCOUNTER}/{name}", "no stay in intensive care")
    receipt.accepted += len(patients) + len(names) + sum(f"{_ENCOUNTER}/{name}" not in refused for name in encounters)
    return FhirChanges(stays, [*itertools.chain(*sent.latest.values()), *sent.nameless])


def _add_deletions(sent: _Sent, store: Store) -> None:
    for name in sent.deleted:
        kind, _, own = name.partition("/")
        if kind != _ENCOUNTER:
            sent.latest[name] = [{"id": name, "value": None}]
        elif facts := store.resources(_ENCOUNTER, "id", [own]).get(own):
            sent.encounters[own] = facts | {"took_place": False}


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
    stays = icu_stays(rows, book.layout.fhir.icu)
    if stays:
        store.note_first(FIRST_ICU, now)
    marks_icu, in_icu = store.first(FIRST_ICU) is not None, {stay["subject"] for stay in stays}
    for stay in inpatient_stays(rows):
        if stay["subject"] not in in_icu and (not marks_icu or store.stay(stay["stay"])):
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
