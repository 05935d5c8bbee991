import numpy as np
import pandas as pd
import pytest

import sepsiscast
from tests.records.helpers import following, read, refusal_of, written


def ward(onsets, hours=30):
    rows = [
        (f"p{stay}", hour, 70 + stay + hour % 7, onset)
        for stay, onset in enumerate(onsets)
        for hour in range(1, hours + 1)
    ]
    return pd.DataFrame(rows, columns=["patient", "ICULOS", "HR", "SepsisOnset"], dtype=object).infer_objects()


def test_the_onset_can_stand_for_the_label():
    cohort = read(ward([20]))
    assert (cohort.hours[cohort.labels][0], cohort.hours[cohort.counted_rows()][-1]) == (14, 23)


@pytest.mark.parametrize("well", [9999, 999, 99, -1, 0, -9999])
def test_a_number_for_the_well_is_refused_until_it_is_declared_missing(well):
    frame = ward([20, well, well, 12, well])
    np.testing.assert_array_equal(
        following(refusal_of(frame, "Leave it empty"), frame).onsets, [20, np.nan, np.nan, 12, np.nan]
    )


@pytest.mark.parametrize("onsets", [[1, 0, 0, 1], [1, None, None, 1]])
def test_a_flag_is_no_onset(onsets):
    refusal_of(ward(onsets), "like a flag")


def test_an_empty_column_means_unlabelled_but_one_well_patient_among_others_is_labelled(tmp_path):
    assert not read(ward([None, None])).labelled
    assert not read(ward([None, None]).rename(columns={"SepsisOnset": "SepsisLabel"})).labelled
    for name, stay in ward([None, 20]).groupby("patient"):
        stay.to_csv(tmp_path / f"{name}.csv", index=False)
    for source in (tmp_path, sorted(tmp_path.iterdir())):
        assert read(source).labelled and read(source).septic.tolist() == [False, True]
    refusal_of([ward([20, None]), ward([None, None]).assign(HR=99)], "has no labels, while")


def test_an_onset_at_or_before_admission_is_scored_but_not_counted():
    frame = ward([0, -5, 20, None])
    cohort = read(frame)
    assert cohort.where(cohort.counted_rows()).ids.tolist() == ["p2", "p3"]
    assert "2 stay(s) have their onset at or before admission" in cohort.findings.problems[-1]
    assert len(sepsiscast.predict(frame).hour) == len(frame)


def test_evaluate_and_report_agree_on_an_early_onset():
    frame = ward([3, -2, 20, None, None])
    risks = np.random.default_rng(0).random(len(frame))
    answers = frame[["patient", "ICULOS"]].assign(PredictedProbability=risks, PredictedLabel=risks > 0.5)
    reported = sepsiscast.report(frame, predictions=answers).numbers["summary"]["utility"]["value"]
    assert sepsiscast.evaluate(frame, answers).utility == pytest.approx(reported, abs=1e-4)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("ICULOS|HR|SepsisLabel\n1|80|2\n", "must be 0 or 1"),
        ("ICULOS|HR|SepsisLabel\n1|80|1\n2|80|\n", "label is empty"),
        ("ICULOS|HR|SepsisLabel\n1|80|1\n2|80|0\n", "falls back to 0"),
        ("ICULOS|HR|SepsisOnset\n1|80|0\n2|80|1\n", "not a flag"),
        ("ICULOS|HR|SepsisLabel|SepsisOnset\n1|80|0|3\n", "disagrees"),
    ],
)
def test_doubtful_labels_are_refused_only_where_they_are_needed(text, cause, tmp_path):
    refusal_of(written(tmp_path, text), cause)
    assert len(sepsiscast.predict(tmp_path).hour)


def test_onsets_in_minutes_are_not_advised_away_as_missing():
    assert refusal_of(ward([1200, None, 1500]), "on the clock of ICULOS").settings == []


def test_an_onset_long_before_admission_is_valid():
    assert read(ward([-800, 20, None])).admitted_septic.tolist() == [True, False, False]


def test_a_cell_is_faulted_once_for_its_cause(tmp_path):
    assert len(refusal_of(written(tmp_path, "ICULOS|HR|SepsisLabel\n1|80|0\n2|80|x\n"), "not a number").lines()) == 1
