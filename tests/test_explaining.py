import numpy as np
import pytest

import sepsiscast
from tests.helpers import blank_stay

FEVERISH = blank_stay(70, HR=118, Resp=28, Temp=[37] * 68 + [38.9, np.nan], FiO2=0.6)


@pytest.mark.parametrize("hour", [1, 12, 70])
def test_contributions_add_up_to_the_score(hour, each_model):
    explanation = sepsiscast.explain(FEVERISH, each_model, hour=hour)
    log_odds = explanation.baseline + sum(driver.contribution for driver in explanation.drivers)
    assert 1 / (1 + np.exp(-log_odds)) == pytest.approx(explanation.risk, rel=1e-9)
    assert explanation.risk == sepsiscast.predict(FEVERISH, each_model).probability[hour - 1]


def test_a_value_is_told_apart_from_its_measuring(model):
    drivers = {driver[:2]: driver for driver in sepsiscast.explain(FEVERISH, model, hour=70).drivers}
    assert drivers["Temp", "value"].text == "Temp 38.9 C, measured 1 h ago"
    assert drivers["Temp", "value"].contribution > 0
    assert "23 of the last 24 h" in drivers["Temp", "measuring"].text
    assert ("ICULOS", "stay length") in drivers


def test_the_hour_is_the_first_alarm_or_else_the_highest_risk(model):
    alarms = sepsiscast.predict(FEVERISH, model).alarm
    assert alarms.any() and sepsiscast.explain(FEVERISH, model).hour == alarms.argmax() + 1
    well = blank_stay(9, HR=70, Temp=36.8, Resp=14, SBP=125, Age=40)
    answers = sepsiscast.predict(well, model)
    assert not answers.alarm.any() and sepsiscast.explain(well, model).hour == answers.probability.argmax() + 1


def test_a_wrong_hour_or_patient_is_explained(cli, folder):
    assert "no row for hour 999" in cli("explain", folder / "synthetic001.psv", "--hour", 999).err
    assert "--patient" in cli("explain", folder).err
    assert "no patient 'nobody'" in cli("explain", folder, "--patient", "nobody").err
