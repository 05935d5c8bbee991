import functools
import re

import lightgbm
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from sepsiscast import SepsiscastError
from sepsiscast.model.forest import ROWS_TOGETHER
from sepsiscast.model.forest_tables import parse_forest


@functools.cache
def booster(categorical=False, **settings):
    random = np.random.default_rng(0)
    rows = random.normal(size=(2000, 4)).round(3 if "max_bin" in settings else 1).astype("f4")
    rows[:, 3] = random.integers(4, size=2000)
    labels = (rows[:, 0] + rows[:, 1] * rows[:, 2] + rows[:, 3] % 2 + random.normal(size=2000)) > 0.5
    rows[random.random(2000) < 0.2 + 0.3 * labels, 1] = np.nan  # Missingness itself informs.
    data = lightgbm.Dataset(rows, labels, categorical_feature=[3] if categorical else [])
    return lightgbm.train({"objective": "binary", "verbosity": -1, "num_threads": 1} | settings, data, 40)


SHAPES = [
    {},
    {"use_missing": False},
    {"num_leaves": 2},
    {"min_data_in_leaf": 1500},  # Never split.
    {"num_leaves": 256, "min_data_in_leaf": 1, "max_bin": 2000},  # Deep, with more thresholds than a byte can count.
]


@given(st.data(), st.sampled_from(SHAPES))
def test_the_walk_equals_lightgbm(data, settings):
    trees = booster(**settings)
    text = trees.model_to_string()
    thresholds = [float(cell) for line in re.findall(r"\nthreshold=(.*)", text) for cell in line.split()]
    on = np.float32([one for one in thresholds if abs(one) < 1e30])  # Features are always float32.
    edges = [np.nan, np.inf, -np.inf, 0.0, -0.0, 1e-36, *on, *np.nextafter(on, -99), *np.nextafter(on, 99)]
    cell = st.floats(width=32) | st.sampled_from(edges)
    rows = np.float32(data.draw(st.lists(st.lists(cell, min_size=4, max_size=4), min_size=1, max_size=40)))
    expected = trees.predict(rows, raw_score=True)
    forest = parse_forest([text], [1], 4)
    np.testing.assert_allclose(forest.predict(rows), expected, rtol=0, atol=1e-9)
    np.testing.assert_array_equal(forest.predict(np.tile(rows, (60, 1))), np.tile(forest.predict(rows), 60))


@pytest.mark.parametrize("settings", SHAPES)
@pytest.mark.parametrize("count", [ROWS_TOGETHER + 1, ROWS_TOGETHER + 500])
def test_a_row_scores_the_same_bits_alone_and_among_many(settings, count):
    random = np.random.default_rng(2)
    rows = random.standard_normal((count, 4), "f4")
    rows[random.random(rows.shape) < 0.1] = np.nan
    forest = parse_forest([booster(**settings).model_to_string()], [1], 4)
    np.testing.assert_array_equal(forest.predict(rows), [forest.predict(row[None])[0] for row in rows])


def test_boosters_are_summed_with_their_weights():
    first, second, rows = booster(), booster(num_leaves=2), np.random.default_rng(1).standard_normal((50, 4), "f4")
    forest = parse_forest([first.model_to_string(), second.model_to_string()], [0.25, 2], 4)
    expected = 0.25 * first.predict(rows, raw_score=True) + 2 * second.predict(rows, raw_score=True)
    np.testing.assert_allclose(forest.predict(rows), expected, atol=1e-9)


@pytest.mark.parametrize(
    "settings",
    [
        {"categorical": True},
        {"zero_as_missing": True},
        {"linear_tree": True},
        {"num_leaves": 257, "min_data_in_leaf": 1},
    ],
)
def test_what_cannot_be_walked_is_refused(settings):
    with pytest.raises(SepsiscastError, match="not supported"):
        parse_forest([booster(**settings).model_to_string()], [1], 4)


@pytest.mark.parametrize(
    ("key", "value"),
    [
        ("split_feature", "99"),
        ("left_child", "0"),
        ("left_child", "-999"),
        ("leaf_value", "nan"),
        ("threshold", "high"),
        ("num_leaves", "0"),
    ],
)
def test_a_malformed_tree_is_refused(key, value):
    text = re.sub(rf"\n{key}=\S+", f"\n{key}={value}", booster().model_to_string(), count=1)
    with pytest.raises(SepsiscastError, match="cannot be walked"):
        parse_forest([text], [1], 4)
