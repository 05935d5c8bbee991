"""One file for each kind of fault that real exports show."""

from pathlib import Path

import numpy as np
import polars as pl
import pytest

import sepsiscast
from tests.records.helpers import COUNTING, assert_same, following, read, refusal_of, written

INPUTS = Path(__file__).with_name("inputs")
CONTROL = INPUTS / "control.csv"
FILLED = ["ffill.csv", "ffill-median.csv", "mean-filled.csv"]


def test_the_control_draws_no_complaint():
    assert read(CONTROL, COUNTING).findings.filled == ()


@pytest.mark.parametrize("name", FILLED)
def test_filled_gaps_are_named_and_refused_by_a_model_that_counts_measurements(name, cli, tmp_path):
    findings = read(INPUTS / name).findings
    assert "Lactate" in findings.filled and "filled" in findings.problems[-1]
    run = cli("predict", INPUTS / name, tmp_path / "out.csv", "--model", "leaderboard")
    assert run.status == 1 and "filled" in run.err and "--model robust" in run.err


@pytest.mark.parametrize(
    ("name", "cause", "option"),
    [
        ("clock-minutes.csv", "like minutes", "--unit ICULOS=min"),
        ("hr-is-hour.csv", "'hr' and 'heart_rate'", "--column heart_rate=HR"),
        ("admtime-positive.csv", "HospAdmTime is positive", "--unit HospAdmTime=h-before"),
        ("zero-filled.csv", "filled with zeros", "--missing 0"),
        ("sao2-is-pulse-ox.csv", "pulse oximetry", "--column sao2=O2Sat"),
    ],
)
def test_following_the_advice_gives_the_control(name, cause, option, cli, tmp_path):
    control = pl.read_csv(CONTROL, infer_schema_length=None).drop(["SaO2"] * ("sao2" in name))
    if "zero" in name:  # A true 0 cannot be told from a filled one.
        control = control.with_columns(pl.col("BaseExcess", "TroponinI", "Bilirubin_direct").replace(0, None))
    assert_same(following(refusal_of(INPUTS / name, cause), INPUTS / name), read(control))
    assert option in cli("predict", INPUTS / name, tmp_path / "out.csv").err
    assert cli("predict", INPUTS / name, tmp_path / "out.csv", *option.split()).status == 0


@pytest.mark.parametrize(
    ("name", "cause"),
    [
        ("zscored.csv", "not values in clinical units"),
        ("no-patient-column.csv", "stacked with no identifier"),
        ("stay-level-label.csv", "must say when"),
        ("open-quote.csv", "line 2 opens a quote"),
        ("short-row.csv", "line 7 has 4 cells"),
    ],
)
def test_what_no_setting_can_mend_is_refused_without_advising_one(name, cause):
    assert refusal_of(INPUTS / name, cause).settings == []


def test_a_short_row_is_refused_at_any_size(tmp_path):
    lines = (INPUTS / "short-row.csv").read_text().splitlines(keepends=True)
    for count in (7, 100):
        refusal_of(written(tmp_path, "".join(lines[:count]), "short.csv"), "line 7 has 4 cells")


def test_a_duration_is_read_as_hours():
    assert read(INPUTS / "duration-clock.parquet", columns={"time": "ICULOS"}).hours.tolist() == [1, 2, 3, 4]


def test_unmistakable_names_are_read_and_other_analytes_are_not(caplog):
    ricu, near = read(INPUTS / "ricu-names.csv"), read(INPUTS / "near-names.csv")
    assert [ricu.column(name)[0] for name in ("Bilirubin_total", "Bilirubin_direct", "PaCO2")] == [0.9, 0.2, 41]
    assert near.column("BUN")[0] == pytest.approx(64 / 2.14)
    assert ricu.findings.unused + near.findings.unused == ("po2", "PaO2", "TroponinT", "CreatineKinase")
    assert [read(INPUTS / "ricu-lact.csv").column(name)[0] for name in ("Lactate", "Fibrinogen")] == [5.5, 300]
    assert "Read lact as Lactate, fgn as Fibrinogen" in caplog.text


@pytest.mark.parametrize("column", ["PatientNo", "who", "episode"])
def test_two_patients_are_never_scored_as_one(column, tmp_path):
    text = (INPUTS / "unknown-patient-column.csv").read_text().replace("PatientNo", column)
    path = written(tmp_path, text, "two.csv")
    cohort = read(path) if column == "PatientNo" else following(refusal_of(path, "second patient"), path)
    assert cohort.ids.tolist() == ["a", "b"]


def test_a_censored_cell_is_read_as_its_bound_and_counted():
    old, censored = read(INPUTS / "age-over-89.csv"), read(INPUTS / "censored.csv")
    assert (old.column("Age")[0], censored.column("TroponinI")[0], censored.column("Lactate")[0]) == (89, 0.01, 15)
    assert "bound: 4 of Age." in old.findings.problems[-1]
    assert "1 of Lactate, 1 of TroponinI" in censored.findings.problems[-1]


def test_hypoglycaemia_is_scored_alone_and_in_a_folder(folder):
    path = written(folder, (INPUTS / "hypoglycaemia.psv").read_text(), "a.psv")
    np.testing.assert_array_equal(sepsiscast.predict(folder).probability[:3], sepsiscast.predict(path).probability)
    assert read(path).column("Glucose").tolist() == [28, 33, 30]


@pytest.mark.parametrize(("name", "tolerance"), list(zip(FILLED, (0, 0.001, 0.002), strict=True)))
def test_robust_scores_filled_gaps_like_the_control(name, tolerance):
    control, filled = (sepsiscast.predict(path, "robust").probability for path in (CONTROL, INPUTS / name))
    assert np.abs(filled - control).mean() <= tolerance
