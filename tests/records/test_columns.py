import dataclasses

import numpy as np
import pandas as pd
import pytest

from sepsiscast import Variable
from sepsiscast.records.cohort import Cohort, concatenate
from sepsiscast.schema.variables import CHALLENGE, Needs
from tests.helpers import frame_of
from tests.records.helpers import assert_same, read, refusal_of, written


def row(**cells):
    return pd.DataFrame([{"ICULOS": 1, "Resp": 18} | cells])


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("HR|Temp\n80|37\n", "no ICULOS"),
        ("ICULOS|Age\n1|60\n", "no vital-sign"),
        ("ICULOS|HR|hr\n1|80|81\n", "HR is given twice"),
        ("ICULOS|HR|Lactat\n1|80|2\n", "looks like Lactate"),
        ("patient|ICULOS|HR\na|1|80\n|2|80\n", "patient is not named"),
        ("patient|ICULOS|HR\na|1|80\nTotal|1|80\n", "row of totals"),
        ("patient|pid|ICULOS|HR\na|b|1|80\n", "could each name"),
        ("id|ICULOS|HR\n1|1|80\n2|2|80\n", "may number rows"),
        ("stay|subject|ICULOS|HR\na|x|1|80\na|y|2|80\n", "two people"),
        ("stay|site|ICULOS|HR\na|x|1|80\na|y|2|80\n", "two sites"),
    ],
)
def test_a_doubtful_column_is_refused(text, cause, tmp_path):
    refusal_of(written(tmp_path, text), cause)


def test_a_lookalike_is_an_error_until_it_is_mapped_or_ignored():
    refusal_of(row(Pulse=80), 'columns.Pulse = "HR"')
    assert read(row(Pulse=80), columns={"Pulse": "HR"}).column("HR") == 80
    assert np.isnan(read(row(Pulse=80), ignore=["Pulse"]).column("HR"))
    assert read(row(Pulse=80, HR=90)).column("HR") == 90


def test_urea_needs_its_unit():
    refusal_of(row(urea=6), "needs its unit")
    for units, nitrogen in (({"urea": "mmol/L"}, 16.8), ({"urea": "mg/dL"}, 2.8), ({"BUN": "mg/dL"}, 6)):
        assert read(row(urea=6), units=units).column("BUN")[0] == pytest.approx(nitrogen, abs=0.01)


def test_an_absent_variable_is_reported_once(cli, tmp_path):
    for name in ("a.psv", "b.psv"):
        written(tmp_path, "ICULOS|HR\n1|80\n", name)
    assert cli("predict", tmp_path, tmp_path / "out").err.count("Lactate") == 1


@pytest.mark.parametrize(
    ("stay", "person", "settings"),
    [
        ("stay_id", "subject_id", {}),
        ("patient", "subject", {}),
        ("encounter_id", "Patient_ID", {}),
        ("who", "MRN", {"patient_column": "who"}),
        ("patient", "human", {"subject_column": "human"}),
    ],
)
def test_a_cohort_knows_the_person_behind_each_stay(stay, person, settings):
    frame = pd.DataFrame({person: ["x", "y", "x", "", ""], stay: ["007", "7", "c", "d", "e"], "ICULOS": 1, "HR": 80})
    cohort = read(frame, **settings)
    assert (cohort.ids.tolist(), cohort.people.tolist()) == (frame[stay].tolist(), [0, 1, 0, 2, 3])


def test_own_variables_come_from_the_mapping_or_the_model_and_leave_the_digest_alone(stays):
    frame = frame_of(stays, crp_mg=[5.0, 2000.0] * (sum(map(len, stays)) // 2), Sodium=140)
    plain, crp = read(frame), Variable("CRP", "mg/L", 0, 1000)
    assert plain.findings.unused == ("crp_mg", "Sodium")
    for cohort in (
        read(frame.assign(crp_mg=frame.crp_mg.where(frame.index < 2, 5)), variables=[crp], columns={"crp_mg": "CRP"}),
        read(frame.assign(CRP=frame.crp_mg.where(frame.index < 2, 5)), Needs(CHALLENGE.plus([crp]))),
    ):
        np.testing.assert_array_equal(cohort.column("CRP")[:3], [5, np.nan, 5])
        np.testing.assert_array_equal(cohort.digests, plain.digests)
    refusal_of(frame, "no PCT column", variables=["PCT"])


def test_a_coma_scale_that_nobody_asked_for_is_read_and_stops_nothing(stays):
    assert "GCS" not in read(frame_of(stays)).schema
    assert (read(frame_of(stays, gcs=14)).column("GCS") == 14).all()
    assert np.isnan(read(frame_of(stays, GCS="3T")).column("GCS")).all()


def test_slicing_and_joining_lose_no_field(stays):
    frame = frame_of(stays, ward="west", beds="12").drop(columns="SepsisLabel")
    frame = frame.assign(subject=frame.patient.str[-1], site=frame.patient.str[1]).iloc[::-1]
    cohort = read(frame, kept=["Ward", "beds"])
    assert not cohort.labelled and cohort.details["Ward"][0] == "west" and cohort.details["beds"][0] == 12
    joined = concatenate(list(cohort.parts(50)))
    for name in (field.name for field in dataclasses.fields(Cohort) if field.name != "input_rows"):
        np.testing.assert_equal(getattr(joined, name), getattr(cohort, name), name)
    picked = cohort.pick(cohort.sites == "1")
    np.testing.assert_array_equal(picked.hours[picked.input_order], frame.ICULOS[frame.site == "1"])


def test_a_mapped_column_that_names_an_unknown_unit_must_have_its_unit_declared(tmp_path):
    path, columns = written(tmp_path, "ICULOS|HR|Mg (mg/L)\n1|80|19\n"), {"Mg (mg/L)": "Magnesium"}
    refusal_of(path, "name a unit that is not known", columns=columns)
    assert read(path, columns=columns, units={"Magnesium": "mg/dL"}).column("Magnesium")[0] == 19


def test_a_pandas_index_may_hold_the_stay_and_the_hour(stays):
    assert_same(read(frame_of(stays).set_index(["patient", "ICULOS"])), read(frame_of(stays)))


def test_a_lone_table_of_events_is_not_advised_to_map_its_time(tmp_path):
    path = written(tmp_path, "stay,time,code,value\na,2024-01-01 10:00,HR,80\n", "events.csv")
    assert refusal_of(path, "holds timestamped events").settings == []
