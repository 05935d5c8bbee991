import csv
import json
import re
from dataclasses import replace
from datetime import datetime

import numpy as np
import pandas as pd
import pytest

import sepsiscast
from examples.synthetic import make_stays
from sepsiscast.loading.cohorts import load_cohort
from sepsiscast.schema.mapping import Mapping
from sepsiscast.workers import Workers
from tests.conftest import ROOT
from tests.helpers import frame_of


@pytest.fixture
def report(cli, tmp_path):
    def run(data, *options):
        run = cli("report", *(data if isinstance(data, list) else [data]), tmp_path / "r.html", *options)
        assert run.status == 0, run.err
        page = re.sub(r"base64,[^\"]*", "", (tmp_path / "r.html").read_text())
        assert not re.search(r"(src|href)=\"(?!data:)|url\(|<script|\bnan\b|\bNone\b|[> ]-0(\.0+)?[%< ]", page)
        return page, json.loads((tmp_path / "r.json").read_text())

    return run


@pytest.fixture(scope="module")
def frame():
    return frame_of(make_stays(80, seed=12, septic_every=4))


def test_the_page_is_whole_and_agrees_with_the_scorer(report, ward, model):
    page, numbers = report(ward, "--model", "robust", "--model", "old=paper")
    assert page.count("<img") >= 14 and "not a medical device" in page and "was trained on" not in page
    assert page.index(numbers["verdict"]["news"]["headline"]) < page.index("<table")
    for each, name in zip([numbers, *numbers["others"]], ("robust", "paper"), strict=True):
        scores = sepsiscast.evaluate(ward, sepsiscast.predict(ward, name))
        assert each["summary"]["utility"]["value"] == pytest.approx(scores.utility)
        assert each["news_at_equal_load"]["load"]["value"] == pytest.approx(each["alerts"]["load"]["value"])
    assert "old against robust" in page and list(numbers["bedside"]) == ["SIRS", "qSOFA", "NEWS"]
    small = [group for group in numbers["subgroups"] if group.get("septic", 0) < 10]
    assert small and all(group["summary"] is None for group in small)


def test_another_entrys_predictions_give_the_same_figures(cli, ward, tmp_path):
    cli("predict", ward, tmp_path / "out")
    theirs, ours = sepsiscast.report(ward, predictions=tmp_path / "out").numbers, sepsiscast.report(ward).numbers
    assert theirs["alerts"] == ours["alerts"] and theirs["verdict"] == ours["verdict"]


def test_seen_stays_are_flagged_under_any_name_and_get_no_favourable_verdict(ward, frame, model, tmp_path):
    seen = load_cohort([ward], Mapping(), Workers(1), need_labels=True).digests[:64]
    found = sepsiscast.report(frame, tmp_path / "r.html", replace(model, trained_on=seen))
    page = (tmp_path / "r.html").read_text()
    assert page.index("was trained on 64 of these 80 stays") < page.index("Verdict")
    assert "Better than" not in found.verdict and "trained on 64" in found.verdict


@pytest.mark.filterwarnings("error::UserWarning")
def test_unlabelled_data_gets_the_parts_that_need_no_labels_and_text_stays_text(report, frame, tmp_path):
    sites = np.where(frame.patient < "040", "<script>{{ 7 * 7 }}", "b")
    frame.assign(site=sites).drop(columns="SepsisLabel").to_csv(tmp_path / "in.csv", index=False)
    page, numbers = report(tmp_path / "in.csv", "--model", "<b>$\\frac$ \u540d=robust", "--model", "paper")
    assert "summary" not in numbers and "have no labels" in page and "differs from the training data" in page
    assert "<b>" not in page and "&lt;script&gt;{{ 7 * 7 }}" in page
    assert list(numbers["comparisons"][0]["differences"]) == ["load"]


@pytest.mark.parametrize(
    "text", ["ICULOS|HR|SepsisLabel\n1|80|1\n", "patient|ICULOS|HR|SepsisLabel\na|1|80|1\nb|1|70|0\n"]
)
def test_the_smallest_cohorts_still_give_a_page_and_no_verdict(text, report, tmp_path):
    (tmp_path / "tiny.psv").write_text(text)
    page, numbers = report(tmp_path / "tiny.psv")
    assert numbers["septic"] == 1 and re.search("No verdict|cannot tell", page)


def test_no_identifier_or_path_reaches_the_page_or_its_json(report, cli, folder, tmp_path):
    cli("predict", folder, tmp_path / "secret")
    page, numbers = report(sorted(folder.iterdir()), "--model", "robust", "--predictions", tmp_path / "secret")
    assert not re.search(f"synthetic0|secret|{tmp_path.name}", page + json.dumps(numbers))
    assert not list(tmp_path.glob("*.csv"))


def test_the_list_for_review_agrees_with_the_page_and_is_safe_and_private(frame, tmp_path):
    path, named = tmp_path / "cases.csv", frame.assign(patient="=1+" + frame.patient)
    numbers = sepsiscast.report(named, review=path, window=3, alerts_per_100_days=40).numbers
    rows = list(csv.DictReader(path.read_text().splitlines()))
    assert sum(row["finding"] == "missed" for row in rows) == numbers["septic"] - numbers["caught"] > 0
    falsely_alerted = {row["patient"] for row in rows if row["why"] == "no sepsis"}
    assert len(falsely_alerted) == round(60 * numbers["alerts"]["false_positive_rate"]["value"]) > 0
    assert all(row["patient"].startswith("'=1+") for row in rows) and path.stat().st_mode & 0o077 == 0
    path.write_text(path.read_text().replace("\n", ",my notes\n", 1))
    with pytest.raises(sepsiscast.SepsiscastError, match="left alone"):
        sepsiscast.report(named, review=path)


def test_a_failed_write_leaves_the_old_page_and_json(frame, tmp_path, monkeypatch):
    old = dict.fromkeys([tmp_path / "r.html", tmp_path / "r.json"], '"sepsiscast-report"')
    for path, text in old.items():
        path.write_text(text)
    room = [None]
    monkeypatch.setattr("os.fsync", lambda _: room.pop())  # The second file fails.
    with pytest.raises(IndexError):
        sepsiscast.report(frame.drop(columns="SepsisLabel"), tmp_path / "r.html")
    assert {path: path.read_text() for path in old} == old


def test_cross_validation_reports_on_its_out_of_fold_scores(cli, ward, tmp_path):
    run = cli("crossval", ward, "--recipe", "paper", "--window", 1, "--report", tmp_path / "r.html")
    utility = json.loads((tmp_path / "r.json").read_text())["summary"]["utility"]["value"]
    assert f"{utility:.3f} (" in run.out and "Stretched alarm rate" in run.out


def with_onsets(frame, onsets):
    known = frame.patient.map(frame[frame.SepsisLabel == 1].groupby("patient").ICULOS.min() + 6)
    return frame.drop(columns="SepsisLabel").assign(SepsisOnset=frame.patient.map(onsets).fillna(known))


def test_an_onset_at_admission_is_left_out_and_counted_and_evaluate_agrees_on_an_early_one(frame):
    data = with_onsets(frame, {"001": 0, "002": -5, "003": 3, "005": 2.5})
    numbers = sepsiscast.report(data, threshold=0.001).numbers
    assert (numbers["stays"], numbers["septic"]) == (78, 22)
    assert [count for step, count in numbers["flow"] if "admission" in step] == [2]
    predictions = sepsiscast.predict(data, sepsiscast.load_model().with_policy(threshold=0.001))
    assert numbers["summary"]["utility"]["value"] == pytest.approx(sepsiscast.evaluate(data, predictions).utility)


def test_problems_come_before_any_figure_and_any_column_gives_subgroups(report, frame, tmp_path):
    data = frame.drop(columns="Lactate").assign(Team=np.where(frame.patient < "030", "red", "blue"), GCS=14)
    data.to_csv(tmp_path / "in.csv", index=False)
    page, numbers = report(tmp_path / "in.csv", "--by", "Team", "--by", "patient")
    assert "Lactate" in page[: page.index("Verdict")] and "GCS under 15" in page
    groups = {(group["kind"], group["name"]): group["stays"] for group in numbers["subgroups"]}
    assert list(groups.items())[-3:] == [
        (("Team", "blue"), 50),
        (("Team", "red"), 30),
        (("patient", "other or unknown"), 80),
    ]


def test_the_load_is_given_with_the_hours_after_onset_too(report, frame, tmp_path):
    data = with_onsets(frame, {f"{number:03}": 2 for number in range(40)})
    data.to_csv(tmp_path / "in.csv", index=False)
    page, numbers = report(tmp_path / "in.csv", "--threshold", 1e-6)
    alerts = sepsiscast.predict(data, threshold=1e-6).alert
    is_judged = ~(data.ICULOS - data.SepsisOnset > 3)
    assert numbers["alerts"]["load"]["value"] == pytest.approx(2400 * alerts[is_judged].mean())
    assert numbers["load_in_all_hours"] == pytest.approx(2400 * alerts.mean())
    assert f"load is\n{2400 * alerts.mean():.1f} per 100" in page


def test_news_at_equal_load_lies_between_the_cut_offs_named(frame):
    numbers = sepsiscast.report(frame, alerts_per_100_days=20).numbers
    load_at = {row["threshold"] + 1: row["load"] for row in numbers["bedside"]["NEWS"]["thresholds"]}
    lower, higher = numbers["news_cut_offs"]
    assert higher == lower + 1 and load_at[higher] < numbers["alerts"]["load"]["value"] <= load_at[lower]


def test_a_unit_that_inspect_doubts_is_raised_before_the_verdict(frame, tmp_path):
    data = frame.assign(BUN=np.where(frame.ICULOS % 12 == 1, 6 + frame.ICULOS / 1000, np.nan))
    (doubt,) = (note for note in sepsiscast.inspect(data).notes if "Is it in mmol/L?" in note)
    sepsiscast.report(data.drop(columns="SepsisLabel"), tmp_path / "r.html")
    page = (tmp_path / "r.html").read_text()
    assert page.index(doubt) < page.index("Verdict")
    assert "Is it in" not in str(sepsiscast.report(data[data.patient < "009"]).numbers["problems"])


def test_events_give_the_share_before_antibiotics_and_times_for_chart_review(tmp_path):
    source, path = ROOT / "examples/warehouse", tmp_path / "cases.csv"
    settings = {"mapping": source / "site.toml", "threshold": 0.005}
    numbers = sepsiscast.report(source, review=path, **settings).numbers
    assert 0 < numbers["alerts"]["before_antibiotics"]["value"] < 1 and numbers["uses_gcs"]
    hours = sepsiscast.predict(source, **settings).to_frame()
    times = {(patient, hour): time for patient, hour, time in hours.select("patient", "ICULOS", "time").rows()}
    listed = list(csv.DictReader(path.read_text().splitlines()))
    assert len(listed) > 20
    assert all(datetime.fromisoformat(row["time"]) == times[row["patient"], int(row["ICULOS"])] for row in listed)


def test_subgroups_and_bands_of_onset_match_pandas_on_what_predict_gives():
    data = with_onsets(frame_of(make_stays(200, seed=5, septic_every=3)), {})
    data["lead"] = data.SepsisOnset - data.ICULOS
    data["alert"] = sepsiscast.predict(data, threshold=0.008).alert
    data = data[~(data.lead < -3)].assign(timely=lambda rows: rows.alert & rows.lead.between(1, 12))
    stays = data.groupby("patient").agg(
        sex=("Gender", "first"), onset=("SepsisOnset", "first"), caught=("timely", "any")
    )
    cases, numbers = stays.dropna(subset="onset"), sepsiscast.report(data, threshold=0.008).numbers
    groups = {group["name"]: group.get("alerts") for group in numbers["subgroups"]}
    for code, sex in enumerate(("female", "male")):
        assert groups[sex]["sensitivity"]["value"] == pytest.approx(cases.caught[cases.sex == code].mean())
        assert groups[sex]["load"]["value"] == pytest.approx(2400 * data.alert[code == data.Gender].mean())
    assert len(numbers["by_onset"]) > 2
    for band in numbers["by_onset"]:
        first, last = band["hours"].split(" to ") if " to " in band["hours"] else (int(band["hours"][6:]) + 1, 999)
        chosen = cases.caught[cases.onset.between(int(first), int(last))]
        assert (band["septic"], band["sensitivity"]["value"]) == pytest.approx((len(chosen), chosen.mean()))


def test_a_review_of_events_and_hourly_records_together_has_times_where_they_are_known(stays, tmp_path):
    warehouse = ROOT / "examples/warehouse"
    sepsiscast.report(
        [frame_of(stays), warehouse], review=tmp_path / "r.csv", threshold=0.9, mapping=warehouse / "site.toml"
    )
    assert pd.read_csv(tmp_path / "r.csv").groupby("site").time.count().gt(0).to_dict() == {
        "data": False,
        "warehouse": True,
    }
    assert pd.read_csv(tmp_path / "r.csv").time.dropna().str.contains(r"[+-]\d\d:00$").all()
