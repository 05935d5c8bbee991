"""Runs and ranges within flat arrays."""

import numpy as np


def ranges(firsts: np.ndarray, counts: np.ndarray) -> np.ndarray:
    """So many whole numbers from each first, one range after another."""
    return np.arange(counts.sum()) + np.repeat(firsts - np.cumsum(counts) + counts, counts)


def starts_of_runs(*keys: np.ndarray) -> np.ndarray:
    """Whether each place differs, in any of the keys, from the place before it."""
    starts = np.ones(len(keys[0]), dtype=bool)
    starts[1:] = np.logical_or.reduce([key[1:] != key[:-1] for key in keys])
    return starts
