"""An export and a live feed of the same facts give the same risks, or the same refusal."""

import json
from dataclasses import replace
from datetime import UTC
from types import SimpleNamespace

import numpy as np
import polars as pl
import pytest

import sepsiscast
from get_sepsis_score import get_sepsis_score
from sepsiscast import SepsiscastError
from sepsiscast.featurising.featureset import FeatureSet
from sepsiscast.reading.identifiers import as_key, identifier_of, key_of
from sepsiscast.schema.layout import parse_layout
from sepsiscast.schema.variables import CHALLENGE, GCS
from sepsiscast.service.replay import replay
from tests.events import helpers
from tests.events.test_fhir import PATIENT, bulk, encounter, observation, quantity
from tests.helpers import blank_stay
from tests.service.feed import START, at, batch, event, risks_of

ICU = [PATIENT, encounter("ward", 0, 1, type=[{"text": "ICU"}])]


def pulse(value, status, name="1"):
    return observation(name, 0.5, "8867-4", status=status, **quantity(value, "/min"))


def bundle(entries, kind="collection"):
    entries = [each if "request" in each else {"resource": each} for each in (*ICU, *entries)]
    return {"resourceType": "Bundle", "type": kind, "entry": entries}


@pytest.mark.parametrize(
    "sent",
    [
        bundle([pulse(160, "preliminary"), pulse(80, "final")]),
        bundle([pulse(80, "final"), pulse(160, "preliminary")]),
        bundle([pulse(160, "final"), pulse(80, "final")]),
        bundle(
            [pulse(160, "final"), pulse(80, "final", "2"), {"request": {"method": "DELETE", "url": "Observation/1"}}]
        ),
        bundle([pulse(80, "corrected"), pulse(160, "amended")], "history"),
        bundle([pulse(80, "final", None), pulse(160, "entered-in-error", None)]),
    ],
)
def test_one_version_of_a_resource_counts(sent, bench, model, tmp_path):
    (tmp_path / "bundle.json").write_text(json.dumps(sent))
    assert sepsiscast.prepare(tmp_path / "bundle.json").table["HR"].to_list() == [80]
    if all(entry.get("resource", PATIENT)["id"] for entry in sent["entry"]):
        bench.move_to(24 * 100)
        bench.ward.add_fhir(sent)
        assert risks_of(bench.ward.risk("ward")) == sepsiscast.predict(tmp_path / "bundle.json").probability.tolist()


@pytest.mark.parametrize("order", [1, -1])
def test_a_final_result_replaces_its_preliminary_one_in_bulk_files(order, tmp_path):
    versions = [pulse(160, "preliminary"), pulse(80, "final"), pulse(90, "preliminary", "2")][::order]
    assert sepsiscast.prepare(bulk(tmp_path, [*ICU, *versions])).table["HR"].to_list() == [85]


def test_a_unit_in_the_name_of_a_stays_field_is_never_dropped(bench, model):
    fields = {"admitted": at(0), "HospAdmTime_days": -3}
    with pytest.raises(SepsiscastError, match="'HospAdmTime_days' is in d"):
        bench.ward.put_stay("b", fields)
    with pytest.raises(SepsiscastError, match="'HospAdmTime_days' is in d"):
        batch([{"stay": "a"} | fields], [event("1", 0.5)], model)


def test_urea_needs_its_unit(bench, model):
    bench.move_to(1)
    events = [event("1", 0.5), event("2", 0.5, "Urea", 60), event("3", 0.5, "Urea", 7, unit="mmol/L")]
    assert [note["error"] for note in bench.ward.add_events(events).refused] == ["Urea needs its `unit`."]
    assert batch([{"stay": "a", "admitted": at(0)}], events, model) == batch(
        [{"stay": "a", "admitted": at(0)}], events[::2], model
    )


def test_a_stays_fact_among_the_events_is_named(bench):
    bench.move_to(1)
    assert "table of stays" in bench.ward.add_events([event("1", 0.5, "Age", 70)]).unused[0]["cause"]


def test_an_open_stay_runs_to_its_last_coma_score_or_its_persons_next_stay(bench, model):
    features = replace(model.features, schema=CHALLENGE.plus([GCS]))
    model = replace(model, features=features, stand_ins=np.append(model.stand_ins, 15))
    ward = bench.start(model)
    bench.move_to(12)
    stays = [{"stay": name, "subject": "p", "admitted": at(hour)} for name, hour in (("x", 0), ("y", 0), ("z", 5))]
    events = [event(f"{stay}{hour}", hour, stay=stay) for stay in "xy" for hour in (0.5, 8.5)]
    events += [event(part, 3.5, f"GCS_{part}", 3, "x") for part in ("eye", "verbal", "motor")]
    for stay in stays:
        ward.put_stay(stay["stay"], stay)
    ward.add_events(events)
    risks = batch(stays, events, model)
    assert risks == {name: risks_of(ward.risk(name)) for name in "xy"} and list(map(len, risks.values())) == [4, 1]


def test_a_declared_decimal_comma_holds_whatever_else_is_sent(bench, model):
    mapping, stay = sepsiscast.Mapping(decimal=","), {"stay": "b", "admitted": at(0)}
    expected = batch(
        [stay | {"HospAdmTime": -1200}], [event("1", 0.5, "HR", 80, "b"), event("2", 0.5, "AST", 1200, "b")], model
    )
    stay, events = (
        stay | {"HospAdmTime": "-1.200"},
        [event("1", 0.5, "HR", "80", "b"), event("2", 0.5, "AST", "1.200", "b")],
    )
    ward = bench.start(model, mapping)
    bench.move_to(1)
    ward.put_stay("b", stay)
    ward.add_events(events)
    assert batch([stay], events, model, mapping=mapping) == {"b": risks_of(ward.risk("b"))} == expected


@pytest.mark.parametrize(("name", "read"), [("Wt (lb)", 45.359237), ("Wt (stone)", None), ("Wt_1", 100)])
def test_a_unit_in_a_mapped_name_is_never_lost_by_any_way_in(name, read):
    weight = sepsiscast.Variable("Mass", "kg", conversions=(("lb", 0.45359237, 0),))
    by_column = sepsiscast.Mapping({name: "Mass"}, variables=[weight])
    by_code = sepsiscast.Mapping(variables=[weight], layout=parse_layout({"codes": {name: "Mass"}}))
    pulse_only, with_weight = [helpers.event(1, "HR", 80)], [helpers.event(1, "HR", 80), helpers.event(1, name, 100)]

    def first(data, mapping):
        try:
            return sepsiscast.features(data, widened, mapping=mapping)["[Mass]"][0] or None
        except SepsiscastError as error:
            assert name in str(error)
            return None

    model = sepsiscast.load_model()
    features = FeatureSet(("[Mass]",), schema=CHALLENGE.plus([weight]))
    widened = replace(model, features=features, stand_ins=np.append(model.stand_ins, 0))
    assert first(pl.DataFrame({"ICULOS": [1], "HR": [80], name: [100]}), by_column) == pytest.approx(read)
    assert (
        first(helpers.export(with_weight), by_column)
        == first(helpers.export(with_weight), by_code)
        == pytest.approx(read)
    )
    assert first(helpers.export(pulse_only, [helpers.stay(**{name: 100})]), by_column) == (100 if read == 100 else None)


def test_a_replay_is_mapped_once(bench, model):
    height = sepsiscast.Variable("Height", "cm", kind="fixed", conversions=(("in", 2.54, 0),))
    mapping = sepsiscast.Mapping(
        {"Pulse": "HR"}, ignore=["HR"], units={"HospAdmTime": "d", "Height": "in"}, variables=[height]
    )
    features = replace(model.features, schema=CHALLENGE.plus([height]))
    ward = bench.start(replace(model, features=features, stand_ins=np.append(model.stand_ins, 170)), mapping)
    bench.hours = 24 * 100

    def ask(verb, path, body=None):
        return vars(ward.add_events(body)) if verb == "POST" else {"alerts": []}

    tables = helpers.export(
        [helpers.event(1, "Pulse", 80, stay="b")], [helpers.stay("b", 0, None, HospAdmTime=-2, Height=70)]
    )
    replay(tables, SimpleNamespace(ask=ask, put_stay=ward.put_stay), mapping)
    bench.hours = (helpers.START.replace(tzinfo=UTC) - START).total_seconds() / 3600 + 1
    held = ward.recent_hours(1)
    assert [held.column(name)[0] for name in ("HospAdmTime", "Height", "HR")] == pytest.approx([-48, 177.8, 80])


@pytest.mark.parametrize(
    "text", ["101", "101.0", "101.00", "007.0", "1.5", "a.0", " NaN ", "null", "-", "Na+", "p1 ", 1e16, 1.5, 7]
)
def test_a_live_identifier_is_read_as_a_columns_is(text):
    key = as_key(pl.Series([text])).item()
    assert key == ((live := identifier_of(text, "stay")) and key_of(live))
    if key is None:
        with pytest.raises(SepsiscastError, match="word for a gap"):
            sepsiscast.Monitor().update(text, {"HR": 80})


def test_a_number_that_gained_a_decimal_names_the_same_stay_and_person(bench, model):
    ward, stays = bench.ward, [{"stay": "101.0", "subject": "7", "admitted": at(0)}]
    stays += [{"stay": "102", "subject": "7.0", "admitted": at(3)}]
    events = [event(str(hour), hour + 0.5, stay=None, subject=["7", "7.0"][hour % 2]) for hour in range(6)]
    events += [event("by name", 1, "Temp", 39, "101"), event("by other name", 4, "Temp", 35, "102.0")]
    bench.move_to(6)
    for stay in stays:
        ward.put_stay(stay["stay"], stay)
    assert ward.put_stay("101", {})["stay"] == "101.0" and not ward.add_events(events).refused
    risks = batch(stays, events, model)
    assert risks == {name: risks_of(ward.risk(name)) for name in risks} and list(map(len, risks.values())) == [3, 3]


def test_float32_gives_the_same_risks_by_every_way_in():
    model, stay = sepsiscast.load_model("leaderboard"), blank_stay(4, HR=[95, 96, 97, 98], Temp=100.4, Resp=23)[:, :-1]
    expected, narrow = sepsiscast.predict(stay, model).probability[-1], stay.astype(np.float32)
    assert sepsiscast.predict(np.float64(narrow), model).probability[-1] != expected
    monitor = sepsiscast.Monitor(model)
    live = [monitor.update("a", dict(zip(CHALLENGE.names, row, strict=True))).probability for row in narrow]
    frame = pl.DataFrame(narrow, list(CHALLENGE.names), orient="row")
    batches = [sepsiscast.predict(data, model).probability[-1] for data in (narrow, frame)]
    assert [live[-1], get_sepsis_score(narrow, model)[0], *batches] == [expected] * 4


def test_an_ignored_event_needs_no_offset(bench, model):
    bench.start(model, sepsiscast.Mapping(ignore=["junk"]))
    bench.move_to(1)
    assert not bench.ward.add_events([event("1", 0, "junk", time="2024-03-01 08:30")]).refused


def test_a_time_format_says_which_number_is_the_day(bench, model):
    bench.start(model, sepsiscast.Mapping(layout=parse_layout({"time_format": "%d/%m/%Y %H:%M", "time_zone": "UTC"})))
    bench.move_to(2)
    times = ["01/03/2024 08:30", "01/03/2024 09:30:10"]
    assert not bench.ward.add_events([event(time, 0, time=time) for time in times]).refused
    assert len(bench.ward.risk("a")["hours"]) == 2
