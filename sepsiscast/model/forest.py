"""LightGBM's trees as flat arrays, and the one compiled walk that scores a batch or a single hour."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from sepsiscast.compiled import compiled
from sepsiscast.errors import SepsiscastError

_LANES = 32  # Trees that descend side by side, so that the processor overlaps their memory reads.
_ROWS_TOGETHER = 16
_CATEGORICAL, _DEFAULT_LEFT = 1, 2
_MISSING_AS_ZERO, _MISSING_AS_NAN = 0, 2
_LIGHTGBM_ZERO = float(np.float32(1e-35))  # It reads anything this small as 0.
_DEEPEST = 256


class Forest(NamedTuple):
    """A tree's nodes lie breadth first, each right child just after its left. A leaf is its own left child.

    A node reads an input, which is a feature plus what stands in for NaN: -inf goes left, and NaN right.
    """

    input_features: np.ndarray
    input_fills: np.ndarray
    inputs: np.ndarray
    thresholds: np.ndarray
    lefts: np.ndarray
    values: np.ndarray
    roots: np.ndarray  # (groups, lanes)
    depths: np.ndarray  # (groups,)

    def predict(self, features: np.ndarray) -> np.ndarray:
        """The sum of the trees' raw scores for features of shape (rows, features)."""
        return _walk(features, *self)


@compiled
def _walk(
    features: np.ndarray,
    input_features: np.ndarray,
    input_fills: np.ndarray,
    inputs: np.ndarray,
    thresholds: np.ndarray,
    lefts: np.ndarray,
    values: np.ndarray,
    roots: np.ndarray,
    depths: np.ndarray,
) -> np.ndarray:
    scores = np.empty(len(features))
    gathered = np.empty((min(len(features), _ROWS_TOGETHER), len(input_features)), features.dtype)
    nodes = np.empty(_LANES, np.uint32)
    for first in range(0, len(features), _ROWS_TOGETHER):
        count = min(_ROWS_TOGETHER, len(features) - first)
        for row in range(count):
            scores[first + row] = 0
            for index in range(len(input_features)):
                value = features[first + row, input_features[index]]
                gathered[row, index] = input_fills[index] if np.isnan(value) else value
        for group in range(len(roots)):
            for row in range(count):
                for lane in range(_LANES):
                    nodes[lane] = roots[group, lane]
                for _ in range(depths[group]):
                    for lane in range(_LANES):
                        node = nodes[lane]
                        nodes[lane] = lefts[node] + (not gathered[row, inputs[node]] <= thresholds[node])
                total = 0.0
                for lane in range(_LANES):
                    total += values[nodes[lane]]
                scores[first + row] += total
    return scores


def parse_forest(boosters: Sequence[str], weights: Sequence[float], feature_count: int) -> Forest:
    """From LightGBM's text models, whose raw scores are summed with these weights."""
    try:
        trees = [tree for text in boosters for tree in _trees(text, feature_count)]
        tree_weights = np.repeat(weights, [text.count("\nTree=") for text in boosters])
        return _flatten(trees, tree_weights, feature_count)
    except (KeyError, ValueError, IndexError, OverflowError) as error:
        raise SepsiscastError(f"its trees cannot be walked: {error}") from error


def _trees(text: str, feature_count: int) -> Iterator[dict[str, str]]:
    blocks = text[: text.index("\nend of trees")].split("\nTree=")
    header, *trees = (dict(line.partition("=")[::2] for line in block.split("\n")) for block in blocks)
    if header["num_tree_per_iteration"] != "1" or "average_output" in header:
        raise ValueError("multiclass models and random forests are not supported")
    if int(header["max_feature_idx"]) != feature_count - 1:
        raise ValueError("they were fitted on other features")
    if any(tree.get("is_linear", "0") != "0" for tree in trees):
        raise ValueError("linear trees are not supported")
    return iter(trees)


def _flatten(trees: list[dict[str, str]], tree_weights: np.ndarray, feature_count: int) -> Forest:
    leaf_counts = np.array([int(tree["num_leaves"]) for tree in trees], dtype=int)
    split_counts = leaf_counts - 1

    def column(key: str, dtype: type, counts: np.ndarray = split_counts) -> np.ndarray:
        cells = [tree[key].split() for tree in trees]
        if list(map(len, cells)) != counts.tolist():
            raise ValueError(f"{key} has the wrong length")
        return np.array([cell for row in cells for cell in row], dtype=dtype)

    leaf_values = column("leaf_value", float, leaf_counts) * np.repeat(tree_weights, leaf_counts)
    features = column("split_feature", int)
    thresholds, nan_goes_left = _decisions(column("threshold", float), column("decision_type", int))
    if not np.isfinite(leaf_values).all() or ((features < 0) | (features >= feature_count)).any():
        raise ValueError("a leaf or a split is out of range")

    # Number all splits, then all leaves. LightGBM writes leaf k of a tree as ~k.
    first_split = np.cumsum(split_counts) - split_counts
    first_leaf = np.cumsum(leaf_counts) - leaf_counts + len(features)
    tree_of_split = np.repeat(np.arange(len(trees)), split_counts)[:, None]
    children = np.stack([column("left_child", int), column("right_child", int)], axis=1)
    if ((children >= split_counts[tree_of_split]) | (~children >= leaf_counts[tree_of_split])).any():
        raise ValueError("a child is out of range")
    children = np.where(children < 0, first_leaf[tree_of_split] + ~children, first_split[tree_of_split] + children)
    roots = np.where(split_counts > 0, first_split, first_leaf)
    order, tree_depths = _breadth_first(roots, children, len(features) + len(leaf_values))

    place = np.argsort(order)
    zero_leaf = len(order)  # Fills the last group's spare lanes.
    leaves = np.zeros(len(leaf_values))
    keys = np.concatenate([features * 2 + nan_goes_left, leaves.astype(int) + 1])[order]
    input_keys, inputs = np.unique(np.append(keys, 1), return_inverse=True)
    spare = -len(trees) % _LANES
    return Forest(
        input_features=(input_keys // 2).astype(np.uint32),
        input_fills=np.where(input_keys % 2, -np.inf, np.nan),
        inputs=inputs.astype(np.uint32),
        thresholds=np.append(np.concatenate([thresholds, leaves + np.inf])[order], np.inf),
        lefts=np.append(np.concatenate([place[children[:, 0]], place[len(features) :]])[order], zero_leaf).astype(
            np.uint32
        ),
        values=np.append(np.concatenate([np.zeros(len(features)), leaf_values])[order], 0),
        roots=np.append(place[roots], [zero_leaf] * spare).astype(np.uint32).reshape(-1, _LANES),
        depths=np.append(tree_depths, [0] * spare).astype(int).reshape(-1, _LANES).max(axis=1),
    )


def _decisions(thresholds: np.ndarray, kinds: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Thresholds for a plain `<=`, and whether NaN goes left."""
    missing = kinds >> 2
    if (kinds & _CATEGORICAL).any() or not np.isin(missing, (_MISSING_AS_ZERO, _MISSING_AS_NAN)).all():
        raise ValueError("categorical splits and zero_as_missing are not supported")
    if np.isnan(thresholds).any():
        raise ValueError("a threshold is not a number")
    nan_goes_left = np.where(missing == _MISSING_AS_NAN, kinds & _DEFAULT_LEFT > 0, thresholds >= 0)
    beside_zero = np.where(thresholds < 0, np.nextafter(-_LIGHTGBM_ZERO, -np.inf), _LIGHTGBM_ZERO)
    return np.where(np.abs(thresholds) <= _LIGHTGBM_ZERO, beside_zero, thresholds), nan_goes_left


def _breadth_first(roots: np.ndarray, children: np.ndarray, node_count: int) -> tuple[np.ndarray, np.ndarray]:
    """Every node, tree by tree and level by level, and each tree's depth."""
    if not np.array_equal(np.sort(np.append(roots, children)), np.arange(node_count)):
        raise ValueError("a node has no parent, or two")
    levels, owners = [roots], [np.arange(len(roots))]
    depths = np.zeros(len(roots), dtype=int)
    while (splits := levels[-1] < len(children)).any() and len(levels) <= _DEEPEST:
        levels.append(children[levels[-1][splits]].ravel())
        owners.append(np.repeat(owners[-1][splits], 2))
        depths[owners[-1]] += 1
    order = np.concatenate(levels)[np.argsort(np.concatenate(owners), kind="stable")]
    if len(order) != node_count:
        raise ValueError(f"a tree has a cycle, or is deeper than {_DEEPEST}")
    return order, depths
