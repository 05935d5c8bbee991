"""The paper's features: the last hours of imputed values and of how long each has been missing."""

import numpy as np

from sepsiscast.compiled import kernel
from sepsiscast.featurising.description import Feature
from sepsiscast.schema.variables import MEASUREMENTS, NAMES, WIDTH

_SLOT = 2 * WIDTH  # One hour: 40 values, then 40 counts of hours missing.


def describe(hours: int) -> list[Feature]:
    return [
        Feature(f"{name}_{kind}_{ago}h_ago", "window", (name,), kind == "missing")
        for ago in reversed(range(hours))
        for kind in ("value", "missing")
        for name in NAMES
    ]


def state_size(hours: int) -> int:
    return hours * _SLOT


@kernel
def step(state: np.ndarray, seen: int, row: np.ndarray, means: np.ndarray, features: np.ndarray) -> None:
    """The state is a ring of hours. It starts as zeros, which are the padding of a short stay."""
    size = len(state)
    now, before = seen * _SLOT % size, (seen - 1) * _SLOT % size
    for column in range(WIDTH):
        if np.isnan(row[column]):
            state[now + column] = state[before + column] if seen else means[column]
            missing = state[before + WIDTH + column]
            # A fixed fact such as age holds once given, whether or not later rows repeat it.
            holds = column >= MEASUREMENTS and seen > 0 and missing == 0
            state[now + WIDTH + column] = 0 if holds else missing + 1
        else:
            state[now + column] = row[column]
            state[now + WIDTH + column] = 0
    older, newer = state[now + _SLOT :], state[: now + _SLOT]
    for index in range(len(older)):
        features[index] = older[index]
    latest = features[len(older) :]
    for index in range(len(newer)):
        latest[index] = newer[index]
