from dataclasses import replace

import numpy as np
import pytest

from sepsiscast.evaluation.comparison import compare_contenders
from sepsiscast.evaluation.contenders import Contender, rule_beside
from sepsiscast.evaluation.verdict import against_news, against_no_alerts
from sepsiscast.model.policy import AlertPolicy
from tests.evaluation.conftest import agrees, noisy, plain_bootstrap


def results(contender, rival):
    answers = against_no_alerts(contender, 12), against_news(contender, rival.counts_at_load(contender.load, 12), 12)
    return [answer.result for answer in answers]


def test_the_verdict_follows_the_intervals(cohort):
    strong, useless, harmful = (noisy(cohort, signal=signal, seed=seed) for seed, signal in enumerate((3, 0, -9)))
    assert results(strong, useless) == ["better", "better"]
    assert results(harmful, strong) == ["worse", "worse"]
    assert results(replace(strong, alerts=strong.alerts & (cohort.after_onset >= 0)), useless)[0] == "not shown"
    one_case = cohort.stay_of_row == strong.counts(12).caught.argmax()
    lone = against_no_alerts(replace(strong, alerts=strong.alerts & one_case), 12)
    assert lone.result == "not shown" and "in time for 1 of the 75" in lone.evidence
    assert results(strong, strong)[1] == "not shown"
    assert against_no_alerts(harmful, 12).headline == "Worse than no alerts."


def test_no_favourable_verdict_rests_on_training_data_a_few_people_or_a_crippled_news(cohort):
    strong, useless = noisy(cohort, signal=3), noisy(cohort, signal=0, seed=1)
    assert results(replace(strong, trained_on_stays=100), useless) == ["unknown", "unknown"]
    assert results(replace(noisy(cohort, signal=-9), trained_on_stays=100), strong) == ["worse", "worse"]
    few = cohort.pick(np.arange(len(cohort)) < 36)
    assert results(noisy(few, signal=9), noisy(few, signal=0)) == ["unknown", "unknown"]
    blind = replace(cohort, values=np.where(np.array(cohort.schema.names) == "Resp", np.nan, cohort.values))
    assert results(noisy(blind, signal=3), noisy(blind, signal=0, seed=1)) == ["better", "unknown"]


def test_a_paired_difference_is_shown_where_the_separate_intervals_overlap(cohort):
    first, second = noisy(cohort, "a", 1.5), noisy(cohort, "b", 1.7)
    comparison = compare_contenders([first, second], 12)
    assert comparison.figures["a"]["utility"].high > comparison.figures["b"]["utility"].low
    gain = comparison.difference("utility", "b", "a")

    def plain(times):
        weights, gamma = times[cohort.stay_of_row], first.scored.gamma
        return (weights * gamma) @ (1.0 * second.scored.alarms - first.scored.alarms) / (weights @ gamma.clip(0))

    assert gain.shown and gain.value == pytest.approx(plain(np.ones(len(cohort))))
    assert agrees(gain, plain_bootstrap(cohort, plain))
    assert "b is better than a in: utility, hourly AUROC" in str(comparison)


def test_a_model_is_not_called_better_on_the_stays_that_it_was_trained_on(cohort):
    weak, strong = noisy(cohort, "weak", 1), noisy(cohort, "strong", 3)
    for pair, is_fair in (
        ([replace(weak, trained_on_stays=300), strong], True),
        ([weak, replace(strong, trained_on_stays=3)], True),
        ([weak, replace(strong, trained_on_stays=4)], False),
        ([replace(strong, trained_on_stays=300), weak], False),
    ):
        comparison = compare_contenders(pair, 12)
        assert ("strong is better than weak" in comparison.conclusion(*comparison.pairs[0])) == is_fair


def test_a_lower_threshold_catches_more_but_not_at_equal_load(cohort):
    quiet = noisy(cohort, "quiet").at(0.4)
    comparison = compare_contenders([quiet, replace(quiet.at(0.05), name="loud"), replace(quiet, name="twin")], 12)
    assert comparison.pairs == [("loud", "quiet"), ("twin", "quiet"), ("twin", "loud")]
    assert comparison.difference("sensitivity", "loud", "quiet").word == "higher"
    assert comparison.difference("sensitivity_at_equal_load", "loud", "quiet").value == pytest.approx(0, abs=0.015)
    assert all(comparison.difference(key, "twin", "quiet") == (0, 0, 0, False) for key in comparison.figures["twin"])


def test_equal_models_are_seldom_shown_to_differ(cohort):
    comparisons = [
        compare_contenders([noisy(cohort, "a", seed=n), noisy(cohort, "b", seed=99 - n)], 12) for n in range(20)
    ]
    shown = [each.difference(key, "a", "b").shown for each in comparisons for key in each.figures["a"]]
    assert np.mean(shown) < 0.12


def test_a_bedside_score_alerts_at_once_and_shares_only_the_snooze(by_hand):
    slow = Contender("slow", by_hand, by_hand.alarms, AlertPolicy(0.5, hold=3, snooze=10, rise=1.01), 0.5)
    points = replace(by_hand, risks=by_hand.risks * by_hand.cohort.hours)
    assert by_hand.cohort.hours[rule_beside(slow, "NEWS", points).alerts].tolist() == [6, 16, 1, 24]


def test_the_difference_from_news_is_paired_and_counts_only_the_window(cohort):
    ours, rival = noisy(cohort, signal=1), noisy(cohort, signal=0, seed=1)
    timely = (cohort.after_onset >= -12) & (cohort.after_onset <= -1)
    lead = 1.0 * (cohort.per_stay(ours.alerts & timely) > 0) - (cohort.per_stay(rival.alerts & timely) > 0)
    gain = against_news(ours, rival.counts(12), 12).gain
    assert gain.value == pytest.approx(lead[cohort.septic].mean())
    assert agrees(gain, plain_bootstrap(cohort, lambda times: np.average(lead, weights=times * cohort.septic), 800))
