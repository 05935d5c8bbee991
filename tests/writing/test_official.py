import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from sepsiscast.writing.official import official_texts


def check(risks):
    alarms, half = np.arange(len(risks)) % 3 == 0, len(risks) // 2
    lines = ["%g|%d\n" % pair for pair in zip(risks, alarms, strict=True)]  # noqa: UP031
    expected = ["PredictedProbability|PredictedLabel\n" + "".join(part) for part in (lines[:half], lines[half:])]
    texts = official_texts(np.array(risks), alarms, np.array([0, half, len(risks)]))
    assert [text.decode() for text in texts] == expected


@given(st.lists(st.floats(0, 1), min_size=1))
def test_any_risk_prints_as_the_organisers_driver_prints_it(risks):
    check(risks)


def test_ties_round_numbers_and_their_neighbours_print_the_same_too():
    random = np.random.default_rng(0)
    digits = [*random.integers(100_000, 1_000_000, 300), 100_000, 120_000, 999_999]
    marks = np.array([float(f"0.{each}{tail}e-{power}") for each in digits for tail in "05" for power in range(10)])
    check([*marks, *np.nextafter(marks, 0), *np.nextafter(marks, 1), *10 ** random.uniform(-9, 0, 20_000)])
