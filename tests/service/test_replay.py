"""An export played into a real server, and the pilot that its database then holds."""

import re

import numpy as np
import polars as pl
import pytest

import sepsiscast
from sepsiscast.loading.cohorts import load_cohort
from sepsiscast.schema.mapping import resolve_mapping
from sepsiscast.scoring.batch import score_cohort
from sepsiscast.service.pilot import load_pilot
from sepsiscast.service.replay import replay
from sepsiscast.workers import Workers
from tests.service.feed import ILL, TOKEN, WELL, at, batch, random_events, risks_of, server, vitals


def test_a_date_shifted_export_issues_the_alerts_of_batch_scoring_and_only_once(tmp_path, cli, model, monkeypatch):
    random, export = np.random.default_rng(0), tmp_path / "export"
    stays = [{"stay": name, "admitted": at(0), "discharged": at(20.5), "Age": 60, "Gender": "F"} for name in "abc"]
    events = [row for name in "abc" for row in random_events(random, name, 20)]
    export.mkdir()
    for name, rows in (("stays", stays), ("events", events)):
        (export / f"{name}.csv").write_text(pl.DataFrame(rows).write_csv().replace("2024-0", "2184-0"))
    risks = batch(stays, events, model)
    model = model.with_policy(threshold=float(np.quantile(np.concatenate(list(risks.values())), 0.3)), snooze=4)
    policy = "--threshold", f"{model.threshold:.4e}", "--snooze", 4
    monkeypatch.setenv("SEPSISCAST_TOKEN", TOKEN)
    with server(tmp_path / "ward.db", *policy) as running:
        runs = [cli("replay", export, running.url) for _ in range(2)]
        alerts = running.client.ask("GET", "/alerts")["alerts"]
        lengths = {name: len(running.client.ask("GET", f"/stays/{name}/risk")["hours"]) for name in risks}
        monkeypatch.setenv("SEPSISCAST_TOKEN", "another")
        assert "token" in cli("replay", export, running.url).err
    assert runs[0].out == runs[1].out and f"issued {len(alerts)} alerts" in runs[0].out and "moved back" in runs[0].err
    for name, length in lengths.items():
        expected = np.flatnonzero(model.policy.alerts(np.array(risks[name][:length]), np.arange(1, length + 1))) + 1
        assert [alert["ICULOS"] for alert in alerts if alert["stay"] == name] == expected.tolist()
    assert len(alerts) > 3
    monkeypatch.setattr("sepsiscast.cli.replay._PATIENCE_SECONDS", 0.3)
    assert re.search("Waiting.*No sepsiscast service answered", cli("replay", export, running.url).err, re.DOTALL)


def test_mimic_with_results_delayed_ends_in_the_risks_and_labels_of_batch_scoring(external, tmp_path, model):
    mapping, workers = resolve_mapping("mimic-iv"), Workers(1)
    cohort = load_cohort([external / "mimic-iv"], mapping, workers, need_labels=True, needs=model.needs)
    expected = np.split(score_cohort(model, cohort)[0], cohort.offsets[1:-1])
    with server(tmp_path / "ward.db") as running:
        played = replay(external / "mimic-iv", running.client, mapping, delay_minutes=90)
        found = [risks_of(running.client.ask("GET", f"/stays/{name}/risk")) for name in cohort.ids]
    assert (played.stays, played.late > 10_000, played.refused) == (113, True, {})
    measured = np.split(~np.isnan(cohort.values[:, :34]).all(axis=1), cohort.offsets[1:-1])
    assert found == [
        risks[: np.flatnonzero(some)[-1] + 1].tolist() for risks, some in zip(expected, measured, strict=True)
    ]
    pilot = load_pilot(tmp_path / "ward.db", resolve_mapping(), workers)
    order = np.argsort(pilot.cohort.ids), np.argsort(cohort.ids)
    np.testing.assert_array_equal(pilot.cohort.onsets[order[0]], cohort.onsets[order[1]])
    assert pilot.alerts.sum() == played.alerts > 0


def pilot_of(bench, **options):
    return load_pilot(bench.path, resolve_mapping(), Workers(1), **options)


def test_a_pilot_holds_what_was_known_at_the_time(bench, keen):
    for hour in (1, 2, 3):
        bench.chart(hour, WELL)
    bench.move_to(3.25)
    then = risks_of(bench.ward.risk("a"))
    bench.ward.add_events(vitals(2, ILL) + vitals(3, ILL))
    bench.chart(4, ILL)
    bench.move_to(7.02)  # The feed is down, and then catches up.
    bench.ward.add_events(vitals(5, ILL) + vitals(6, ILL) + vitals(7, ILL))
    now, pilot = risks_of(bench.ward.risk("a")), pilot_of(bench)
    assert then != now[:3] and bench.alerted() == [3]
    np.testing.assert_array_equal(pilot.risks, [*then, now[3], np.nan, np.nan, now[6]])
    assert pilot.alarms.tolist() == [False, False, False, True, False, False, True]
    assert (np.flatnonzero(pilot.alerts) + 1).tolist() == [4]
    assert pilot.models == [(keen.name, keen.digest, keen.policy)]
    delays, still_in = pilot.cohort.findings.problems[-2:]
    assert not pilot.cohort.labelled and "have not ended" in still_in
    assert delays.startswith("12 of 28 events reached the service over an hour late")


def test_a_backlog_counts_when_it_came_unless_it_is_older_than_the_service(bench):
    bench.hours = 3
    bench.ward.put_stay("old", {"admitted": at(-9)})
    old = [row | {"id": f"old {row['id']}", "stay": "old"} for row in vitals(-8, ILL) + vitals(-6, ILL)]
    bench.ward.add_events(vitals(1, ILL) + vitals(3, ILL) + old)
    bench.move_to(3.01)
    pilot = pilot_of(bench)
    assert pilot.alerts.tolist() == [False, False, True, True, False, False]
    assert "3 of the 6 scored hours" in pilot.cohort.findings.problems[-1]


def test_a_pilots_labels_can_come_from_a_file(bench, tmp_path):
    for name in "bc":
        bench.ward.put_stay(name, {"admitted": at(0)})
    with pytest.raises(sepsiscast.SepsiscastError, match="no risk that was issued"):
        pilot_of(bench)
    for name in "abc":
        bench.chart(9, WELL, name)
    bench.move_to(9)
    labels = tmp_path / "labels.csv"
    labels.write_text("patient,SepsisOnset\nc,8.5\na,\nelsewhere,3\n")
    pilot = pilot_of(bench, labels=labels)
    assert (pilot.cohort.ids.tolist(), pilot.cohort.labelled, len(pilot.risks)) == (["a", "c"], True, 18)
    np.testing.assert_array_equal(pilot.cohort.onsets, [np.nan, 8.5])
    for rows, cause in (("c,8", "only septic"), ("x,8\ny,", "none of"), ("a,\nc,500", "long after")):
        labels.write_text(f"patient,SepsisOnset\n{rows}\n")
        with pytest.raises(sepsiscast.SepsiscastError, match=cause):
            pilot_of(bench, labels=labels)
