import numpy as np
import pandas as pd
import pytest

import sepsiscast
from tests.helpers import frame_of
from tests.records.helpers import assert_same, following, read, refusal_of, written


def test_rows_are_scored_in_time_order_and_answered_as_given(model, stays):
    order = np.random.default_rng(0).permutation(len(stays[0]))
    expected, found = sepsiscast.predict(stays[0], model), sepsiscast.predict(stays[0][order], model)
    np.testing.assert_array_equal(found.probability, expected.probability[order])
    np.testing.assert_array_equal(found.alert, expected.alert[order])


@pytest.mark.parametrize("step", [2, 4, 6, 8, 12, 24])
def test_rows_charted_every_few_hours_are_valid(step, stays):
    frame = frame_of(stays).drop(columns="SepsisLabel")
    np.testing.assert_array_equal(read(frame.assign(ICULOS=frame.ICULOS * step)).hours, frame.ICULOS * step)


@pytest.mark.parametrize(("unit", "factor"), [("min", 60), ("s", 3600), ("days", 1 / 24)])
def test_another_unit_is_refused_until_declared(unit, factor, stays):
    frame = frame_of(stays)
    other = frame.assign(ICULOS=(frame.ICULOS * factor).round(4))
    assert refusal_of(other, "ICULOS").settings[0][::2] == ("units", "ICULOS")
    assert_same(read(other, units={"ICULOS": unit}), read(frame))


def test_irregular_minutes_are_refused_and_belong_to_the_hour_that_they_end(stays):
    frame = frame_of(stays)
    other = frame.assign(ICULOS=frame.ICULOS * 60 - np.random.default_rng(0).integers(0, 60, len(frame)))
    refusal_of(other, "like minutes")
    assert_same(read(other, units={"ICULOS": "min"}), read(frame))


@pytest.mark.parametrize("by", ["patient", "ICULOS"])
def test_a_row_number_across_stays_is_refused(by, stays):
    frame = frame_of(stays).drop(columns="SepsisLabel").sort_values(by, kind="stable")
    refusal_of(frame.assign(ICULOS=range(len(frame))), "like a row number")


@pytest.mark.parametrize("hour", [lambda hours: hours - 1, lambda hours: (hours + 7) % 24])
def test_an_hour_is_not_taken_for_the_heart_rate(hour, stays):
    frame = frame_of(stays)
    refusal_of(frame.assign(HR=hour(frame.ICULOS)), "counts hours")


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("ICULOS|HR\n1|80\n1|82\n", "line 3, column ICULOS: hour 1 is also at line 2"),
        ("ICULOS|HR\n1.5|80\n", "whole number"),
        ("ICULOS|HR\n-1|80\n", "from 0"),
        ("ICULOS|HR\n<1|80\n", "not a number"),
        ("ICULOS|HR\n1|80\n|81\n2|82\n", "leave its hour in doubt"),
    ],
)
def test_a_doubtful_clock_is_refused(text, cause, tmp_path):
    refusal_of(written(tmp_path, text), cause)


def test_an_empty_clock_is_the_hour_after_the_row_above(tmp_path):
    assert read(written(tmp_path, "ICULOS|HR\n|80\n5|81\n|82\n")).hours.tolist() == [1, 5, 6]


def test_a_short_record_in_seconds_is_not_advised_to_be_minutes(tmp_path):
    path = written(tmp_path, "ICULOS|HR\n3600|80\n7200|81\n10800|82\n")
    assert following(refusal_of(path, "like seconds"), path).hours.tolist() == [1, 2, 3]


def test_hours_since_the_start_of_a_study_are_refused(stays):
    frame = frame_of(stays)
    refusal_of(frame.assign(ICULOS=frame.ICULOS + 5000 + frame.patient.astype(int)), "each stay's own admission")


def test_durations_read_the_same_once_pandas_has_saved_them(stays, tmp_path):
    frame = frame_of(stays).assign(HospAdmTime=-1.5)
    saved = frame.assign(**{name: pd.to_timedelta(frame[name], "h") for name in ("ICULOS", "HospAdmTime")})
    assert_same(read(written(tmp_path, saved.to_csv(index=False), "table.csv")), read(frame))
