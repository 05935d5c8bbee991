import math
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from sepsiscast import SepsiscastError
from sepsiscast.model.policy import AlertPolicy

policies = st.builds(AlertPolicy, st.just(0.1), st.integers(1, 4), st.integers(0, 8), st.sampled_from([2.0, math.inf]))
stays = st.lists(st.sampled_from([0.05, 0.1, 0.15, 0.2, 0.3, 0.7]), min_size=1, max_size=30).map(np.array)


def alert_hours(policy, risks, hours=None):
    hours = np.arange(1, len(risks) + 1) if hours is None else np.array(hours)
    return hours[policy.alerts(np.array(risks), hours)].tolist()


def test_an_alarm_must_hold_and_a_dip_starts_the_count_again():
    assert alert_hours(AlertPolicy(0.1, hold=3), [0.2, 0.2, 0.1, 0.2, 0.2, 0.2, 0.2]) == [6]


def test_a_snooze_ends_on_time_or_with_a_marked_rise():
    policy = AlertPolicy(0.1, hold=1, snooze=4, rise=2)
    assert alert_hours(policy, [0.2] * 9) == [1, 5, 9]
    assert alert_hours(policy, [0.2, 0.39, 0.4, 0.7, 0.7, 0.7, 0.7]) == [1, 3, 7]


def test_holding_and_snoozing_count_hours_and_not_rows():
    assert alert_hours(AlertPolicy(0.1, hold=3, snooze=8), [0.2] * 5, [4, 8, 12, 16, 20]) == [8, 16]


@given(policies, st.lists(stays, min_size=1, max_size=3))
def test_a_cohort_at_once_equals_each_stay_hour_by_hour(policy, cohort):
    live = []
    for risks in cohort:
        hours, last = np.arange(1, len(risks) + 1), None
        for hour in hours:
            latest = slice(max(hour - policy.hold, 0), hour)
            live.append(policy.alert_now(risks[latest], hours[latest], last))
            last = (hour, risks[hour - 1]) if live[-1] else last
    hours = np.concatenate([np.arange(1, len(risks) + 1) for risks in cohort])
    assert policy.alerts(np.concatenate(cohort), hours, hours == 1).tolist() == live


@pytest.mark.parametrize("bad", [{"threshold": 1}, {"threshold": math.nan}, {"hold": 0}, {"snooze": 1.5}, {"rise": 1}])
def test_a_model_refuses_a_senseless_policy(bad, model):
    with pytest.raises(SepsiscastError, match=next(iter(bad))):
        replace(model, policy=AlertPolicy(**bad))
