from dataclasses import replace

import numpy as np
import pytest
from sklearn.linear_model import LogisticRegression

from examples.synthetic import make_stays
from sepsiscast.training.calibrating import calibrate, platt
from sepsiscast.training.candidates import site_recipe
from sepsiscast.training.recipes import LEADERBOARD, ROBUST
from sepsiscast.utility import labels_and_weights
from tests.helpers import cohort_of


@pytest.fixture(scope="module")
def cut_off():
    return cohort_of(make_stays(1500, seed=9, septic_every=8, cut_off=True))


def noisy_scores(cohort, seed=0):
    return cohort.labels + np.random.default_rng(seed).normal(size=len(cohort.values))


def calibrated(model, recipe, cohort, scores):
    return calibrate(model, recipe, cohort, np.ones(len(cohort), dtype=bool), scores)


@pytest.mark.parametrize("seed", range(3))
def test_the_slope_and_intercept_are_scikit_learns(seed):
    random = np.random.default_rng(seed)
    scores = random.normal(random.normal(), 1.5, 50_000)
    labels = random.logistic(size=50_000) < random.uniform(0.3, 2) * scores - 3
    oracle = LogisticRegression(C=np.inf, tol=1e-8).fit(scores[:, None], labels)
    assert platt(scores, labels) == pytest.approx((oracle.coef_[0, 0], oracle.intercept_[0]), rel=2e-3)


def test_a_free_stay_term_is_scikit_learns_on_the_same_knots(model, cut_off, monkeypatch):
    monkeypatch.setattr("sepsiscast.training.calibrating._SMOOTHNESS", 0)
    scores = noisy_scores(cut_off)
    found = calibrated(model, LEADERBOARD, cut_off, scores).calibration
    hats = [np.interp(cut_off.hours, found.hours, unit) for unit in np.eye(len(found.hours))[1:]]
    labels, weights = labels_and_weights(LEADERBOARD.utility.gamma(cut_off.after_onset))
    oracle = LogisticRegression(C=np.inf, tol=1e-8).fit(np.column_stack([scores, *hats]), labels, weights).coef_[0]
    assert found.terms[1:] == pytest.approx(oracle[1:] / oracle[0], abs=0.03)
    assert found.stay_term(70) > found.stay_term(30) + 1


def test_hours_that_a_cutoff_distorts_move_nothing_in_robust(model, cut_off):
    scores = noisy_scores(cut_off)
    first, second = (calibrated(model, ROBUST, cut_off, scores + shift * (cut_off.hours > 42)) for shift in (0, 5))
    assert (first.calibration, first.threshold) == (second.calibration, second.threshold)


def test_the_term_of_robust_falls_or_is_flat_and_a_sites_may_rise_at_first(model):
    cohort = cohort_of(make_stays(1500, seed=9))
    cohort = replace(cohort, onsets=np.where(cohort.onsets < 18, np.nan, cohort.onsets))
    scores = noisy_scores(cohort) + np.interp(cohort.hours, [24, 48], [0, 2])
    hours = np.arange(1, 200)
    shipped = calibrated(model, ROBUST, cohort, scores).calibration.stay_term(hours)
    assert (np.diff(shipped) <= 0).all()
    own = calibrated(model, site_recipe(model, model.schema), cohort, scores).calibration.stay_term(hours)
    assert own[11] > own[0] + 1 and own[47] < own[23] - 0.3 and (np.diff(own[11:]) <= 0).all()
