from dataclasses import replace

import numpy as np
import pytest

from examples.synthetic import make_stays
from sepsiscast.evaluation.stress import stretched_alarm_rate
from sepsiscast.training.crossval import cross_validate
from sepsiscast.training.cutoff import Cutoff, find_cutoff
from sepsiscast.workers import Workers
from tests.helpers import cohort_of, quick_trainer

LENGTHS = {
    "exponential": lambda random, count: random.exponential(50, count),
    "lognormal": lambda random, count: random.lognormal(np.log(45), 0.9, count),
    "by morning rounds": lambda random, count: 24 * random.geometric(0.35, count) + random.normal(-8, 5, count),
}


@pytest.mark.parametrize("count", [100, 3000, 50_000])
@pytest.mark.parametrize("shape", LENGTHS)
def test_untruncated_stays_show_no_cutoff(shape, count):
    lengths = LENGTHS[shape](np.random.default_rng(0), count)
    assert find_cutoff(np.maximum(lengths, 8).astype(int)) == Cutoff()


def test_a_cutoff_is_found_where_it_is():
    random = np.random.default_rng(0)
    lengths = 8 + random.exponential(60, 20_000).astype(int)
    cut = np.where(random.random(20_000) < 0.9, np.minimum(lengths, random.integers(36, 60, 20_000)), lengths)
    early, late = np.exp(find_cutoff(cut).at(np.array([30, 70])))
    assert early == 1 and 5 < late <= 10  # It errs low, by what natural discharges could explain.


def trained_with_and_without_correction(cut_off):
    trainer = quick_trainer(cohort_of(make_stays(1000, seed=9, septic_every=12, cut_off=cut_off)))
    plain = replace(trainer, recipe=replace(trainer.recipe, correction=0.0, late_weight=0.0))
    return cross_validate(trainer), cross_validate(plain)


def test_the_correction_is_nothing_for_untruncated_stays():
    corrected, plain = trained_with_and_without_correction(cut_off=False)
    np.testing.assert_array_equal(corrected.scored.risks, plain.scored.risks)


def test_the_correction_cuts_late_false_alarms_for_truncated_stays():
    both = trained_with_and_without_correction(cut_off=True)
    corrected, plain = (stretched_alarm_rate(each.stretched_shares(Workers())).value for each in both)
    assert corrected < plain
