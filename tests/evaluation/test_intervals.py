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


@pytest.mark.parametrize("found", [0, 1, 9, 31, 40])
def test_a_share_of_a_handful_gets_wilsons_interval(found):
    each, people = np.ones(40), np.arange(40)
    share = share_estimate(resampled_ratios(people < found, each), each, people)
    assert share[1:] == pytest.approx(binomtest(found, 40).proportion_ci(method="wilson"), abs=1e-6)


def test_a_persons_many_stays_do_not_narrow_wilsons_interval():
    each, people = np.ones(120), np.arange(120) // 3
    share = share_estimate(resampled_ratios(people < 2, each, people), each, people)
    assert share[1:] == pytest.approx(binomtest(2, 40).proportion_ci(method="wilson"))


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
