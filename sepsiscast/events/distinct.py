"""The distinct rows of a frame, so that what repeats is read once."""

import numpy as np
import polars as pl

from sepsiscast.compiled import compiled

_FEW_ROWS = 16


def factorised(frame: pl.DataFrame) -> tuple[pl.DataFrame, np.ndarray]:
    """A frame's distinct rows, and each row's position among them."""
    if len(frame) <= _FEW_ROWS:  # Looking for repeats would cost a live event more than it saved.
        return frame, np.arange(len(frame))
    firsts, positions = _distinct(frame.hash_rows().to_numpy(writable=True).view(np.int64))
    return frame[firsts], positions


@compiled
def _distinct(hashes: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Where each distinct hash first comes, and each one's position among those."""
    size = 2
    while size < 2 * len(hashes):
        size *= 2
    slots, firsts, positions = np.full(size, -1, np.int32), np.empty_like(hashes), np.empty_like(hashes)
    count = 0
    for row, key in enumerate(hashes):
        slot = (key >> 20) & (size - 1)
        while slots[slot] >= 0 and hashes[firsts[slots[slot]]] != key:
            slot = (slot + 1) & (size - 1)
        if slots[slot] < 0:
            slots[slot], firsts[count] = count, row
            count += 1
        positions[row] = slots[slot]
    return firsts[:count], positions
