import itertools

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from sepsiscast import SepsiscastError, Utility
from sepsiscast.thresholds import best_threshold
from sepsiscast.utility import labels_and_weights

utilities = st.builds(
    Utility,
    early=st.floats(-24, -9),
    optimal=st.floats(-8, -1),
    late=st.floats(0, 9),
    reward=st.floats(0.1, 5),
    miss=st.floats(-5, 0),
    false_alarm=st.floats(-1, -0.01),
    quiet=st.floats(0, 0.5),
)


def test_the_challenges_worked_example():
    after_onset, alarms = np.arange(6.0) - 10, np.array([0, 0, 1, 1, 1, 1], dtype=bool)
    total = np.where(alarms, Utility().of_alarm(after_onset), Utility().of_silence(after_onset)).sum()
    assert total == pytest.approx(3.388888888888889)


def test_the_onset_hour_weighs_33_times_an_early_one():
    labels, weights = labels_and_weights(Utility().gamma(np.array([0.0, -13.0])))
    assert labels.tolist() == [True, False]
    assert weights[0] / weights[1] == pytest.approx(100 / 3)


@given(utilities, st.lists(st.integers(-30, 12) | st.just(np.nan), min_size=1, max_size=6))
def test_theorem_1_utility_plus_weighted_loss_is_the_same_for_any_alarms(utility, hours):
    after_onset = np.array(hours, dtype=float)
    labels, weights = labels_and_weights(utility.gamma(after_onset))
    sums = [
        np.where(alarms, utility.of_alarm(after_onset), utility.of_silence(after_onset)).sum()
        + weights[labels != alarms].sum()
        for alarms in itertools.product([False, True], repeat=len(hours))
    ]
    assert np.ptp(sums) < 1e-9


@given(st.lists(st.tuples(st.integers(0, 5), st.integers(-3, 3)), min_size=1, max_size=30))
def test_the_scan_finds_the_best_threshold_under_ties(pairs):
    scores, gamma = np.array(pairs, dtype=float).T
    by_brute_force = max(gamma[scores > threshold].sum() for threshold in range(-1, 6))
    assert gamma[scores > best_threshold(scores, gamma)].sum() == by_brute_force


@pytest.mark.parametrize("settings", [{"early": 0}, {"reward": 0}, {"false_alarm": 0.1}, {"late": np.nan}])
def test_a_senseless_utility_is_refused(settings):
    with pytest.raises(SepsiscastError, match="utility"):
        Utility(**settings)
