from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from sepsiscast import SepsiscastError
from sepsiscast.evaluation.alarms import episode_rate
from sepsiscast.evaluation.alerts import alert_estimates, alert_values, count_alerts, sensitivity, warning_hours
from sepsiscast.evaluation.budget import threshold_for_budget, threshold_for_episodes
from sepsiscast.records.cohort import FIRST_ANTIBIOTIC
from tests.evaluation.conftest import POLICY, agrees, noisy, plain_bootstrap
from tests.helpers import blank_stay, cohort_of


@pytest.fixture(scope="module")
def ward_days():
    """Eight stays of a day. The first five have onset at hour 21."""
    cohort = cohort_of([blank_stay(24, 15)] * 5 + [blank_stay(24)] * 3)
    return replace(cohort, details={FIRST_ANTIBIOTIC: np.array([9.0, 22, 22, 22, np.nan, 5, np.nan, np.nan])})


def alerts_at(hours_by_stay):
    return np.concatenate([np.isin(np.arange(1, 25), hours) for hours in hours_by_stay])


def test_each_figure_against_a_case_worked_by_hand(ward_days):
    alerts = alerts_at([[2, 9], [20], [8], [21], [], [1, 24], [], []])
    assert alert_values(ward_days, count_alerts(ward_days, alerts)) == pytest.approx(
        {
            "load": 700 / 8,
            "sensitivity": 2 / 5,  # Hours 9 and 20 are the window's ends.
            "ppv": 2 / 4,
            "npv": 2 / 4,
            "false_positive_rate": 1 / 3,
            "alerts_per_case": 7 / 2,
            "any_earlier": 2 / 5,
            "only_earlier": 1 / 5,
            "only_later": 1 / 5,
            "never": 1 / 5,
            "before_antibiotics": 2 / 4,
        }
    )
    assert warning_hours(ward_days, alerts, 12).tolist() == [12, 1]
    assert [sensitivity(ward_days, alerts, window) for window in (1, 11, 13)] == [1 / 5, 1 / 5, 3 / 5]


def test_alerts_per_case_have_no_upper_limit_when_one_case_is_caught(ward_days):
    alerts = alerts_at([[9], [], [], [], [], [1], [1], []])
    assert alert_estimates(ward_days, count_alerts(ward_days, alerts))["alerts_per_case"] == (3, 1, np.inf)


@given(st.lists(st.lists(st.integers(1, 24), max_size=3), min_size=8, max_size=8), st.integers(1, 24))
def test_every_septic_stay_has_one_timing(ward_days, hours, window):
    values = alert_values(ward_days, count_alerts(ward_days, alerts_at(hours), window))
    shares = [values[key] for key in ("sensitivity", "only_earlier", "only_later", "never")]
    assert sum(shares) == pytest.approx(1) and min(shares) >= 0


def test_figures_and_intervals_match_pandas_and_a_plain_bootstrap(cohort):
    alerts = noisy(cohort, signal=0.5).alerts
    rows = pd.DataFrame({"alert": alerts, "lead": -cohort.after_onset, "stay": cohort.stay_of_row})
    rows["timely"], rows["before"] = rows.alert & rows.lead.between(1, 12), rows.alert & ~(rows.lead <= 0)
    stays = rows.groupby("stay").agg(
        alerts=("alert", "sum"), hours=("alert", "size"), caught=("timely", "any"), warned=("before", "any")
    )
    figures = {
        "load": lambda times: 2400 * (times @ stays.alerts) / (times @ stays.hours),
        "sensitivity": lambda times: np.average(stays.caught, weights=times * cohort.septic),
        "ppv": lambda times: np.average(stays.caught, weights=times * stays.warned),
        "npv": lambda times: np.average(~cohort.septic, weights=times * ~stays.warned),
        "alerts_per_case": lambda times: (times @ stays.alerts) / (times @ stays.caught),
    }
    found = alert_estimates(cohort, count_alerts(cohort, alerts))
    for name, figure in figures.items():
        assert found[name].value == pytest.approx(figure(np.ones(len(cohort))))
        assert agrees(found[name], plain_bootstrap(cohort, figure, 800)), name


@pytest.mark.parametrize("budget", [5, 20, 100])
def test_a_budget_of_alerts_or_episodes_is_spent(budget, cohort):
    contender = noisy(cohort)
    risks = contender.scored.risks
    assert contender.at(threshold_for_budget(cohort, risks, POLICY, budget)).load == pytest.approx(budget, abs=0.3)
    assert episode_rate(contender.at(threshold_for_episodes(cohort, risks, budget)).scored) == pytest.approx(
        budget, abs=0.3
    )


@pytest.mark.parametrize("budget", [0, np.nan, 1e-6, 5000])
def test_a_budget_that_cannot_be_met_is_refused(budget, cohort):
    risks = noisy(cohort).scored.risks
    with pytest.raises(SepsiscastError, match="alerts"):
        threshold_for_budget(cohort, risks, POLICY, budget)
    with pytest.raises(SepsiscastError, match="episodes"):
        threshold_for_episodes(cohort, risks, budget)


def test_a_score_in_points_is_blended_to_meet_a_load(cohort):
    smooth = noisy(cohort)
    points = replace(
        smooth, scored=replace(smooth.scored, risks=np.digitize(smooth.scored.risks, [0.05, 0.2, 0.5]) + 1.0)
    )
    curve = [alert_values(cohort, points.at(threshold).counts(12)) for threshold in (4, 3, 2, 1)]
    loads, found = ([point[key] for point in curve] for key in ("load", "sensitivity"))
    for load in (0, loads[1] / 2, loads[2], (loads[2] + 3 * loads[3]) / 4):
        blend = alert_values(cohort, points.counts_at_load(load, 12))
        assert (blend["load"], blend["sensitivity"]) == pytest.approx((load, np.interp(load, loads, found)))
