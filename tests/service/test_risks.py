"""Whatever way events come, they end in the risks of batch scoring."""

import math

import numpy as np
import polars as pl
import pytest

import sepsiscast
from sepsiscast import SepsiscastError
from sepsiscast.schema.layout import Code, Layout
from sepsiscast.schema.mapping import Mapping
from tests.service.feed import WELL, at, batch, event, random_events, risks_of, vitals


@pytest.mark.parametrize("seed", range(4))
def test_late_repeated_corrected_and_shuffled_events_match_batch_scoring(bench, each_model, seed):
    random, ward = np.random.default_rng(seed), bench.start(each_model)
    bench.hours = 60
    stays = [
        {
            "stay": "a",
            "subject": "p",
            "admitted": at(0),
            "discharged": at(9.5),
            "Age": 71,
            "hospital_admitted": at(-30),
        },
        {"stay": "b", "subject": "p", "admitted": at(11), "Age": 71, "Gender": "F"},
        {"stay": "c", "subject": "q", "admitted": at(0.25), "Age": 45, "Gender": "M"},
    ]
    final = random_events(random, "c", 20) + random_events(random, "a", 8)
    final += [row | {"stay": None, "subject": "p"} for row in random_events(random, "b", 18)]
    wrong = [row | {"value": row["value"] * 1.05, "time": at(3), "stay": "c"} for row in final[::7]]
    mistakes = [event(f"mistake {number}", 4 * number, "Lactate", 9, "c") for number in range(8)]
    for stay in stays:
        ward.put_stay(stay["stay"], stay | {"admitted": at(2), "discharged": None, "Age": 20})
    later = final + final[::3] + [{"id": row["id"], "value": None} for row in mistakes]
    batches = [wrong + mistakes, *map(list, np.array_split(random.permutation(later), 9))]
    for number, events in enumerate(batches):
        assert not ward.add_events(events).refused
        ward.stays()
        if number == 2 + seed:
            ward = bench.start(each_model)
        if number == 7 - seed:
            for stay in stays:
                ward.put_stay(stay["stay"], stay)
    expected = batch(stays, final, each_model)
    for ward in (ward, None):  # noqa: B020 (as it stands, and after a restart)
        found = {name: risks_of((ward or bench.start(each_model)).risk(name)) for name in expected}
        assert (found["b"], found["c"]) == (expected["b"], expected["c"])
        assert found["a"] == expected["a"][: max(len(found["a"]), 8)]


def test_hours_run_through_the_latest_event_and_name_their_end(bench):
    bench.hours = 9
    bench.ward.add_events([event("1", 0.5), event("2", 3)])
    hours = bench.ward.risk("a")["hours"]
    assert [(hour["ICULOS"], hour["time"]) for hour in hours] == [(number, at(number)) for number in (1, 2, 3)]
    bench.ward.add_events([{"id": "2", "value": None}])
    assert len(bench.ward.risk("a")["hours"]) == 1


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"stay": "b"}, "Unknown stay 'b'"),
        ({"stay": None, "subject": "q"}, "Unknown subject 'q'"),
        ({"stay": None}, "`stay` or a `subject`"),
        ({"time": at(1.2)}, "`time` is in the future"),
        ({"available": at(30)}, "`available` is in the future"),
        ({"time": "yesterday at 3"}, "Unreadable time"),
        ({"time": None}, "No time"),
        ({"time": "2024-03-01"}, "no time of day"),
        ({"time": "01/03/2024 08:30"}, "either way round"),
        ({"time": "2024-03-01T08:30"}, "time_zone"),
        ({"value": "fast"}, "not a number"),
        ({"value": [1]}, "text or a finite number"),
        ({"value": float("inf")}, "text or a finite number"),
        ({"code": "Platelets", "value": "1,200"}, "thousands"),
        ({"code": "HR\ud800"}, "printable"),
        ({"unit": "furlongs"}, "Unknown unit 'furlongs'"),
        ({"uom": "furlongs"}, "Unknown unit 'furlongs'"),
        ({"unti": "furlongs"}, "'unti' is unknown"),
    ],
)
def test_a_bad_event_is_named_and_the_rest_are_kept(bench, keen, change, cause):
    bench.hours, good = 1, vitals(1, WELL)
    receipt = bench.ward.add_events([good[0], event("bad", 0.5, value=190) | change, *good[1:]])
    [refusal] = receipt.refused
    assert (receipt.accepted, refusal["index"], refusal["id"]) == (len(good), 1, "bad")
    assert cause in refusal["error"]
    assert risks_of(bench.ward.risk("a")) == batch([{"stay": "a", "admitted": at(0)}], good, keen)["a"]


def test_what_no_risk_can_use_is_named(bench):
    bench.hours = 1
    events = [
        event("1", 0.5, "local-7"),
        event("2", 0.5, value=9999),
        event("3", -40),
        event("4", 0.5, "Antibiotic", 1),
        event("5", 0.5, "BloodCulture", None),
    ]
    receipt = bench.ward.add_events(events)
    assert (receipt.accepted, receipt.refused) == (5, [])
    *causes, retraction = (note["cause"] for note in receipt.unused)
    assert causes == ["unmapped code", "impossible value", "outside the stay"]
    assert "no event has this id" in retraction
    assert bench.ward.risk("a")["hours"] == []


def test_an_impossible_age_is_named_and_does_not_stop_an_admission(bench):
    assert bench.ward.put_stay("b", {"admitted": at(0), "Age": 710, "sex": "F"})["dropped"] == ["Age"]


def test_numbers_and_gaps_are_read_as_json_means_them(bench, keen):
    bench.hours, ward = 1, bench.start(keen, Mapping(decimal=","))
    stay = {"stay": "b", "admitted": at(0), "Age": 71.125, "HospAdmTime": -1.234}
    ward.put_stay("b", stay | {"discharged": math.nan})
    events = [event("1", 0.5, "Lactate", 4.125, "b")]
    assert not ward.add_events([row | {"unit": math.nan} for row in events]).refused
    assert risks_of(ward.risk("b")) == batch([stay], events, keen)["b"]
    assert ward.recent_hours(1).column("Age").tolist() == [71.125]


def test_a_model_with_a_sites_own_variables_needs_no_mapping_to_be_served(bench):
    random, (stay, hour) = np.random.default_rng(0), np.divmod(np.arange(1200), 20)
    is_ill = stay % 2 * hour > 8
    rows = {"patient": stay, "ICULOS": hour + 1, "HR": random.normal(85, 9, 1200), "SepsisLabel": is_ill.astype(int)}
    rows |= {"Na": random.normal(140 + 12 * is_ill, 4), "GCS": random.integers(9, 16, 1200) - 4 * is_ill}
    model = sepsiscast.train(pl.DataFrame(rows), mapping=Mapping(variables=["Na", "GCS"]), jobs=1)
    bench.hours, ward = 9, bench.start(model)
    parts = {"GCS_eye": 2, "GCS_motor": 3, "GCS_verbal": 2}
    usual, own = vitals(1, WELL) + vitals(3, WELL), vitals(2, {"Na": 153}) + vitals(3, parts)
    found = []
    for events in (usual, own[:1], own[1:]):
        assert vars(ward.add_events(events)) == {"accepted": len(events), "refused": [], "unused": []}
        found.append(risks_of(ward.risk("a")))
    assert found[0] != found[1] != found[2]
    expected = batch([{"stay": "a", "admitted": at(0)}], usual + own, model)["a"]
    assert found[2] == risks_of(bench.start(model).risk("a")) == expected


def test_a_mended_mapping_applies_to_events_already_kept(bench, keen):
    bench.hours = 1
    bench.ward.add_events([event("1", 0.5, "local-7", 102.2, unit="degF")])
    ward = bench.start(keen, Mapping(layout=Layout(codes={"local-7": Code("Temp")})))
    expected = batch([{"stay": "a", "admitted": at(0)}], [event("1", 0.5, "Temp", 39.0)], keen)["a"]
    assert risks_of(ward.risk("a")) == pytest.approx(expected)


def test_local_times_are_read_in_the_mappings_zone(bench, keen):
    bench.hours, ward = 3, bench.start(keen, Mapping(layout=Layout(time_zone="America/Chicago")))
    assert ward.put_stay("b", {"admitted": "2024-03-01 02:20"})["admitted"] == at(0)
    ward.add_events([event("1", 0, stay="b") | {"time": "2024-03-01 03:50"}])
    assert ward.risk("b")["measured"] == at(1.5)


@pytest.mark.parametrize(
    ("name", "fields", "cause"),
    [
        ("b", {"Age": 50}, "needs `admitted`"),
        ("b", {"admitted": at(5)}, "future"),
        ("a", {"discharged": at(5)}, "future"),
        ("a", {"discharged": at(-1)}, "not after admission"),
        ("a", {"discharged": "2024-03-01T09:00"}, "time_zone"),
        ("a", {"dischraged": at(0.5)}, "unknown"),
        ("a", {"Age": "old"}, "Age"),
        ("a", {"stay": "b"}, "differs"),
        ("a", [], "object"),
    ],
)
def test_a_bad_stay_is_refused_and_changes_nothing(bench, name, fields, cause):
    bench.hours = 1
    before = bench.ward.stays()
    with pytest.raises(SepsiscastError, match=cause):
        bench.ward.put_stay(name, fields)
    assert bench.ward.stays() == before
