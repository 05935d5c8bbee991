"""The paper's features: the last hours of imputed values, and of how long each has been missing.

The state is those hours, oldest first. It starts as zeros, which are the padding of a short stay.
"""

import numpy as np

from sepsiscast.compiled import kernel
from sepsiscast.featurising.description import Feature, stem
from sepsiscast.schema.variables import CHALLENGE, Schema

_FIRST_FIXED, _END_OF_FIXED = CHALLENGE.index("Age"), len(CHALLENGE)


def describe(schema: Schema, hours: int) -> dict[int, Feature]:
    features = (
        Feature(f"{stem(name)}_{kind}_{ago}h_ago", "window", (name,), kind == "missing")
        for ago in reversed(range(hours))
        for kind in ("value", "missing")
        for name in schema.names
    )
    return dict(enumerate(features))


@kernel
def step(state: np.ndarray, seen: int, row: np.ndarray, stand_ins: np.ndarray) -> None:
    width = len(row)
    later = state[2 * width :]
    for place in range(len(later)):
        state[place] = later[place]
    values, missing = state[len(later) :], state[len(later) + width :]
    for column in range(width):
        if not np.isnan(row[column]):
            values[column], missing[column] = row[column], 0
        elif not seen:
            values[column], missing[column] = stand_ins[column], 1
        # A fixed fact such as age holds once given, whether or not later rows repeat it.
        elif missing[column] or not _FIRST_FIXED <= column < _END_OF_FIXED:
            missing[column] += 1
