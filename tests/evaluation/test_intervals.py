import numpy as np
import pytest
from scipy.stats import binomtest
from sklearn.metrics import average_precision_score, roc_auc_score

from sepsiscast.evaluation.intervals import Estimate, ratio, resampled_ratios, share_estimate
from sepsiscast.evaluation.summary import auroc_gain
from tests.evaluation.conftest import agrees, noisy, plain_bootstrap


def test_a_share_gets_the_binomial_interval():
    assert agrees(ratio(np.arange(400) % 2, np.ones(400)), binomtest(200, 400).proportion_ci())


def test_a_persons_stays_are_drawn_together():
    values = np.random.default_rng(0).random(100)
    copied = ratio(np.repeat(values, 9), np.ones(900), np.repeat(np.arange(100), 9))
    assert copied == pytest.approx(ratio(values, np.ones(100)))


@pytest.mark.parametrize("found", [0, 20])
def test_none_or_all_is_not_taken_as_certain(found):
    share = share_estimate(resampled_ratios(np.arange(20) < found, np.ones(20)), np.arange(20))
    assert share[1:] == pytest.approx(binomtest(found, 20).proportion_ci())


def test_areas_and_their_paired_difference_match_a_plain_bootstrap(cohort):
    weak, strong = (noisy(cohort, signal=signal).scored for signal in (1, 2))

    def area(scored, times, measure=roc_auc_score):
        return measure(cohort.labels, scored.risks, sample_weight=times[cohort.stay_of_row])

    summary, once = strong.summary(), np.ones(len(cohort))
    assert agrees(summary.auroc, plain_bootstrap(cohort, lambda times: area(strong, times), 200))
    assert agrees(
        summary.auprc, plain_bootstrap(cohort, lambda times: area(strong, times, average_precision_score), 200)
    )
    gain = auroc_gain(weak, strong)
    assert gain.value == pytest.approx(area(strong, once) - area(weak, once))
    assert agrees(gain, plain_bootstrap(cohort, lambda times: area(strong, times) - area(weak, times), 200))


def test_no_minus_zero_is_printed():
    assert str(Estimate(-0.0001, -0.0004, 0.1)) == "0.000 (0.000 to 0.100)"
    assert f"{Estimate(-0.0001, -0.5, 0.1):+.1%}" == "+0.0% (-50.0% to +10.0%)"
