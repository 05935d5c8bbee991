import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from examples.synthetic import COLUMNS, as_text, make_stays, write_folder
from sepsiscast.schema.variables import CHALLENGE
from tests.helpers import blank_stay, frame_of
from tests.records.helpers import COUNTING, assert_same, following, read, refusal_of, written

VITALS = ["HR", "O2Sat", "Temp", "SBP", "MAP", "DBP", "Resp"]


@pytest.fixture(scope="module")
def frame():
    return frame_of(make_stays(40, seed=4))


def test_single_values_are_converted_or_dropped_and_counted():
    cohort = read(blank_stay(3, Temp=[100.4, 37, 370], FiO2=[35, 0.4, -50], HR=[80, 0, np.inf], Gender=[1, 0.5, 1]))
    columns = [cohort.column(name) for name in ("Temp", "FiO2", "HR", "Gender")]
    np.testing.assert_array_equal(
        columns, [[38, 37, np.nan], [0.35, 0.4, np.nan], [80, np.nan, np.nan], [1, np.nan, 1]]
    )
    assert "not measured: 2 of HR, 1 of Temp, 1 of FiO2, 1 of Gender" in cohort.findings.problems[-1]


def test_a_declared_unit_is_never_overruled_by_a_guess():
    stay = blank_stay(3, Temp=[98.6, 37, 37], FiO2=[40, 4000, 50])
    np.testing.assert_array_equal(read(stay, units={"Temp": "Cel"}).column("Temp"), [np.nan, 37, 37])
    np.testing.assert_array_equal(read(stay, units={"FiO2": "%"}).column("FiO2"), [0.4, np.nan, 0.5])


@pytest.mark.parametrize(
    ("names", "factor"),
    [
        (["Creatinine"], 88.42),
        (["Glucose"], 1 / 18.016),
        (["Hgb"], 10),
        (["SBP", "MAP", "DBP"], 1 / 7.50062),
        (["Lactate"], 9.008),
        (["O2Sat"], 0.01),
    ],
)
def test_a_column_in_another_unit_stops_the_run_until_declared(names, factor, frame):
    foreign = frame.assign(**{name: frame[name] * factor for name in names})
    assert_same(following(refusal_of(foreign, f"{names[0]} looks like"), foreign), read(frame), rtol=1e-9)


@pytest.mark.parametrize("share", [0.3, 0.85])
@pytest.mark.parametrize(
    ("name", "unit", "factor"), [("Creatinine", "umol/L", 88.42), ("Glucose", "mmol/L", 1 / 18.016)]
)
def test_no_unit_is_advised_for_a_column_in_two(name, unit, factor, share, frame):
    mixed = frame.assign(**{name: frame[name] * np.where(frame.patient.astype(int) < 40 * share, factor, 1)})
    assert refusal_of(mixed, f"{name} is partly in {unit}").settings == []
    if name == "Creatinine":
        refusal_of(mixed, "impossible in umol/L", units={name: unit})


@pytest.mark.parametrize(
    "scaled", [lambda values: (values - values.min()) / (values.max() - values.min()), np.log, np.log10]
)
def test_scaled_values_draw_no_advice_about_units(scaled, frame):
    assert refusal_of(frame.assign(**scaled(frame[VITALS])), "not values in clinical units").settings == []


def test_a_mostly_impossible_column_stops_the_run(frame):
    sentinel = frame.assign(Lactate=frame.Lactate.fillna(-999))
    assert_same(following(refusal_of(sentinel, "Lactate is impossible, such as -999"), sentinel), read(frame))
    refusal_of(frame.assign(pH=40), "100% of pH is impossible")


@pytest.mark.parametrize("codes", [(2, 1), (1, 2), ("W", "H")])
def test_sex_codes_are_declared_and_never_guessed(codes, frame):
    coded = frame.assign(Gender=frame.Gender.map(dict(enumerate(codes))))
    assert not any(setting.likely for setting in refusal_of(coded, "Gender").settings)
    assert_same(read(coded, sex=dict(zip(("female", "male"), codes, strict=True))), read(frame))


def test_a_very_ill_patient_is_not_refused():
    levels = {"Creatinine": 25, "Lactate": 22, "Bilirubin_total": 35, "TroponinI": 300, "Calcium": 3, "Glucose": 15}
    stay = blank_stay(400, HR=150, SBP=30, MAP=22, Hgb=3.5, WBC=0, Magnesium=0.8, Phosphate=0.6, **levels)
    np.testing.assert_array_equal(read(stay, COUNTING).values, stay[:, :40])


@given(st.integers(0, 10_000), st.sampled_from([1, 3, 40]), st.sampled_from([0, 0.3]), st.sampled_from([1, 6]))
def test_dense_random_but_possible_data_is_never_refused(seed, count, gaps, decimals):
    random, hours = np.random.default_rng(seed), 24
    columns = {each.name: random.uniform(each.low, each.high, count * hours).round(decimals) for each in CHALLENGE}
    frame = pd.DataFrame(columns).clip([each.low for each in CHALLENGE], axis=1)
    frame[["Gender", "Unit1", "Unit2"]] = frame[["Gender", "Unit1", "Unit2"]].round()
    frame = frame.mask(random.random(frame.shape) < gaps)
    frame = frame.assign(ICULOS=np.tile(np.arange(1, hours + 1), count), patient=np.repeat(range(count), hours))
    assert read(frame, COUNTING).findings.filled == ()


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        (lambda stay: stay.assign(Creatinine=np.arange(len(stay)) + 80.0), "Creatinine looks like umol/L here"),
        (lambda stay: stay.assign(**np.log(stay[VITALS])), "not values in clinical units"),
        (lambda stay: stay.fillna(0), "filled with zeros"),
        (lambda stay: stay.fillna(999), "are impossible"),
        (lambda stay: stay.assign(ICULOS=1), "hour 1 is also at line 2"),
        (lambda stay: pd.concat([stay, stay.assign(ICULOS=stay.ICULOS + len(stay))]).ffill(), "have been filled"),
    ],
)
@pytest.mark.parametrize("others", [1, 12])
def test_one_bad_file_never_stops_a_folder(change, cause, others, cli, stays, tmp_path):
    folder = write_folder(tmp_path / "in", stays[:others])
    written(folder, as_text(change(pd.DataFrame(stays[1], columns=COLUMNS)).to_numpy()), "synthetic001a.psv")
    run = cli("predict", folder, tmp_path / "out", "--model", "leaderboard")
    assert run.status == 1 and cause in run.err.partition("synthetic001a.psv")[2]
    assert len(list((tmp_path / "out").iterdir())) == others


def test_a_folder_in_another_unit_is_stopped_as_a_whole(cli, stays, tmp_path):
    foreign = [stay * np.where(np.array(COLUMNS) == "Creatinine", 88.42, 1) for stay in stays]
    run = cli("predict", write_folder(tmp_path / "in", foreign), tmp_path / "out")
    assert run.status == 1 and run.err.count("--unit Creatinine=umol/L") == 1
    assert not list(tmp_path.glob("out/*"))


def test_filling_is_seen_in_one_stay_and_in_vital_signs_alone(frame):
    filled = frame.assign(**frame.groupby("patient").ffill())
    longest = filled[filled.patient == filled.patient.mode()[0]]
    for source in (longest, filled[["patient", "ICULOS", *VITALS]]):
        refusal_of(source, "Gaps seem to have been filled", COUNTING)


@pytest.mark.parametrize("forwards", [False, True])
def test_a_high_mean_in_every_gap_is_not_taken_for_another_unit(forwards, frame):
    frame = frame.assign(TroponinI=np.where(frame.index % 70 == 5, 0.1 + frame.index % 3, np.nan))
    gappy = frame.assign(**frame.groupby("patient").ffill()) if forwards else frame
    assert "TroponinI" in read(gappy.fillna({"TroponinI": 8.3}).fillna(frame.mean(numeric_only=True))).findings.filled


def test_another_unit_still_shows_through_filled_gaps(frame):
    frame = frame.assign(Calcium=np.where(frame.index % 9 == 5, 2 + frame.index % 7 / 10, np.nan))
    refusal_of(frame.assign(**frame.groupby("patient").ffill()), "Calcium looks like mmol/L")


def test_a_sentinel_in_every_gap_is_declared_for_the_columns_where_it_is_possible_too(frame):
    filled = frame.fillna({each.name: 999 for each in CHALLENGE if each.is_measured})
    assert_same(following(refusal_of(filled, "are 999"), filled), read(frame))


def test_logged_tests_beside_raw_vital_signs_draw_no_advice_about_units(frame):
    logged = frame.assign(**np.log1p(frame[["Glucose", "Platelets", "WBC"]]))
    assert refusal_of(logged, "not values in clinical units").settings == []


def test_a_scaled_clock_does_not_hide_the_scaling(frame):
    values = frame[[*VITALS, "ICULOS"]]
    assert refusal_of(frame.assign(**(values - values.mean()) / values.std()), "not values in clinical").settings == []


def test_made_up_hourly_values_are_not_filled_where_rounding_repeats_a_few(frame):
    random, tests = np.random.default_rng(0), [each for each in CHALLENGE if each.kind == "lab" and each.normal]
    dense = frame.assign(**{each.name: random.uniform(*each.normal, len(frame)).round(1) for each in tests})
    assert read(dense.assign(pH=random.normal(7.4, 0.03, len(frame)).round(1)), COUNTING).findings.filled == ()


def test_a_short_filled_stay_is_seen():
    tests = {"BUN": 20, "Creatinine": 1.1, "Potassium": 4, "Hgb": 11, "WBC": 9, "Glucose": [130] * 5 + [150] * 4}
    refusal_of(blank_stay(9, HR=np.arange(80, 89), **tests), "have been filled", COUNTING)


@pytest.mark.parametrize(
    "facts",
    [{"PaCO2": [8, 9, 9, 12] * 5}, {"Age": 300}, {"FiO2": 0.03}],
    ids=["ketoacidosis", "masked age", "a slip carried forward"],
)
def test_one_unusual_patient_is_scored(facts):
    assert len(read(blank_stay(20, HR=120, **facts))) == 1


def test_pulse_oximetry_is_seen_beside_an_empty_column(frame):
    moved = frame.assign(SaO2=frame.O2Sat, O2Sat=np.nan)
    assert_same(following(refusal_of(moved, "pulse oximetry"), moved), read(frame.assign(SaO2=np.nan)))


@pytest.mark.parametrize("pair", [("SBP", "DBP"), ("SBP", "MAP"), ("MAP", "DBP")])
def test_pressures_in_each_others_columns_stop_the_run_until_mapped(pair, frame):
    swap = dict([pair, pair[::-1]])
    refusal_of(frame.rename(columns=swap), "pressures seem to be swapped")
    assert_same(read(frame.rename(columns=swap), columns=swap), read(frame))


def test_one_patients_mean_pressure_may_lie_below_the_diastolic_but_not_the_systolic():
    assert len(read(blank_stay(8, SBP=110, MAP=60, DBP=62))) == 1
    refusal_of(blank_stay(8, SBP=60, DBP=110), "SBP is nearly always below DBP")


def test_float32_is_read_as_the_decimals_that_it_stands_for(frame):
    measured = frame.assign(Temp=(frame.Temp * 1.8 + 32).round(1))
    assert_same(read(measured.astype(dict.fromkeys(VITALS, "float32"))), read(measured))


def test_a_name_that_ends_in_1_states_no_fraction(frame):
    assert_same(read(frame.rename(columns={"O2Sat": "SpO2_1"}), columns={"SpO2_1": "O2Sat"}), read(frame))
