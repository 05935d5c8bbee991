"""The vital signs over the last few hours and the last day."""

import numpy as np

from sepsiscast.compiled import kernel
from sepsiscast.features.description import Feature
from sepsiscast.records.variables import NAMES

_VITALS = 7  # EtCO2 is too seldom measured.
_SHORT, _LONG = 6, 20
_KINDS = [
    *(f"{kind}_{hours}h" for hours in (_SHORT, _LONG) for kind in ("mean", "lowest", "highest", "spread")),
    f"since_{_SHORT}h",
    "drift",
]
FEATURES = [Feature(f"{name}_{kind}", "vitals", (name,), False) for name in NAMES[:_VITALS] for kind in _KINDS]
_EACH = len(_KINDS)
STATE = _VITALS * _LONG


@kernel
def step(state: np.ndarray, seen: int, latest: np.ndarray, ages: np.ndarray, features: np.ndarray) -> None:
    """The state holds each vital's hours, newest first. They begin at its first measurement."""
    for column in range(_VITALS):
        past, out, now = state[column * _LONG :], features[column * _EACH :], latest[column]
        if ages[column] > seen:
            past[0], count = now, 1
        else:
            for ago in range(_LONG - 1, 0, -1):
                past[ago] = past[ago - 1]
            past[0], count = now, _LONG
        total = squares = 0.0
        lowest = highest = earlier = now
        hours = 0
        for place, span in ((0, _SHORT), (4, _LONG)):
            while hours < min(span, count) and (past[hours] or not hours):
                value = past[hours]
                total += value - now
                squares += (value - now) ** 2
                lowest, highest = min(lowest, value), max(highest, value)
                earlier = value if place == 0 else earlier
                hours += 1
            out[place] = now + total / hours
            out[place + 1], out[place + 2] = lowest, highest
            out[place + 3] = np.sqrt(max(squares / hours - (total / hours) ** 2, 0))
        out[8] = now - earlier
        out[9] = out[0] - out[4]
        if ages[column] > seen:
            past[0] = 0  # No vital sign is 0, so that marks an hour before the first measurement.
