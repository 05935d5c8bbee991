import json
import re

import pytest

import sepsiscast
from examples.synthetic import make_stays
from tests.helpers import frame_of


@pytest.fixture
def report(cli, tmp_path):
    def run(*arguments):
        assert cli("report", *arguments[:1], tmp_path / "r.html", *arguments[1:]).status == 0
        return (tmp_path / "r.html").read_text(), json.loads((tmp_path / "r.json").read_text())

    return run


def test_the_page_is_whole_and_agrees_with_the_scorer(report, ward, model):
    page, numbers = report(ward)
    assert page.count("<img") == 7 and "not a medical device" in page and "was trained on" not in page
    assert not re.search(r"(src|href)=\"(?!data:)|url\(|<script|\bnan\b|\bNone\b", re.sub(r"base64,[^\"]*", "", page))
    scores = sepsiscast.evaluate(ward, sepsiscast.predict(ward, model))
    assert numbers["summary"]["utility"]["value"] == pytest.approx(scores.utility)
    assert list(numbers["baselines"]) == ["clock", "SIRS", "qSOFA", "NEWS"]
    small = [group for group in numbers["subgroups"] if group["septic"] < 10]
    assert small and all(group["summary"] is None for group in small)


def test_another_entrys_predictions_give_the_same_figures(report, cli, ward, tmp_path):
    cli("predict", ward, tmp_path / "out")
    assert report(ward, "--predictions", tmp_path / "out")[1]["detection"] == report(ward)[1]["detection"]


def test_seen_stays_are_flagged_under_any_name_and_format(report, cli, ward, tmp_path):
    cli("train", ward, tmp_path / "m", "--recipe", "paper", "--window", 1)
    frame_of(make_stays(80, seed=12, septic_every=4)).to_csv(tmp_path / "renamed.csv")
    page, _ = report(tmp_path / "renamed.csv", "--model", tmp_path / "m")
    assert page.index("was trained on 64 of these 80 stays") < page.index("The alarms catch")


def test_unlabelled_data_gets_the_parts_that_need_no_labels_and_text_stays_text(report, tmp_path):
    frame_of(make_stays(25), site="<script>{{ 7 * 7 }}").drop(columns="SepsisLabel").to_csv(tmp_path / "in.csv")
    page, numbers = report(tmp_path / "in.csv")
    assert "summary" not in numbers and "have no labels" in page and "differs from the training data" in page
    assert "<script>" not in page and "&lt;script&gt;{{ 7 * 7 }}" in page


@pytest.mark.parametrize(
    "text", ["ICULOS|HR|SepsisLabel\n1|80|1\n", "patient|ICULOS|HR|SepsisLabel\na|1|80|1\nb|1|70|0\n"]
)
def test_the_smallest_cohorts_still_give_a_page(text, report, tmp_path):
    (tmp_path / "tiny.psv").write_text(text)
    assert report(tmp_path / "tiny.psv")[1]["septic"] == 1


def test_cross_validation_reports_on_its_out_of_fold_scores(cli, ward, tmp_path):
    run = cli("crossval", ward, "--recipe", "paper", "--window", 1, "--report", tmp_path / "r.html")
    utility = json.loads((tmp_path / "r.json").read_text())["summary"]["utility"]["value"]
    assert f"{utility:.3f} (" in run.out and "Stretched alarm rate" in run.out
