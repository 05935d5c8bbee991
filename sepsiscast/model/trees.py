"""LightGBM's text models as checked arrays. Nothing here needs LightGBM itself."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

MOST_LEAVES = 256
_TREE = "\nTree="
_CATEGORICAL, _DEFAULT_LEFT = 1, 2
_MISSING_AS_ZERO, _MISSING_AS_NAN = 0, 2
_LIGHTGBM_ZERO = float(np.float32(1e-35))  # It reads anything this small as 0.


class Trees(NamedTuple):
    """Nodes are numbered through all the trees' splits, and then all their leaves. A child comes after its parent.

    A row goes right at a split when its feature is above the threshold.
    """

    leaf_counts: np.ndarray  # (trees,)
    roots: np.ndarray  # (trees,) nodes
    features: np.ndarray  # (splits,)
    thresholds: np.ndarray  # (splits,) float32
    nan_goes_right: np.ndarray  # (splits,)
    children: np.ndarray  # (splits, 2) nodes
    values: np.ndarray  # (leaves,) times their booster's weight


def read_trees(boosters: Sequence[str], weights: Sequence[float], feature_count: int, multiple_of: int) -> Trees:
    """Trees that add nothing round the number up. What is wrong raises ValueError, LookupError or OverflowError."""
    blocks = [_blocks(text, feature_count) for text in boosters]
    trees = [tree for each in blocks for tree in each]
    spare = -len(trees) % multiple_of
    tree_weights = np.append(np.repeat(weights, list(map(len, blocks))), [0] * spare)
    trees += [{"num_leaves": "1", "leaf_value": "0"}] * spare
    leaf_counts = np.array([int(tree["num_leaves"]) for tree in trees], dtype=int)
    split_counts = leaf_counts - 1
    if leaf_counts.max() > MOST_LEAVES:
        raise ValueError(f"trees of over {MOST_LEAVES} leaves are not supported")

    def column(key: str, dtype: type, counts: np.ndarray = split_counts) -> np.ndarray:
        lines = [tree.get(key, "") for tree in trees]
        cells: np.ndarray = np.fromstring(" ".join(filter(None, lines)), dtype, sep=" ")
        if [line.count(" ") + bool(line) for line in lines] != counts.tolist() or len(cells) != counts.sum():
            raise ValueError(f"{key} has the wrong length")
        return cells

    values = column("leaf_value", float, leaf_counts) * np.repeat(tree_weights, leaf_counts)
    features = column("split_feature", int)
    if not np.isfinite(values).all() or ((features < 0) | (features >= feature_count)).any():
        raise ValueError("a leaf or a split is out of range")
    roots, children = _numbered(leaf_counts, np.stack([column("left_child", int), column("right_child", int)], axis=1))
    decisions = _decisions(column("threshold", float), column("decision_type", int))
    return Trees(leaf_counts, roots, features, *decisions, children, values)


def count_trees(boosters: Sequence[str]) -> int:
    return sum(text.count(_TREE) for text in boosters)


def _blocks(text: str, feature_count: int) -> list[dict[str, str]]:
    blocks = text[: text.index("\nend of trees")].split(_TREE)
    header, *trees = (dict(line.partition("=")[::2] for line in block.split("\n")) for block in blocks)
    if header["num_tree_per_iteration"] != "1" or "average_output" in header:
        raise ValueError("multiclass models and random forests are not supported")
    if int(header["max_feature_idx"]) != feature_count - 1:
        raise ValueError("they were fitted on other features")
    if any(tree.get("is_linear", "0") != "0" for tree in trees):
        raise ValueError("linear trees are not supported")
    return trees


def _numbered(leaf_counts: np.ndarray, children: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The roots and children as nodes. LightGBM counts within a tree, and writes its leaf k as ~k."""
    split_counts = leaf_counts - 1
    first_split = np.cumsum(split_counts) - split_counts
    first_leaf = np.cumsum(leaf_counts) - leaf_counts + len(children)
    tree = np.repeat(np.arange(len(leaf_counts)), split_counts)[:, None]
    if ((children >= split_counts[tree]) | (~children >= leaf_counts[tree])).any():
        raise ValueError("a child is out of range")
    children = np.where(children < 0, first_leaf[tree] + ~children, first_split[tree] + children)
    roots = np.where(split_counts > 0, first_split, first_leaf)
    if (np.bincount(np.append(roots, children)) != 1).any() or (children <= np.arange(len(children))[:, None]).any():
        raise ValueError("a node has no parent, has two, or comes before it")
    return roots, children


def _decisions(thresholds: np.ndarray, kinds: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Thresholds for a plain `>` on float32, and whether NaN goes right."""
    missing = kinds >> 2
    if (kinds & _CATEGORICAL).any() or ((missing != _MISSING_AS_ZERO) & (missing != _MISSING_AS_NAN)).any():
        raise ValueError("categorical splits and zero_as_missing are not supported")
    if np.isnan(thresholds).any():
        raise ValueError("a threshold is not a number")
    nan_goes_right = np.where(missing == _MISSING_AS_NAN, kinds & _DEFAULT_LEFT == 0, thresholds < 0)
    beside_zero = np.where(thresholds < 0, np.nextafter(-_LIGHTGBM_ZERO, -np.inf), _LIGHTGBM_ZERO)
    return _round_down(np.where(np.abs(thresholds) <= _LIGHTGBM_ZERO, beside_zero, thresholds)), nan_goes_right


def _round_down(thresholds: np.ndarray) -> np.ndarray:
    """The greatest float32 that is not above each threshold, which splits float32 features just as it does."""
    with np.errstate(over="ignore"):
        nearest = thresholds.astype(np.float32)
        return np.where(nearest > thresholds, np.nextafter(nearest, np.float32(-np.inf)), nearest)
