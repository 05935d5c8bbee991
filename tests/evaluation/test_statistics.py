"""Each statistic against a case worked by hand, or an independent library."""

from dataclasses import replace

import numpy as np
import pytest
from sklearn.metrics import brier_score_loss, roc_auc_score

from examples.synthetic import make_stays
from sepsiscast import SepsiscastError, Utility
from sepsiscast.evaluation import alarms, curves, stress
from sepsiscast.evaluation.baselines import baseline_points
from sepsiscast.evaluation.budget import threshold_for_episodes
from sepsiscast.evaluation.intervals import ratio
from sepsiscast.evaluation.profile import profile
from sepsiscast.evaluation.subgroups import subgroups
from sepsiscast.evaluation.summary import Scored
from sepsiscast.workers import Workers
from tests.helpers import blank_stay, cohort_of


@pytest.fixture(scope="module")
def by_hand():
    """Four days. Two patients have onset at hour 21; the first is caught, and the third gets false alarms."""
    cohort = cohort_of([blank_stay(24, 15), blank_stay(24, 15), blank_stay(24), blank_stay(24)])
    risks = np.full((4, 24), 0.1)
    risks[0, [5, 14, 15]] = 0.9  # Hours 6, 15 and 16.
    risks[1, 20] = 0.3
    risks[2, [0, 1, 23]] = 0.7
    return Scored(cohort, risks.ravel(), risks.ravel() > 0.5, Utility())


@pytest.fixture(scope="module")
def scored():
    cohort, random = cohort_of(make_stays(300, seed=4)), np.random.default_rng(0)
    scores = 2 * cohort.labels + random.normal(size=300)[cohort.stay_of_row] + random.normal(size=len(cohort.hours))
    return Scored(cohort, 1 / (1 + np.exp(4 - scores)), scores > 2, Utility())


def test_detection_and_burden(by_hand):
    assert alarms.burden(by_hand) == (0.5, 6 / 96, 100)
    attainable = 2 * (3.5 + sum(1 + hour / 9 for hour in range(1, 10)))
    utility = (-0.05 + 1 + 10 / 9 - 3 * 0.05) / attainable
    assert alarms.detection(by_hand) == (1, 0.5, 0.5, (15, 15, 15), 0.5, 2, 50, pytest.approx(utility))


def test_false_alarms_by_hour():
    cohort = cohort_of([blank_stay(24)] * 10 + [blank_stay(24, 15)])
    table = alarms.false_alarms_by_hour(Scored(cohort, cohort.hours / 25, cohort.hours > 21, Utility()))
    assert [(band["until"], band["stays"], band["share"]) for band in table] == [(12, 10, 0), (24, 10, 0.25)]


def test_the_papers_figures(by_hand):
    over_time = curves.score_over_time(by_hand)
    now = over_time["hours"].tolist().index(0)
    assert (over_time["septic"][now], over_time["non_septic"][now]) == pytest.approx((0.2, 0.4))
    points = curves.operating_points(by_hand)
    assert points["threshold"].tolist() == [0.9, 0.7, 0.3, 0.1]
    assert points["false_positive_rate"].tolist() == [0, 0.5, 0.5, 1]
    assert points["sensitivity"].tolist() == [0.5, 0.5, 1, 1]
    assert points["median_lead_hours"] == [15, 15, 7.5, 20]
    assert points["utility"][1] == pytest.approx(alarms.detection(by_hand).utility)
    assert (points["best"], points["patient_auroc"]) == (3, 0.75)
    at_onset = curves.scores_at_onset(by_hand)
    assert (at_onset["septic"].sum(), at_onset["non_septic"].sum()) == (2, 2)
    rise = curves.rise_before_onset(by_hand)
    assert (rise["patients"], rise["higher_earlier"]) == (2, 1)


def test_calibration(scored):
    curve, labels = curves.calibration_curve(scored), scored.cohort.labels
    lowest = scored.risks <= np.quantile(scored.risks, 0.1)
    assert (curve["predicted"][0], curve["observed"][0]) == pytest.approx(
        (scored.risks[lowest].mean(), labels[lowest].mean())
    )
    assert curve["observed"] @ curve["hours"] == pytest.approx(labels.sum())
    assert curve["brier"] == pytest.approx(brier_score_loss(labels, scored.risks))


def test_intervals_match_a_plain_bootstrap_of_patients(scored):
    cohort, random = scored.cohort, np.random.default_rng(1)
    draws = [np.bincount(random.integers(300, size=300), minlength=300)[cohort.stay_of_row] for _ in range(200)]
    plain = [roc_auc_score(cohort.labels, scored.risks, sample_weight=weights) for weights in draws]
    # Two bootstraps of a few hundred draws agree to about a tenth of the interval's width.
    assert scored.summary().auroc[1:] == pytest.approx(np.quantile(plain, [0.025, 0.975]), abs=0.007)
    assert ratio(np.arange(400) % 2, np.ones(400)) == pytest.approx((0.5, 0.451, 0.549), abs=0.01)


def test_bedside_scores():
    ill = blank_stay(2, HR=[70, 135], Temp=[37, 39.5], Resp=[16, 23], SBP=[120, 95], O2Sat=[98, 93], FiO2=[np.nan, 0.4])
    points = baseline_points(cohort_of([ill, blank_stay(1)]))
    assert np.column_stack(list(points.values())).tolist() == [[1, 0, 0, 0], [2, 3, 2, 13], [1, 0, 0, 0]]


def test_stretching_moves_only_the_clock():
    cohort = cohort_of([blank_stay(30, HR=np.arange(61, 91)), blank_stay(23), blank_stay(30, 20)])
    long = stress.stretched(cohort.pick(stress.can_stretch(cohort)))
    assert long.values[:, 0].tolist() == [*range(61, 91), *range(90, 60, -1)] * 2
    assert long.hours.tolist() == list(range(1, 121))
    shares = stress.stretched_alarm_shares(cohort, lambda part: part.hours > 105, Workers(1))
    np.testing.assert_array_equal(shares, [0.25, np.nan, np.nan])


def test_long_stays_count_thirty_times():
    cohort = cohort_of([blank_stay(1, 1), blank_stay(61), blank_stay(60)])
    first_hours = Scored(cohort, np.zeros(122), cohort.hours == 1, Utility())
    assert stress.long_stay_utility(first_hours).value == pytest.approx(1 - 30 * 0.05 - 0.05)


def test_a_budget_is_spent_exactly_or_refused(scored):
    threshold = threshold_for_episodes(scored.cohort, scored.risks, 20)
    assert alarms.episode_rate(replace(scored, alarms=scored.risks > threshold)) == pytest.approx(20, abs=0.5)
    for budget in (0, np.nan, 1e-6, 5000):
        with pytest.raises(SepsiscastError):
            threshold_for_episodes(scored.cohort, scored.risks, budget)


def test_subgroups_and_profile():
    cohort = cohort_of(
        [blank_stay(4, Age=40 + 5 * number, HR=[60 + number, np.nan, np.nan, np.nan]) for number in range(11)]
    )
    ages = {name: int(stays.sum()) for kind, name, stays in subgroups(cohort) if kind == "Age"}
    assert ages == {"under 45": 1, "45 to 64": 4, "65 to 79": 3, "80 and over": 3}
    assert profile(cohort)["variables"]["HR"] == {"quartiles": [62.5, 65, 67.5], "per_day": 6}
