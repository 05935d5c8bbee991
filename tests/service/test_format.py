"""Format 1 of the database, which every release must open."""

import contextlib
import sqlite3
from pathlib import Path

import pytest

from sepsiscast.schema.mapping import Mapping
from sepsiscast.service import database
from sepsiscast.service.pilot import load_pilot
from sepsiscast.workers import Workers
from tests.service.feed import Bench, at, batch, event, risks_of
from tests.service.test_fhir import PATIENT, expected, observation

STAY = {"stay": "a", "admitted": at(0), "hospital_admitted": at(-30), "Age": 71.5, "Gender": "M"}
EVENTS = [event("1", 0.5, "HR", 104), event("2", 0.25, "Temp", 39), event("7", 0.75, "Resp", 35)]
LACTATE = event("6", 1.25, "Lactate", 4.1, available=at(1.5))


@pytest.fixture
def released(tmp_path):
    bench = Bench(tmp_path / "released.db")
    with contextlib.closing(sqlite3.connect(bench.path)) as connection:
        connection.executescript(Path(__file__).with_name("format-1.sql").read_text())
    bench.hours = 2
    yield bench
    bench.stop()


def test_it_gives_the_same_risks_and_alerts(released, model):
    ward = released.start(model)
    assert [stay["stay"] for stay in ward.stays()] == ["a", "e"]
    assert risks_of(ward.risk("a")) == batch([STAY], [*EVENTS, LACTATE], model)["a"]
    assert ward.risk("left")["discharged"] == at(0.75)
    alerts = ward.alerts(0)
    assert [(alert["id"], alert["stay"], alert["time"], alert["issued"]) for alert in alerts] == [
        (1, "left", at(1), at(0.75)),
        (2, "a", at(1), at(1)),
        (3, "e", at(1), at(1)),
    ]
    assert any("Temperature 39" in reason["text"] for reason in alerts[1]["reasons"])


def test_its_feed_goes_on_and_repeats_no_alert(released, model):
    ward = released.start(model.with_policy(threshold=1e-8))
    released.hours, later = 5, event("8", 4.5, "HR", 99)
    ward.add_events([{"id": "6", "value": None}, later])
    drug = {"resourceType": "MedicationAdministration", "id": "1", "effectiveDateTime": at(4)}
    drug |= {"medicationReference": {"reference": "Medication/5"}, "subject": {"reference": "Patient/q"}}
    for resource in (observation("2", 4.5, {"HR": 99}, "h"), drug, PATIENT | {"gender": "male"}):
        assert vars(ward.add_fhir(resource)) == {"accepted": 1, "refused": [], "unused": []}
    assert risks_of(ward.risk("a")) == batch([STAY], [*EVENTS, later], model)["a"]
    measured = (0.5, "SBP", 80), (0.5, "DBP", 40), (4.5, "HR", 99)
    fields = {"Gender": "M", "care_unit": "MICU", "hospital_admitted": at(-20)}
    assert risks_of(ward.risk("e")) == expected(model, *measured, **fields)
    assert len(ward.alerts(0)) == 3


def test_its_pilot_can_be_judged(released):
    pilot = load_pilot(released.path, Mapping(), Workers(1))
    assert (pilot.cohort.ids.tolist(), pilot.alerts.tolist()) == (["a", "left", "e"], [True, False, True, True])
    assert [(name, policy.snooze) for name, _, policy in pilot.models] == [("robust", 24)]


def test_a_new_database_has_the_same_tables_until_the_version_changes(released, tmp_path):
    def tables(connection):
        query = "SELECT name FROM sqlite_master"
        return {
            name: [connection.execute(f"PRAGMA {facts}({name})").fetchall() for facts in ("table_info", "index_info")]
            for (name,) in connection.execute(query).fetchall()
        }

    with database.served(tmp_path / "new.db") as new, database.served(released.path) as old:
        assert tables(new) == tables(old)
