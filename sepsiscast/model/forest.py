"""The compiled walk that finds each row's leaf in each tree, and adds the leaves up.

Many rows go through a tree together, as bytes, so that one instruction moves dozens of them. That tries every
split, which a few rows would not repay, so those follow only their own path. Both reach the same leaves, and one
sum adds them, so a row's score never depends on its company.
"""

from typing import NamedTuple

import numpy as np

from sepsiscast.compiled import compiled, kernel

ROWS_TOGETHER = 1024  # A multiple of this is the quickest number of rows to score in one call.
_FEW_ROWS = 48
GROUP = 16  # Trees whose leaves are found before they are added.
LAST_BIN = 255
_BYTE_SHIFT = -128  # Bins are held as signed bytes, which compare in one instruction.
EDGES_TOGETHER = 4
_TILE = 256  # Rows that are binned together. Their features stay in the processor's cache.

# The columns of `Forest`'s tables.
_FEATURE, _THRESHOLD, LEFT, _RIGHT, _NODE_WIDTH = range(5)  # nodes
_SCALE, _BIN, _FROM, _TO = range(4)  # moves
_ROOT, _DEPTH, _FIRST_LEAF = range(3)  # trees
_SOURCE, _FIRST_EDGE = range(2)  # scales
_Move = tuple[np.uint32, np.int8, np.uint8, np.uint8]


class Forest(NamedTuple):
    """Tables of unsigned integers, in which a feature is held as twice its number, plus 1 where NaN goes right.

    A *scale* is a feature with up to 255 rising thresholds, its *edges*. A value's *bin* counts the edges below it.
    A *move* is a split for many rows. Each row starts at its tree's leftmost leaf, and those at the leftmost leaf
    under the split move to the leftmost leaf under its right child, if their bin is above the split's.
    """

    trees: np.ndarray  # (trees + 1, 3); the last row only closes the one before.
    nodes: np.ndarray  # (splits + leaves, 4), flattened; a leaf is its own child, and a threshold is a float32's bits.
    moves: np.ndarray  # (leaves, 4); a tree's first one only names its leftmost leaf, and each other is a split.
    scales: np.ndarray  # (scales + 1, 2)
    edges: np.ndarray
    values: np.ndarray  # (leaves,)

    def predict(self, features: np.ndarray) -> np.ndarray:
        """The sum of the trees' raw scores for float32 features of shape (rows, features)."""
        scores = np.zeros(len(features))
        _walk(features, scores, *self)
        return scores


@compiled
def _walk(
    features: np.ndarray,
    scores: np.ndarray,
    trees: np.ndarray,
    nodes: np.ndarray,
    moves: np.ndarray,
    scales: np.ndarray,
    edges: np.ndarray,
    values: np.ndarray,
) -> None:
    bins = np.empty(((len(scales) - 1) * (len(features) > _FEW_ROWS), ROWS_TOGETHER), np.int8)
    leaves = np.empty((GROUP, ROWS_TOGETHER), np.uint8)
    at = np.empty(GROUP, np.uint32)
    for first in range(0, len(features), ROWS_TOGETHER):
        rows, sums = features[first : first + ROWS_TOGETHER], scores[first : first + ROWS_TOGETHER]
        if len(rows) > _FEW_ROWS:
            _find_bins(rows, scales, edges, bins)
        both_ways = _with_nan_both_ways(rows[: len(rows) * (len(rows) <= _FEW_ROWS)])
        for start in range(0, len(trees) - 1, GROUP):
            group = trees[start : start + GROUP + 1]
            if len(rows) > _FEW_ROWS:
                _move_together(bins, group, moves, leaves)
            else:
                _descend(both_ways, group, nodes, len(nodes) // _NODE_WIDTH - len(values), at, leaves)
            _add(leaves, group, values, sums)


@kernel
def _find_bins(rows: np.ndarray, scales: np.ndarray, edges: np.ndarray, bins: np.ndarray) -> None:
    column, counts = np.zeros(_TILE, np.float32), np.empty(_TILE, np.int32)
    for first in range(0, len(rows), _TILE):
        tile = rows[first : first + _TILE]
        for scale in range(len(bins)):
            feature, bin_of_nan = np.uint64(scales[scale, _SOURCE] >> 1), (scales[scale, _SOURCE] & 1) * LAST_BIN
            if scale == 0 or feature != scales[scale - 1, _SOURCE] >> 1:
                for row in range(len(tile)):
                    column[row] = tile[row, feature]
            for row in range(_TILE):
                counts[row] = bin_of_nan * np.isnan(column[row]) + _BYTE_SHIFT
            for edge in range(scales[scale, _FIRST_EDGE], scales[scale + 1, _FIRST_EDGE], EDGES_TOGETHER):
                a, b, c, d = edges[edge], edges[edge + 1], edges[edge + 2], edges[edge + 3]
                for row in range(_TILE):
                    value = column[row]
                    counts[row] += (value > a) + (value > b) + (value > c) + (value > d)
            for row in range(_TILE):
                bins[scale, np.uint64(first + row)] = counts[row]


@kernel
def _move_together(bins: np.ndarray, group: np.ndarray, moves: np.ndarray, leaves: np.ndarray) -> None:
    """Rows past the end of a short block move too, and are never read."""
    for tree in range(GROUP):
        first, last = np.int64(group[tree, _FIRST_LEAF]), group[tree + 1, _FIRST_LEAF] - 1
        leaves[tree] = moves[first, _TO]
        for move in range(first + 1, last + 1, 3):  # A move that is made twice changes nothing the second time.
            a, b, c = _move(moves, move), _move(moves, min(move + 1, last)), _move(moves, min(move + 2, last))
            for row in range(ROWS_TOGETHER):
                leaves[tree, row] = _moved(_moved(_moved(leaves[tree, row], a, bins, row), b, bins, row), c, bins, row)


@kernel
def _move(moves: np.ndarray, move: int) -> _Move:
    last_bin_left = np.int8(moves[move, _BIN] + _BYTE_SHIFT)
    return moves[move, _SCALE], last_bin_left, np.uint8(moves[move, _FROM]), np.uint8(moves[move, _TO])


@kernel
def _moved(leaf: np.uint8, move: _Move, bins: np.ndarray, row: int) -> np.uint8:
    scale, last_bin_left, start, end = move
    return end if (leaf == start) & (bins[scale, row] > last_bin_left) else leaf


@kernel
def _with_nan_both_ways(rows: np.ndarray) -> np.ndarray:
    """Each feature twice: first with NaN as minus infinity, which goes left, and then as it is, which goes right."""
    both = np.empty((len(rows), 2 * rows.shape[1]), np.float32)
    for row in range(len(rows)):
        for feature in range(rows.shape[1]):
            value = rows[row, feature]
            both[row, 2 * feature] = np.float32(-np.inf) if np.isnan(value) else value
            both[row, 2 * feature + 1] = value
    return both


@kernel
def _descend(
    rows: np.ndarray, group: np.ndarray, nodes: np.ndarray, split_count: int, at: np.ndarray, leaves: np.ndarray
) -> None:
    """The group's trees go down level by level, so that the processor overlaps their memory reads."""
    for row in range(len(rows)):
        for tree in range(GROUP):
            at[tree] = group[tree, _ROOT]
        for _ in range(group[0, _DEPTH]):
            for tree in range(GROUP):
                node = np.uint64(at[tree] * _NODE_WIDTH)
                threshold = np.uint32(nodes[node + np.uint64(_THRESHOLD)]).view(np.float32)
                goes_right = not rows[row, nodes[node + np.uint64(_FEATURE)]] <= threshold
                at[tree] = nodes[node + np.uint64(LEFT + goes_right)]
        for tree in range(GROUP):
            leaves[tree, row] = at[tree] - split_count - group[tree, _FIRST_LEAF]


@kernel
def _add(leaves: np.ndarray, group: np.ndarray, values: np.ndarray, sums: np.ndarray) -> None:
    for tree in range(0, GROUP, 4):
        a, b = values[group[tree, _FIRST_LEAF] :], values[group[tree + 1, _FIRST_LEAF] :]
        c, d = values[group[tree + 2, _FIRST_LEAF] :], values[group[tree + 3, _FIRST_LEAF] :]
        for row in range(len(sums)):
            pair = a[leaves[tree, row]] + b[leaves[tree + 1, row]]
            sums[row] += pair + (c[leaves[tree + 2, row]] + d[leaves[tree + 3, row]])
