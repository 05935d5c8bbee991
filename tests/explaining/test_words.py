import numpy as np
import pytest

from sepsiscast.explaining.charts import Chart
from sepsiscast.explaining.words import background_words, measuring_words, value_words
from sepsiscast.schema.variables import CHALLENGE

PULSE = CHALLENGE["HR"]._replace(title="heart rate", unit="beats/min", normal=(60, 100))
OWN = PULSE._replace(name="CRP", title="", unit="", normal=None)


def chart(variable, by_age):
    return Chart(variable, np.array(list(by_age.values()), float), np.array(list(by_age), float))


@pytest.mark.parametrize(
    ("by_age", "words"),
    [
        ({0: 118}, "118 beats/min, high (normal 60 to 100), no earlier value"),
        ({9: 70, 6: 95, 2: 110, 0: 118}, "118 beats/min, high (normal 60 to 100), up from 95 (6 h ago)"),
        ({5: 70, 3: 50}, "50 beats/min, low (normal 60 to 100), charted 3 h ago, down from 70 (5 h ago)"),
        ({7: 82, 0: 80}, "80 beats/min, normal (60 to 100), steady"),
        ({7: 82, 3: 140, 0: 80}, "80 beats/min, normal (60 to 100), steady, but reached 140 in the last day"),
        ({30: 140, 9: 80, 1: 80, 0: 80}, "80 beats/min, normal (60 to 100), unchanged since 9 h ago"),
    ],
)
def test_a_value_comes_with_its_range_age_and_trend(by_age, words):
    assert value_words(chart(PULSE, by_age)) == f"Heart rate {words}"


def test_a_sites_own_variable_needs_no_unit_or_range():
    words = value_words(chart(OWN, {100: 12345, 0: 120}))
    assert words == "CRP 120, down from 12,345 (4 days ago)"


def test_inspired_oxygen_is_set_against_room_air():
    words = value_words(chart(CHALLENGE["FiO2"], {6: 0.5, 0: 0.7}))
    assert words == "Inspired oxygen 70% (room air is 21%), up from 50% (6 h ago)"


def test_a_rounding_error_is_not_a_high_value():
    assert value_words(chart(PULSE, {0: 100 + 1e-9})).startswith("Heart rate 100 beats/min, normal")


def test_measuring_counts_what_was_charted_and_names_the_repeats_that_a_model_passes_over():
    pulse = chart(PULSE, {30: 70, 5: 80, 4: 80, 1: 80})
    charted = "Pulse: 3 values in the last day, the latest 1 h ago"
    assert measuring_words("Pulse", [pulse], True) == charted
    assert measuring_words("Pulse", [pulse], False) == f"{charted}; 2 repeated the one before"


@pytest.mark.parametrize(
    ("name", "value", "words"),
    [
        ("HospAdmTime", -290.8, "In hospital for 12 days before the ICU"),
        ("HospAdmTime", -0.02, "Admitted straight to the ICU"),
        ("Age", 64.9, "Age 64"),
        ("Age", 100, "Age 90 or over"),
        ("Gender", 0, "Female"),
        ("ICULOS", 31, "Hour 31 in the ICU"),
    ],
)
def test_background_is_put_plainly(name, value, words):
    assert background_words(chart(CHALLENGE[name], {0: value})) == words
