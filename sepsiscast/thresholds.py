"""Scanning every threshold of a score at once, and choosing one by its utility."""

import numpy as np


def sweep(scores: np.ndarray, *amounts: np.ndarray) -> tuple[np.ndarray, ...]:
    """Each distinct score from high to low, then each amount summed over the hours at or above it."""
    order = np.argsort(scores)[::-1]
    ranked = scores[order]
    last_of_tie = np.append(ranked[1:] != ranked[:-1], True)
    return ranked[last_of_tie], *(np.cumsum(amount[order])[last_of_tie] for amount in amounts)


def best_threshold(scores: np.ndarray, gamma: np.ndarray) -> float:
    """The threshold for which `scores > threshold` has the greatest utility, by one scan."""
    levels, gains = sweep(scores, gamma)
    best = int(np.argmax(gains))
    if gains[best] <= 0:
        return float(levels[0])
    return just_below(levels, best)


def steady_threshold(scores: np.ndarray, gamma: np.ndarray, within: float = 0.01) -> float:
    """The middle of the thresholds whose utility is nearly the greatest. The peak's own place is noisy."""
    levels, gains = sweep(scores, gamma)
    if gains.max() <= 0:
        return float(levels[0])
    near = np.flatnonzero(gains >= (1 - within) * gains.max())
    return just_below(levels, near[len(near) // 2])


def just_below(levels: np.ndarray, index: int) -> float:
    """A threshold that `levels[index]` passes and the next level does not."""
    halfway = levels[index : index + 2].mean()
    return float(min(halfway, np.nextafter(levels[index], -np.inf)))
