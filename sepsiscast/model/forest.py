"""LightGBM's trees as flat arrays, and the one compiled walk that scores a batch or a single hour."""

import collections
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np

from sepsiscast.compiled import compiled, kernel
from sepsiscast.errors import SepsiscastError

_LANES = 32  # Trees that descend side by side, so that the processor overlaps their memory reads.
_ROWS_TOGETHER = 16
_CATEGORICAL, _DEFAULT_LEFT = 1, 2
_MISSING_AS_ZERO, _MISSING_AS_NAN = 0, 2
_LIGHTGBM_ZERO = float(np.float32(1e-35))  # It reads anything this small as 0.
_DEEPEST = 256
_MAGNITUDE, _INFINITY = 0x7FFFFFFF, 0x7F800000  # Of a float32's bits. NaN lies between the two.
_EMPTY_TREE = collections.defaultdict(str, num_leaves="1", leaf_value="0")


class Forest(NamedTuple):
    """A tree's nodes lie breadth first, each right child just after its left. A leaf is its own left child.

    A node is one integer, so that a step is one read: its threshold's `_rank`, its left child's place within its
    group of trees, and its input. An input is a feature, and what stands in when that is NaN.
    """

    input_features: np.ndarray
    input_fills: np.ndarray
    nodes: np.ndarray
    values: np.ndarray
    roots: np.ndarray  # (groups, lanes) places in `nodes`
    depths: np.ndarray  # (groups,)

    def predict(self, features: np.ndarray) -> np.ndarray:
        """The sum of the trees' raw scores for float32 features of shape (rows, features)."""
        return _walk(features.view(np.int32), *self)


@kernel
def _rank(bits: Any) -> Any:
    """A float32's bits as an integer that sorts as the float does, in the upper half of 64 bits."""
    return ((bits & _MAGNITUDE) * (1 - 2 * (bits < 0))) << 32


@compiled
def _walk(
    bits: np.ndarray,
    input_features: np.ndarray,
    input_fills: np.ndarray,
    nodes: np.ndarray,
    values: np.ndarray,
    roots: np.ndarray,
    depths: np.ndarray,
) -> np.ndarray:
    scores = np.empty(len(bits))
    gathered = np.empty((min(len(bits), _ROWS_TOGETHER), len(input_features)), np.int64)
    lanes = np.empty(_LANES, np.int64)
    for first in range(0, len(bits), _ROWS_TOGETHER):
        count = min(_ROWS_TOGETHER, len(bits) - first)
        for row in range(count):
            scores[first + row] = 0
            for index in range(len(input_features)):
                value = np.int64(bits[first + row, input_features[index]])
                gathered[row, index] = input_fills[index] if value & _MAGNITUDE > _INFINITY else _rank(value)
        for group in range(len(roots)):
            own_nodes, own_values = nodes[roots[group, 0] :], values[roots[group, 0] :]
            for row in range(count):
                for lane in range(_LANES):
                    lanes[lane] = nodes[roots[group, lane]]
                for _ in range(depths[group]):
                    for lane in range(_LANES):
                        node = lanes[lane]
                        goes_right = gathered[row, np.uint16(node)] > node
                        lanes[lane] = own_nodes[np.uint32(np.uint16(node >> 16) + goes_right)]
                total = 0.0
                for lane in range(_LANES):
                    total += own_values[np.uint16(lanes[lane] >> 16)]
                scores[first + row] += total
    return scores


def parse_forest(boosters: Sequence[str], weights: Sequence[float], feature_count: int) -> Forest:
    """From LightGBM's text models, whose raw scores are summed with these weights."""
    try:
        trees = [tree for text in boosters for tree in _trees(text, feature_count)]
        tree_weights = np.repeat(weights, [text.count("\nTree=") for text in boosters])
        spare = -len(trees) % _LANES
        return _flatten(trees + [_EMPTY_TREE] * spare, np.append(tree_weights, [0] * spare), feature_count)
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

    place, leaves = np.argsort(order), np.zeros(len(leaf_values), dtype=int)
    keys, inputs = np.unique(np.append(features * 2 + nan_goes_left, leaves)[order], return_inverse=True)
    root_places = place[roots].reshape(-1, _LANES).astype(np.uint32)
    group_starts = np.repeat(root_places[:, 0], np.diff(root_places[:, 0], append=len(order)))
    lefts = np.append(place[children[:, 0]], place[len(features) :])[order] - group_starts
    if max(lefts.max() + 1, len(keys)) >= 1 << 16:
        raise ValueError("trees of over 1,000 leaves are not supported")
    ranks = np.append(_rank(_round_down(thresholds).view(np.int32).astype(np.int64)), leaves + _rank(_MAGNITUDE))
    return Forest(
        input_features=(keys // 2).astype(np.uint32),
        input_fills=np.where(keys % 2, -1, 1) * _rank(_MAGNITUDE),  # Beyond any threshold.
        nodes=ranks[order] | lefts << 16 | inputs,
        values=np.append(np.zeros(len(features)), leaf_values)[order],
        roots=root_places,
        depths=tree_depths.reshape(-1, _LANES).max(axis=1),
    )


def _round_down(thresholds: np.ndarray) -> np.ndarray:
    """The greatest float32 that is not above each threshold, which splits float32 features just as it does."""
    with np.errstate(over="ignore"):
        nearest = thresholds.astype(np.float32)
        return np.where(nearest > thresholds, np.nextafter(nearest, np.float32(-np.inf)), nearest)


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
