"""Laying trees out as the tables that `Forest` walks."""

from collections.abc import Sequence

import numpy as np

from sepsiscast.errors import SepsiscastError
from sepsiscast.model.forest import EDGES_TOGETHER, GROUP, LAST_BIN, LEFT, Forest
from sepsiscast.model.trees import Trees, read_trees


def parse_forest(boosters: Sequence[str], weights: Sequence[float], feature_count: int) -> Forest:
    """From LightGBM's text models, whose raw scores are summed with these weights."""
    try:
        return _lay_out(read_trees(boosters, weights, feature_count, GROUP))
    except (LookupError, ValueError, OverflowError) as error:
        raise SepsiscastError(f"its trees cannot be walked: {error}") from error


def _lay_out(trees: Trees) -> Forest:
    sources, split_count = trees.features * 2 + trees.nan_goes_right, len(trees.features)
    leaves = np.arange(split_count, split_count + len(trees.values))
    nodes = _table(sources, trees.thresholds.view(np.uint32), *trees.children.T)
    nodes = np.concatenate([nodes, _table(0, 0, leaves, leaves)])

    leftmost = nodes[:, LEFT]
    while (leftmost < split_count).any():
        leftmost = leftmost[leftmost]
    first_leaves = np.append(0, np.cumsum(trees.leaf_counts))
    leftmost = (leaves - split_count - np.repeat(first_leaves[:-1], trees.leaf_counts))[leftmost - split_count]
    scales, edges, scale_of_split, bin_of_split = _scales(sources, trees.thresholds)
    moves = _table(scale_of_split, bin_of_split, *leftmost[trees.children].T)
    first_splits = first_leaves[:-1] - np.arange(len(trees.roots))
    moves = np.insert(moves, first_splits, _table(0, 0, 0, leftmost[trees.roots]), axis=0)

    depths = _depths(trees).reshape(-1, GROUP).max(axis=1).repeat(GROUP)
    table = _table(np.append(trees.roots, 0), np.append(depths, 0), first_leaves)
    return Forest(table, nodes.ravel(), moves, scales, edges, trees.values)


def _scales(sources: np.ndarray, thresholds: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray]:
    """The scales and their edges, and each split's scale and bin."""
    levels, level_of_split = np.unique(thresholds, return_inverse=True)
    keys, edge_of_split = np.unique(sources * len(levels) + level_of_split, return_inverse=True)
    source_of_edge, level_of_edge = np.divmod(keys, max(len(levels), 1))
    bins = (np.arange(len(keys)) - np.searchsorted(source_of_edge, source_of_edge)) % LAST_BIN
    scale_of_edge = np.cumsum(bins == 0) - 1
    firsts = np.append(0, np.cumsum(-(-np.bincount(scale_of_edge) // EDGES_TOGETHER) * EDGES_TOGETHER))
    edges = np.full(firsts[-1], np.inf, np.float32)  # No value is above those that only fill a scale out.
    edges[firsts[scale_of_edge] + bins] = levels[level_of_edge]
    scales = _table(np.append(source_of_edge[bins == 0], 0), firsts)
    return scales, edges, scale_of_edge[edge_of_split], bins[edge_of_split]


def _depths(trees: Trees) -> np.ndarray:
    depths, level, owners = np.zeros(len(trees.roots), int), trees.roots, np.arange(len(trees.roots))
    while (is_split := level < len(trees.children)).any():
        level, owners = trees.children[level[is_split]].ravel(), owners[is_split].repeat(2)
        depths[owners] += 1
    return depths


def _table(*columns: np.ndarray | int) -> np.ndarray:
    return np.stack(np.broadcast_arrays(*columns), axis=1).astype(np.uint32, order="C")
