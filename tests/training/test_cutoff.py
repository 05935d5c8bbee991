import math
from dataclasses import replace

import numpy as np
import pytest

from examples.synthetic import make_stays
from sepsiscast.training.cutoff import last_undistorted_hour, undistorted_rows
from tests.helpers import cohort_of

LENGTHS = {
    "exponential": lambda random, count: random.exponential(50, count),
    "lognormal": lambda random, count: random.lognormal(np.log(45), 0.9, count),
    "by morning rounds": lambda random, count: 24 * random.geometric(0.35, count) + random.normal(-8, 5, count),
}


@pytest.mark.parametrize("count", [100, 3000, 50_000])
@pytest.mark.parametrize("shape", LENGTHS)
def test_untruncated_stays_show_no_cutoff(shape, count):
    lengths = LENGTHS[shape](np.random.default_rng(0), count)
    assert last_undistorted_hour(np.maximum(lengths, 8).astype(int)) == math.inf


@pytest.mark.parametrize("count", [200, 20_000])
@pytest.mark.parametrize(("first", "last"), [(36, 60), (48, 49), (72, 96)])
def test_a_cutoff_is_found_where_it_starts(first, last, count):
    random = np.random.default_rng(0)
    lengths = 8 + random.exponential(80, count).astype(int)
    cut = np.where(random.random(count) < 0.97, np.minimum(lengths, random.integers(first, last, count)), lengths)
    assert first - 2 <= last_undistorted_hour(cut) <= first + 6


def test_each_site_has_its_own_cutoff():
    cohort = cohort_of(make_stays(300, seed=1, cut_off=True) + make_stays(300, seed=2))
    cohort = replace(cohort, sites=np.repeat(["cut", "whole"], 300).astype(object))
    rows, is_cut = undistorted_rows(cohort, np.arange(600) != 599), cohort.stay_of_row < 300
    assert 34 <= cohort.hours[rows & is_cut].max() <= 42
    np.testing.assert_array_equal(rows[~is_cut], cohort.stay_of_row[~is_cut] != 599)
