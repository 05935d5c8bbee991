"""When hours close, and what is issued."""

import sqlite3
from dataclasses import replace

import numpy as np
import pytest

from sepsiscast.model.policy import AlertPolicy
from sepsiscast.scoring.history import History
from tests.service.feed import ILL, WELL, at, batch, between_well_and_ill, event, random_events, risks_of, vitals


def test_on_a_live_feed_an_hour_closes_by_the_clock(bench, keen):
    bench.chart(1, ILL)
    bench.move_to(0.99)
    assert bench.alerted() == []
    bench.move_to(1)
    [alert] = bench.ward.alerts(0)
    assert (alert["stay"], alert["time"], alert["issued"], alert["model"]) == ("a", at(1), at(1), keen.digest)
    assert [alert["probability"]] == risks_of(bench.ward.risk("a"))
    assert {reason["variable"] for reason in alert["reasons"]} & set(ILL)
    assert bench.ward.alerts(alert["id"]) == []


def test_an_old_hour_waits_for_a_later_event_or_for_a_pause(bench):
    bench.hours = 500
    bench.ward.add_events(vitals(1, ILL))
    bench.move_to(500)
    bench.ward.add_events(vitals(1, WELL))  # The same hour, corrected before anything was decided.
    bench.ward.add_events(vitals(2, ILL))
    bench.move_to(500)
    assert bench.alerted() == []
    bench.move_to(500.01)
    assert bench.alerted() == [2]


@pytest.mark.parametrize("is_live", [True, False])
def test_events_in_order_give_the_alerts_of_batch_scoring(bench, model, is_live):
    events = random_events(np.random.default_rng(3), "a", 40)
    events.sort(key=lambda row: row.get("available", row["time"]))
    risks = np.array(batch([{"stay": "a", "admitted": at(0)}], events, model)["a"])
    policy = AlertPolicy(float(np.quantile(risks, 0.4)), hold=2, snooze=5, rise=1.5)
    ward, bench.hours = bench.start(replace(model, policy=policy)), 1000
    for hour in range(1, len(risks) + 1):
        known = [row for row in events if row.get("available", row["time"]) <= at(hour)]
        events = events[len(known) :]
        bench.hours = hour - 0.05 if is_live else 1000
        ward.add_events(known)
    bench.move_to(1001)
    expected = np.flatnonzero(policy.alerts(risks, np.arange(1, len(risks) + 1))) + 1
    assert len(expected) > 2
    assert bench.alerted() == expected.tolist()


def test_a_late_value_alerts_for_the_latest_closed_hour_and_a_correction_rewrites_nothing(bench):
    for hour in (1, 2, 3):
        bench.chart(hour, WELL)
    bench.move_to(3.25)
    assert bench.alerted() == []
    bench.ward.add_events(vitals(3, ILL))
    issued = bench.ward.alerts(0)
    assert [(alert["ICULOS"], alert["issued"]) for alert in issued] == [(3, at(3.25))]
    for values in (WELL, ILL, ILL | {"HR": 170}):
        bench.ward.add_events(vitals(3, values))
    assert bench.ward.alerts(0) == issued


def test_a_late_value_raises_no_alert_for_an_hour_that_is_past(bench):
    for hour in range(1, 31):
        bench.chart(hour, {code: value + hour % 2 / 10 for code, value in WELL.items()})
    bench.move_to(30.2)
    before = bench.alerted()
    bench.ward.add_events(vitals(2, ILL))
    assert bench.ward.risk("a")["hours"][1]["alarm"]
    assert bench.alerted() == before


def test_a_late_value_that_completes_a_hold_alerts_though_the_latest_risk_is_the_same(bench, model, monkeypatch):
    def by_heart_rate(history, count):
        return history.rows[:count, model.schema.index("HR")] / 1000

    monkeypatch.setattr(History, "risks", by_heart_rate)
    bench.start(replace(model, policy=AlertPolicy(0.1, hold=2)))
    bench.chart(1, WELL)
    bench.chart(2, ILL)
    bench.move_to(2.1)
    assert bench.alerted() == []
    bench.ward.add_events(vitals(1, ILL))
    assert bench.alerted() == [2]


def test_a_snooze_outlasts_a_restart_a_new_model_and_a_corrected_admission(bench, model):
    first = between_well_and_ill(model, snooze=6, rise=2)
    louder = replace(first, calibration=replace(first.calibration, intercept=first.calibration.intercept + 3))
    bench.start(first)
    bench.chart(1, ILL)
    bench.move_to(1)
    issued = bench.ward.alerts(0)
    for hour, then in enumerate((first, louder, louder), 2):
        bench.start(then).add_events(vitals(1, ILL))
        bench.chart(hour, ILL)
    bench.ward.put_stay("a", {"admitted": at(-0.4)})
    bench.move_to(5)
    assert bench.ward.alerts(0) == issued
    for hour in range(6, 10):
        bench.chart(hour, ILL)
    assert [alert["model"] for alert in bench.ward.alerts(0)] == [first.digest, louder.digest]


def test_discharge_closes_the_last_hour_and_nothing_alerts_after_it(bench, keen):
    bench.ward.put_stay("b", {"admitted": at(0)})
    bench.chart(1, WELL)
    bench.chart(1, ILL, "b")
    bench.move_to(0.75)
    for name in "ab":
        bench.ward.put_stay(name, {"discharged": at(0.75)})
    assert [alert["stay"] for alert in bench.ward.alerts(0)] == ["b"]
    bench.hours = 3
    bench.ward.put_stay("a", {"admitted": at(0), "Age": 80})  # The admission, delivered again.
    receipt = bench.ward.add_events(vitals(1, ILL) + vitals(2, ILL))
    bench.start(keen)
    bench.move_to(5)
    assert (len(receipt.unused), len(bench.alerted()), bench.ward.stays()) == (len(ILL), 1, [])
    assert [hour["alarm"] for hour in bench.ward.risk("a")["hours"]] == [True]


def test_a_discharge_can_be_taken_back(bench):
    bench.chart(1, WELL)
    bench.ward.put_stay("a", {"discharged": at(0.5)})
    bench.ward.put_stay("a", {"discharged": None})
    bench.chart(2, ILL)
    bench.move_to(2)
    assert bench.alerted() == [2]


def test_a_stay_whose_feed_has_stopped_is_stale_and_is_not_scored(bench):
    assert bench.ward.stays()[0]["status"] == "stale"
    bench.chart(1, WELL)
    [fresh] = bench.ward.stays()
    assert (fresh["status"], fresh["alarm"], fresh["data_age_minutes"]) == ("quiet", False, 0)
    bench.move_to(4)
    bench.ward.add_events([event("drug", 4, "Antibiotic", 1)])
    [stale] = bench.ward.stays()
    assert (stale["status"], stale["alarm"], stale["data_age_minutes"], stale["ICULOS"]) == ("stale", None, 210, 1)


def test_a_write_that_fails_leaves_no_trace_and_can_be_repeated(bench):
    bench.chart(1, WELL)
    bench.hours, before = 2, risks_of(bench.ward.risk("a"))
    bench.connection.execute("CREATE TEMP TRIGGER full BEFORE INSERT ON alerts BEGIN SELECT raise(FAIL, 'full'); END")
    with pytest.raises(sqlite3.Error):
        bench.ward.add_events(vitals(2, ILL))
    assert (risks_of(bench.ward.risk("a")), bench.alerted()) == (before, [])
    bench.connection.execute("DROP TRIGGER full")
    bench.ward.add_events(vitals(2, ILL))
    assert bench.alerted() == [2]
