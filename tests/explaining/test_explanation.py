import json
from dataclasses import replace

import lightgbm
import numpy as np
import pytest

import sepsiscast
from examples.synthetic import make_stays
from sepsiscast.explaining.charts import charts_of
from sepsiscast.explaining.drivers import GROUPS, drivers_of
from sepsiscast.explaining.plot import draw_stay
from sepsiscast.explaining.reasons import reasons_for
from sepsiscast.model.policy import AlertPolicy
from tests.helpers import blank_stay, cohort_of, frame_of

FEVERISH = blank_stay(70, HR=[80] * 60 + [128] * 10, Resp=28, Temp=[37] * 68 + [38.9, np.nan], FiO2=0.6, Age=70)
CHARTED = {"HR", "Resp", "Temp", "FiO2"}


@pytest.mark.parametrize("hour", [1, 12, 70])
def test_contributions_add_up_to_the_score(hour, each_model):
    explanation = sepsiscast.explain(FEVERISH, each_model, hour=hour)
    log_odds = explanation.baseline + sum(driver.contribution for driver in explanation.drivers)
    assert 1 / (1 + np.exp(-log_odds)) == pytest.approx(explanation.risk, rel=1e-9)
    assert explanation.risk == sepsiscast.predict(FEVERISH, each_model).probability[hour - 1]


def test_a_variable_gets_lightgbms_contributions_of_its_own_features():
    model = sepsiscast.load_model("paper")  # Each of its features comes from one variable.
    features = model.features.advance(model.stand_ins, model.features.new_state(), FEVERISH[:, :-1].copy())
    shares = sum(
        weight * lightgbm.Booster(model_str=text).predict(features, pred_contrib=True)[0]
        for text, weight in zip(model.boosters, model.weights, strict=True)
    )
    found = {driver[:2]: driver.contribution for driver in sepsiscast.explain(FEVERISH, model, hour=70).drivers}
    for prefix, group in (("Temp_value", "patient"), ("Temp_missing", "watching")):
        own = [index for index, name in enumerate(model.features.names) if name.startswith(prefix)]
        assert found["Temp", group] == pytest.approx(model.calibration.slope * shares[own].sum())


def test_only_charted_values_are_shown_as_the_patients(each_model):
    drivers = sepsiscast.explain(FEVERISH, each_model, hour=70).drivers
    assert {"Temp"} <= {driver.variable for driver in drivers if driver.group == "patient"} <= CHARTED
    absent = [each for each in drivers if each.variable in ("WBC", "Lactate", "Creatinine", "BUN", "Platelets")]
    assert absent and all(each.group == "watching" and each.text.endswith("not measured so far") for each in absent)


def test_later_hours_change_nothing(model):
    assert (
        sepsiscast.explain(FEVERISH, model, hour=62).drivers
        == sepsiscast.explain(FEVERISH[:62], model, hour=62).drivers
    )


def test_a_filled_value_is_not_passed_off_as_measured(model):
    clean = frame_of(make_stays(30, seed=3))
    filled = clean.groupby("patient").ffill().fillna(clean.median(numeric_only=True)).assign(patient=clean.patient)
    for frame in (clean, filled):
        shown = [each for each in sepsiscast.explain(frame, model, patient="000").drivers if each.group == "patient"]
        assert {"may be filled in" in driver.text for driver in shown} == {frame is filled}


def test_a_constant_that_fills_gaps_is_never_quoted_even_where_the_export_is_not_known_to_be_filled(model):
    usual = {variable.name: np.mean(variable.normal) for variable in model.schema if variable.normal}
    stay = blank_stay(4, **usual | {"Lactate": [1.37, 6.1, 1.37, 1.37], "WBC": 13.7, "HR": [90, 137, 90, 90]})
    texts = {driver[:2]: driver.text for driver in drivers_of(model, stay[:, :-1].copy(), 3)[1]}
    assert {variable for variable, group in texts if group == "patient"} == {"Lactate", "HR"}
    assert texts["Lactate", "patient"].startswith(
        "Lactate 6.1 mmol/L, high (normal 0.5 to 2), last changed 2 h ago (may"
    )
    assert texts["Lactate", "watching"].startswith("Lactate: 1 change in the last day, the latest 2 h ago")
    assert texts["WBC", "watching"] == "White cell count not known to be measured, as gaps are filled"


def test_filling_forwards_keeps_a_first_value_and_its_age(model):
    stay = blank_stay(4, Lactate=6.1, HR=[np.nan, 90, 90, 95])[:, :-1].copy()
    lactate = charts_of(model.schema, stay, 3, is_filled=True)["Lactate"]
    assert (lactate.values.tolist(), lactate.ages.tolist()) == ([6.1], [3])


def test_the_words_are_true_of_the_chart_though_the_model_counts_only_changes(model):
    texts = {driver[:2]: driver.text for driver in sepsiscast.explain(FEVERISH, model, hour=70).drivers}
    assert model.features.is_distinct
    assert texts["FiO2", "watching"] == (
        "Inspired oxygen: 24 values in the last day, the latest this hour; 24 repeated the one before"
    )


def test_a_sites_own_variable_is_explained_like_any_other(cli, tmp_path):
    frame = frame_of(make_stays(60, seed=3, septic_every=3))
    frame["CRP"] = 20 + 150 * frame.SepsisLabel + frame.ICULOS % 7
    mapping = sepsiscast.Mapping(variables=[sepsiscast.Variable("CRP", "mg/L")])
    model = sepsiscast.train(frame, mapping=mapping)
    last = frame[frame.patient == "000"].iloc[-1]
    drivers = sepsiscast.explain(frame, model, patient="000", hour=int(last.ICULOS)).drivers
    (crp,) = (driver for driver in drivers if driver[:2] == ("CRP", "patient"))
    assert crp.contribution > 0 and crp.text.startswith(f"CRP {last.CRP:g} mg/L")
    sepsiscast.save_model(model, tmp_path / "own.sepsiscast")
    frame.to_csv(tmp_path / "in.csv", index=False)
    options = "--model", tmp_path / "own.sepsiscast", "--hour", int(last.ICULOS), "--plot", tmp_path / "stay.png"
    assert crp.text in cli("explain", tmp_path / "in.csv", "--patient", "000", "--top", 99, *options).out
    assert "CRP" in {group["kind"] for group in sepsiscast.report(frame, None, model, by="CRP").numbers["subgroups"]}
    lacking = sepsiscast.explain(frame.drop(columns="CRP"), model, patient="000").drivers
    assert [driver.text for driver in lacking if driver.variable == "CRP"] == ["CRP not measured so far"]


def test_the_printed_groups_add_up(model):
    lines = sepsiscast.explain(FEVERISH, model, hour=70).describe(3).splitlines()[3:]
    headings = {line[8:]: float(line[:6]) for line in lines if line[:6].strip()}
    assert list(headings) == [*GROUPS.values(), "Baseline", "In all"]
    assert headings.pop("In all") == pytest.approx(sum(headings.values()), abs=0.03)
    assert sum(not line[:6].strip() and not line.endswith(" more") for line in lines) == 3


def test_an_alerts_reasons_are_the_largest_that_raise_its_risk_with_the_patients_first(model):
    reasons = json.loads(json.dumps(reasons_for(model, FEVERISH[:, :-1].copy())))
    raising = [driver for driver in sepsiscast.explain(FEVERISH, model, hour=70).drivers if driver.contribution > 0]
    assert {reason["text"] for reason in reasons} == {driver.text for driver in raising[:5]}
    groups = [reason["group"] for reason in reasons]
    assert groups[0] == "patient" and groups == sorted(groups, key=list(GROUPS).index)


def test_the_hour_is_the_first_alarm_or_else_the_highest_risk(model):
    risks = sepsiscast.predict(FEVERISH, model).probability
    low, high = (model.with_policy(threshold=level) for level in (np.median(risks), 0.99))
    assert sepsiscast.explain(FEVERISH, low).hour == np.argmax(risks > low.threshold) + 1
    assert sepsiscast.explain(FEVERISH, high).hour == risks.argmax() + 1


def test_the_alerts_named_are_those_of_predict_under_the_same_settings(model):
    settings = {"threshold": 1e-6, "snooze": 30}
    predictions, found = sepsiscast.predict(FEVERISH, **settings), sepsiscast.explain(FEVERISH, hour=3, **settings)
    assert found.alert and found.alert_hours == predictions.hour[predictions.alert].tolist()
    assert "Hours with an alert: 3, 33, " in str(found)


def test_the_plot_marks_onset_alerts_and_only_charted_values():
    stay = cohort_of([blank_stay(30, 20, Temp=[37, np.nan, 39] + [np.nan] * 27)])
    risks = np.where(stay.hours >= 10, 0.2, 0.01)
    top, temperature = draw_stay(stay, risks, AlertPolicy(0.1, hold=2, snooze=12), 11, ["Temp"]).axes
    marks = {line.get_label(): list(line.get_xdata()) for line in top.lines}
    assert marks["Alert"] == [11, 23] and marks["Sepsis onset"] == [26, 26]
    assert temperature.lines[0].get_xydata().tolist() == [[1, 37], [3, 39]]
    well = draw_stay(replace(stay, onsets=np.array([np.nan])), risks, AlertPolicy(), 11, [])
    assert "Sepsis onset" not in [line.get_label() for line in well.axes[0].lines]


def test_a_plot_replaces_only_a_plot(cli, folder, tmp_path):
    for _ in range(2):
        assert cli("explain", folder / "synthetic001.psv", "--plot", tmp_path / "stay.png").status == 0
    (tmp_path / "photo.png").write_bytes(b"\x89PNG")
    assert "left alone" in cli("explain", folder / "synthetic001.psv", "--plot", tmp_path / "photo.png").err


def test_a_wrong_hour_or_patient_is_explained(cli, folder):
    assert "no row for hour 999" in cli("explain", folder / "synthetic001.psv", "--hour", 999).err
    assert "--patient" in cli("explain", folder).err
    assert "no patient 'nobody'" in cli("explain", folder, "--patient", "nobody").err
