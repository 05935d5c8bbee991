import statistics

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import sepsiscast
from sepsiscast.errors import SepsiscastError
from sepsiscast.records.cohort import FIRST_ANTIBIOTIC
from sepsiscast.schema.variables import Variable
from tests.events.helpers import at, event, export, load, measured, notes, stay


def test_an_hour_ends_on_the_hour_and_holds_its_median():
    pulses = [(0, 70), (0.5, 200), (1, 80), (1.001, 90), (1.5, 100), (5.4, 60)]
    cohort = load(export([event(time, "HR", value) for time, value in pulses], [stay(discharged=5.5)]))
    assert cohort.hours.tolist() == [1, 2, 3, 4, 5, 6]
    assert measured(cohort, "HR") == {1: 80, 2: 95, 6: 60}


def test_a_result_counts_from_when_it_was_available():
    results = [event(0.5, "Lactate", 4, available=2.5), event(4, "Lactate", 2, available=1), event(1, "HR", 80)]
    cohort = load(export([*results, event(5, "Lactate", 9, available=7)]))
    assert measured(cohort, "Lactate") == {3: 4, 4: 2}
    assert "1 available only after discharge" in notes(cohort)


def test_the_latest_value_of_the_day_before_fills_an_empty_first_hour():
    before = [event(-20, "WBC", 5), event(-3, "WBC", 9), event(-25, "Lactate", 3), event(-1, "HR", 120)]
    cohort = load(export([*before, event(0.5, "HR", 80), event(-2, "BUN", 30, available=1.5)]))
    assert [measured(cohort, name) for name in ("WBC", "Lactate", "HR", "BUN")] == [{1: 9}, {}, {1: 80}, {2: 30}]
    assert "1 outside any stay" in notes(cohort)


def test_a_duplicate_and_an_impossible_value_do_not_move_the_median():
    cohort = load(export([event(0.1, "HR", 60)] * 3 + [event(0.2, "HR", 100), event(0.3, "HR", 9999)]))
    assert measured(cohort, "HR") == {1: 80}
    assert "2 duplicate" in notes(cohort) and "1 impossible" in notes(cohort)


def test_each_value_is_converted_by_its_own_unit():
    values = [("2160-0", 1.5, "mg/dL"), ("Creatinine", 176.84, "µmol/L"), ("LOINC/2160-0", 3, None)]
    values += [("Temp", 98.6, "[degF]"), ("Temp", 100.4, None), ("Temp", 98.6, "Cel")]
    cohort = load(export([event(hour, *value) for hour, value in enumerate(values, 1)]))
    assert measured(cohort, "Creatinine") == pytest.approx({1: 1.5, 2: 2, 3: 3})
    assert measured(cohort, "Temp") == pytest.approx({4: 37, 5: 38})


def test_an_unknown_unit_is_named_and_never_guessed(caplog):
    known = [event(hour / 10, "Glucose", 100, "mg/dL") for hour in range(5)]
    assert measured(load(export([*known, event(3, "Glucose", 120, "gr/pint")])), "Glucose") == {1: 100}
    assert "'gr/pint'" in caplog.text
    with pytest.raises(SepsiscastError, match="gr/pint"):
        load(export([*known, *(event(hour / 10, "Glucose", 120, "gr/pint") for hour in range(40))]))
    entry = {"variable": "Glucose", "units": {"gr/pint": "mg/dL"}}
    assert measured(load(export([event(3, "G", 120, "gr/pint")]), codes={"G": entry}), "Glucose") == {3: 120}


def test_values_with_no_unit_are_checked_as_a_column_is():
    stays = [stay(f"s{number}") for number in range(30)]
    events = [event(1, "CREA", 70 + number, stay=f"s{number}") for number in range(30)]
    with pytest.raises(SepsiscastError, match="umol/L"):
        load(export(events, stays), codes={"CREA": "Creatinine"})
    cohort = load(export(events, stays), codes={"CREA": {"variable": "Creatinine", "unit": "umol/L"}})
    assert np.nanmax(cohort.column("Creatinine")) == pytest.approx(99 / 88.42)


def test_a_subjects_events_go_to_each_stay_that_they_are_near():
    stays = [stay("a", 0, 4, subject="p"), stay("b", 10, 12, subject="p"), stay("c", 0, 2, subject="q")]
    events = [event(time, "HR", value, stay=None, subject="p") for time, value in ((3, 70), (11.5, 90), (50, 99))]
    cohort = load(export([*events, event(1, "HR", 60, stay=None, subject="stranger")], stays))
    assert cohort.ids.tolist() == ["a", "b"] and cohort.people.tolist() == [0, 0]
    np.testing.assert_equal(cohort.column("HR"), [np.nan, np.nan, 70, np.nan, 70, 90])
    assert ("left out for no measurement", 1) in cohort.findings.flow
    assert "1 outside any stay" in notes(cohort) and "1 unknown stay or subject" in notes(cohort)


@pytest.mark.parametrize("discharged", [None, "9999-12-31 00:00:00"])
def test_a_stay_with_no_discharge_runs_to_its_last_measurement_before_any_readmission(discharged):
    stays = [stay("a", 0, discharged, subject="p"), stay("b", 100, 102, subject="p")]
    events = [event(time, "HR", 80, stay=None, subject="p") for time in (2.5, 101)]
    assert load(export(events, stays)).lengths.tolist() == [3, 2]


def test_a_stay_carries_its_own_values():
    row = stay(hospital_admitted=at(-30), born="1950-05-21", Gender="M", care_unit="Surgical ICU", site="north")
    cohort = load(export([event(1, "HR", 80), event(2.5, "Antibiotic")], [row]))
    assert [cohort.column(name)[-1] for name in ("HospAdmTime", "Age", "Gender", "Unit1", "Unit2")] == [
        -30,
        73,
        1,
        0,
        1,
    ]
    assert cohort.site_names == ["north"] and cohort.details[FIRST_ANTIBIOTIC].tolist() == [2.5]


def test_bad_stays_are_counted_and_two_with_one_name_are_refused():
    stays = [stay(), stay(), stay("b", 5, 2), stay("c", None), stay("d", "soon after 8"), stay(None)]
    flow = dict(load(export([event(1, "HR", 80)], stays)).findings.flow)
    assert flow.pop("ICU stays in the export") == 6 and list(flow.values()) == [1] * 6
    assert "Of 2 stays, these are left out: 1 for no measurement" in notes(
        load(export([event(1, "HR", 80)], [stay(), stay("b")]))
    )
    with pytest.raises(SepsiscastError, match="two rows that differ"):
        load(export([event(1, "HR", 80)], [stay(), stay("a", 10, 20)]))


def test_gcs_is_added_up_only_where_all_its_parts_are_there():
    def parts(time, *scores):
        return [
            event(time, f"GCS_{part}", score) for part, score in zip(("eye", "verbal", "motor"), scores, strict=False)
        ]

    pulse = [event(1, "HR", 80)]
    cohort = load(export([*pulse, *parts(1, 3, 4, 5), *parts(2, 4, 5), *parts(3, 2, 0, 4), event(4, "9269-2", 9)]))
    assert measured(cohort, "GCS") == {1: 12, 4: 9}
    assert "GCS" not in load(export(pulse)).schema


def test_a_sites_own_variables_come_from_events_or_from_the_stay():
    own = [Variable("CRP"), Variable("Height")]
    cohort = load(export([event(2, "x9", 40, "mg/L")], [stay(height=170)]), variables=own, codes={"x9": "CRP"})
    assert measured(cohort, "CRP") == {2: 40} and measured(cohort, "Height") == {1: 170}
    with pytest.raises(SepsiscastError, match="mg/dL"):
        load(export([event(2, "CRP", 40, "mg/L"), event(3, "CRP", 4, "mg/dL")]), variables=own)


def test_a_drug_is_never_taken_for_the_result_of_the_same_name():
    cohort = load(export([event(1, "HR", 80), event(1, "Potassium", 4.2), event(2, "Potassium", 10, route="IV")]))
    assert measured(cohort, "Potassium") == {1: 4.2}


minutes = st.integers(-26 * 4, 13 * 4).map(lambda quarters: quarters / 4)
readings = st.lists(
    st.tuples(minutes, st.sampled_from(["HR", "MAP"]), st.integers(60, 66), st.sampled_from([0, 0, 0.25, 2])),
    max_size=40,
)


def events_of(rows):
    return [
        event(12, "Resp", 20),
        *(event(time, code, value, available=time + wait) for time, code, value, wait in rows),
    ]


@given(readings)
def test_the_hours_are_those_of_the_rules_written_out_plainly(rows):
    cohort = load(export(events_of(rows), [stay(discharged=12)]))
    for name in ("HR", "MAP"):
        seen = [(time, value, time + wait) for time, code, value, wait in rows if code == name and time >= -24]
        hours = {
            hour: {(t, v) for t, v, known in seen if hour - 1 < known <= hour or known == 0 == hour - 1}
            for hour in range(1, 13)
        }
        early = [(time, value) for time, value, known in seen if known < 0]
        hours[1] = hours[1] or {(time, value) for time, value in early if time == max(early)[0]}
        assert measured(cohort, name) == {
            h: statistics.median(v for _, v in found) for h, found in hours.items() if found
        }


@given(readings, minutes, st.sampled_from(["HR", "Lactate", "GCS"]), st.integers(1, 11), st.floats(0.01, 3))
def test_an_event_that_becomes_available_later_changes_no_earlier_score(model, rows, time, code, hour, wait):
    def risks(*more):
        return sepsiscast.predict(export([*events_of(rows), *more], [stay(discharged=12)]), model).probability

    late = event(time, code, {"HR": 180, "Lactate": 12, "GCS": 4}[code], available=hour + wait)
    np.testing.assert_array_equal(risks()[:hour], risks(late)[:hour])


def test_the_same_event_available_in_time_does_change_the_score(model):
    def risk(available):
        return sepsiscast.predict(export([event(1, "Resp", 20), event(1, "HR", 180, available=available)]), model)

    assert risk(2).probability[1] != risk(2.1).probability[1]


def test_an_export_with_no_times_of_availability_is_said_to_flatter():
    said = [notes(load(export([event(1, "WBC", 9, available=available)]))) for available in (None, 2)]
    assert ["before the ward could" in text for text in said] == [True, False]


def test_na_is_sodium_and_a_converted_value_lands_on_its_limit():
    events = [event(1, "NA", 140), event(1, "Temp", 100.4, "F"), event(1, "Creatinine", 176.84, "umol/L")]
    cohort = load(export(events), variables=["Na"])
    assert [cohort.column(name)[0] for name in ("Na", "Temp", "Creatinine")] == [140, 38, 2]


def test_a_pressure_that_is_written_as_one_value_is_split():
    cohort = load(
        export([event(1, "BP", "120/80"), event(2, "BP", 90), event(2, "HR", 70)]), events={"split": {"BP": "SBP/DBP"}}
    )
    assert [measured(cohort, name) for name in ("SBP", "DBP", "HR")] == [{1: 120, 2: 90}, {1: 80}, {2: 70}]


def test_a_number_that_can_be_read_in_two_ways_is_refused():
    with pytest.raises(SepsiscastError, match="decimal"):
        load(export([event(1, "HR", 80), event(1, "Platelets", "1,200")]))


def test_sex_coded_as_one_and_two_is_refused():
    stays = [stay(f"s{number}", Gender=1 + number % 2) for number in range(8)]
    with pytest.raises(SepsiscastError, match="Gender holds 2"):
        load(export([event(1, "HR", 80, stay="s1")], stays))
    with pytest.raises(SepsiscastError, match="most values of Gender"):
        load(export([event(1, "HR", 80, stay="s1")], [row | {"Gender": "Frau"} for row in stays]))


def test_identifiers_join_whatever_type_each_table_gave_them():
    events = [event(1, "HR", 80, stay="101.0"), event(2, "HR", 90, stay=None, subject="7.0")]
    assert measured(load(export(events, [stay(101, subject=7.0)])), "HR") == {1: 80, 2: 90}


def test_a_unit_in_the_name_of_a_stays_column_is_not_lost():
    source = export([event(1, "HR", 80)], [stay(HospAdmTime_min=-90)])
    with pytest.raises(SepsiscastError, match=r"units\.HospAdmTime"):
        load(source)
    assert (
        sepsiscast.prepare(source, mapping=sepsiscast.Mapping(units={"HospAdmTime": "min"})).table["HospAdmTime"][0]
        == -1.5
    )


def test_a_sites_own_variable_may_be_one_that_labels_read():
    treated = [event(1, "HR", 80), event(1, "BloodCulture"), event(1, "Antibiotic"), event(1, "FiO2", 0.5)]
    cohort = load(export([*treated, event(2, "pao2", 10, "kPa")]), "mimic-code", ["pao2"])
    assert measured(cohort, "pao2") == pytest.approx({2: 75}, abs=0.01) and cohort.onsets.tolist() == [1]


def test_a_monitors_many_readings_an_hour_give_their_median():
    random = np.random.default_rng(0)
    times, pulses = random.integers(1, 3600, 2000) / 3600, random.normal(90, 15, 2000).round()
    cohort = load(export([event(time, "HR", pulse) for time, pulse in zip(times, pulses, strict=True)]))
    distinct = set(zip(times, pulses, strict=True))
    assert measured(cohort, "HR") == {1: statistics.median(pulse for _, pulse in distinct)}
    assert f"{2000 - len(distinct)} duplicate" in notes(cohort)


def test_a_unit_and_an_availability_are_not_lost_under_other_usual_names():
    source = export([event(1, "HR", 80), event(1, "Glucose", 20, "mmol/L", available=2.5)])
    source["events"] = source["events"].rename({"time": "DateTime", "unit": "UOM", "available": "available_at"})
    assert measured(load(source), "Glucose") == pytest.approx({3: 360.32})


def test_a_note_quotes_nothing_that_may_identify_a_patient():
    slipped = [event(1, "HR", 80, unit) for unit in ("bpm", "furlongs", "MRN 4481902", "Jane Doe", "1950-05-21")]
    assert "3 in other text, 1 in 'furlongs'" in notes(load(export(slipped)))


@pytest.mark.parametrize(("code", "unit"), [("PaO2", "kPa"), ("Norepinephrine", "ug/min")])
def test_what_only_labels_read_has_its_unit_checked_too(code, unit):
    stays = [stay(f"s{number}") for number in range(5)]
    events = [event(hour, code, 8 + 2 * hour, stay=row["stay"]) for row in stays for hour in range(1, 6)]
    source = export([event(1, "HR", 80, stay="s0"), *events], stays)
    with pytest.raises(SepsiscastError, match=f'unit = "{unit}"'):
        load(source)
    assert "impossible" not in notes(load(source, codes={code: {"variable": code, "unit": unit}}))
