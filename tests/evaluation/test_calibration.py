from dataclasses import replace

import numpy as np
import pytest
from scipy.optimize import brentq
from scipy.special import expit, logit
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import brier_score_loss, confusion_matrix
from threadpoolctl import threadpool_limits

from sepsiscast.evaluation.calibration import calibration, slope_and_intercept
from sepsiscast.evaluation.net_benefit import net_benefit
from tests.evaluation.conftest import agrees, noisy, plain_bootstrap


def test_the_curve_and_the_brier_score(cohort):
    scored, labels = noisy(cohort).scored, cohort.labels
    curve, lowest = calibration(scored), scored.risks <= np.quantile(scored.risks, 0.1)
    assert (curve["predicted"][0], curve["observed"][0]) == pytest.approx(
        (scored.risks[lowest].mean(), labels[lowest].mean())
    )
    assert curve["observed"] @ curve["hours"] == pytest.approx(labels.sum())
    assert curve["brier"] == pytest.approx(brier_score_loss(labels, scored.risks))


@threadpool_limits.wrap(limits=1)
def test_slope_and_intercept_match_scikit_learn_refitted_on_each_resample(cohort):
    scored = noisy(cohort).scored
    log_odds, labels = logit(scored.risks), cohort.labels

    def slope(times):
        fit = LogisticRegression(C=np.inf, solver="newton-cholesky", tol=1e-8)
        return fit.fit(log_odds[:, None], labels, times[cohort.stay_of_row]).coef_.item()

    def intercept(times):
        return brentq(lambda shift: times[cohort.stay_of_row] @ (labels - expit(log_odds + shift)), -5, 5)

    for found, figure in zip(slope_and_intercept(scored), (slope, intercept), strict=True):
        assert found.value == pytest.approx(figure(np.ones(len(cohort))), abs=1e-5)
        assert agrees(found, plain_bootstrap(cohort, figure, 200))


def test_a_constant_risk_has_an_intercept_and_no_slope(cohort):
    slope, intercept = slope_and_intercept(replace(noisy(cohort).scored, risks=np.full(len(cohort.hours), 0.5)))
    assert np.isnan(slope.value) and intercept.value == pytest.approx(logit(cohort.labels.mean()), abs=1e-6)


def test_net_benefit_matches_its_definition_by_sensitivity_and_specificity(cohort):
    risks, labels, thresholds = noisy(cohort).scored.risks.round(2), cohort.labels, np.array([0.01, 0.05, 0.3])
    for threshold, found in zip(thresholds, net_benefit(labels, risks, thresholds), strict=True):
        (specificity, _), (_, sensitivity) = confusion_matrix(labels, risks > threshold, normalize="true")
        harm = (1 - specificity) * (1 - labels.mean()) * threshold / (1 - threshold)
        assert found == pytest.approx(sensitivity * labels.mean() - harm)
