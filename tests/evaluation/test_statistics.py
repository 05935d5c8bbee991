"""Each statistic against a case worked by hand, or an independent library."""

from dataclasses import replace

import numpy as np
import pytest

from sepsiscast import Utility
from sepsiscast.evaluation import alarms, curves, stress
from sepsiscast.evaluation.baselines import baseline_points, score_baselines
from sepsiscast.evaluation.profile import profile
from sepsiscast.evaluation.summary import Scored
from sepsiscast.records.cohort import concatenate
from sepsiscast.workers import Workers
from tests.helpers import blank_stay, cohort_of


def test_utility_and_burden(by_hand):
    assert alarms.burden(by_hand) == (0.5, 6 / 96, 100)
    attainable = 2 * (3.5 + sum(1 + hour / 9 for hour in range(1, 10)))
    assert by_hand.utility_estimate().value == pytest.approx((-0.05 + 1 + 10 / 9 - 3 * 0.05) / attainable)


def test_false_alarms_by_hour():
    cohort = cohort_of([blank_stay(24)] * 10 + [blank_stay(24, 15)])
    table = alarms.false_alarms_by_hour(Scored(cohort, cohort.hours / 25, cohort.hours > 21, Utility()))
    assert [(band["until"], band["stays"], band["share"]) for band in table] == [(12, 10, 0), (24, 10, 0.25)]


def test_the_mean_score_over_time_is_given_for_ten_people_and_never_traces_a_few(by_hand):
    cohort = concatenate([by_hand.cohort] * 5)
    ten = Scored(cohort, np.tile(by_hand.risks, 5), np.tile(by_hand.alarms, 5), Utility())
    over_time = curves.score_over_time(ten)
    now = over_time["hours"].tolist().index(0)
    assert (over_time["septic"][now], over_time["non_septic"][now]) == pytest.approx((0.2, 0.4))
    few = curves.score_over_time(replace(ten, cohort=replace(cohort, subjects=(np.arange(20) % 16).astype(str))))
    assert np.isnan([few["septic"], few["non_septic"]]).all()


def test_the_papers_figures(by_hand):
    points = curves.operating_points(by_hand)
    assert points["threshold"].tolist() == [0.9, 0.7, 0.3, 0.1]
    assert points["false_positive_rate"].tolist() == [0, 0.5, 0.5, 1]
    assert points["sensitivity"].tolist() == [0.5, 0.5, 1, 1]
    assert points["median_lead_hours"] == [15, 15, 7.5, 20]
    assert points["utility"][1] == pytest.approx(by_hand.utility_estimate().value)
    assert (points["best"], points["patient_auroc"]) == (3, 0.75)
    at_onset = curves.scores_at_onset(by_hand)
    assert (at_onset["septic"].sum(), at_onset["non_septic"].sum()) == (2, 2)
    rise = curves.rise_before_onset(by_hand)
    assert (rise["patients"], rise["higher_earlier"]) == (2, 1)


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


def test_bedside_scores():
    ill = blank_stay(2, HR=[70, 135], Temp=[37, 39.5], Resp=[16, 23], SBP=[120, 95], O2Sat=[98, 93], FiO2=[np.nan, 0.4])
    points = baseline_points(cohort_of([ill, blank_stay(1)]))
    assert np.column_stack(list(points.values())).tolist() == [[1, 0, 0, 0], [2, 3, 2, 13], [1, 0, 0, 0]]


def test_a_gcs_under_15_scores_until_the_next_one_and_in_its_own_stay_only():
    cohort = cohort_of([blank_stay(5), blank_stay(2)])
    gcs = [np.nan, 14, np.nan, 15, 8, np.nan, 15]
    schema = cohort.schema.plus([cohort.schema["HR"]._replace(name="GCS")])
    points = baseline_points(replace(cohort, schema=schema, values=np.column_stack([cohort.values, gcs])))
    assert points["NEWS"].tolist() == [0, 3, 3, 0, 3, 0, 0] and points["qSOFA"].tolist() == [0, 1, 1, 0, 1, 0, 0]
    assert not points["SIRS"].any()


def test_bedside_scores_alarm_from_their_usual_cut_offs():
    rising = blank_stay(60, HR=[95] + [115] * 59, Resp=[16, 16] + [23] * 58, SBP=[120] * 3 + [105] + [95] * 56)
    rules = score_baselines(cohort_of([rising]), Utility())
    first = {name: (int(rule.alarms.argmax()) + 1, rule.risks[rule.alarms][0]) for name, rule in rules.items()}
    assert first == {"clock": (56, 56), "SIRS": (3, 2), "qSOFA": (5, 2), "NEWS": (4, 5)}


def test_one_persons_many_stays_make_no_band_and_no_quartiles():
    cohort = cohort_of([blank_stay(24)] * 10 + [blank_stay(10)] * 9)
    cohort = replace(cohort, subjects=np.array(["one"] * 10 + [""] * 9, dtype=object))
    table = alarms.false_alarms_by_hour(Scored(cohort, cohort.hours / 25, cohort.hours > 21, Utility()))
    assert [band["until"] for band in table] == [12]
    assert profile(cohort)["stay_hours"] and profile(cohort.pick(cohort.lengths == 24))["stay_hours"] is None
