"""The vital signs over the last few hours and the last day."""

import numpy as np

from sepsiscast.compiled import kernel
from sepsiscast.featurising.description import Feature
from sepsiscast.schema.variables import NAMES

_VITALS = 7  # EtCO2 is too seldom measured.
_SHORT, _LONG = 6, 20
_KINDS = [
    *(f"{kind}_{hours}h" for hours in (_SHORT, _LONG) for kind in ("mean", "lowest", "highest", "spread")),
    f"rise_{_SHORT}h",
    "drift",
]
FEATURES = [Feature(f"{name}_{kind}", "vitals", (name,), False) for name in NAMES[:_VITALS] for kind in _KINDS]
_EACH = len(_KINDS)
STATE = _VITALS * (_LONG + 1)


@kernel
def step(state: np.ndarray, seen: int, latest: np.ndarray, ages: np.ndarray, features: np.ndarray) -> None:
    """The state holds each vital's hours, newest first, then their number. They begin at its first measurement."""
    for column in range(_VITALS):
        past, out, now = state[column * (_LONG + 1) :], features[column * _EACH :], latest[column]
        for ago in range(_LONG - 1, 0, -1):
            past[ago] = past[ago - 1]
        past[0], past[_LONG] = now, min(past[_LONG] + (ages[column] <= seen), _LONG)
        count, hours = max(int(past[_LONG]), 1), 0
        total = squares = 0.0  # Of differences from now, which keeps the spread accurate.
        lowest = highest = now
        for place, span in ((0, _SHORT), (4, _LONG)):
            while hours < min(span, count):
                value = past[hours]
                total += value - now
                squares += (value - now) ** 2
                lowest, highest = min(lowest, value), max(highest, value)
                hours += 1
            out[place], out[place + 1], out[place + 2] = now + total / hours, lowest, highest
            out[place + 3] = np.sqrt(max(squares / hours - (total / hours) ** 2, 0))
        out[8], out[9] = now - past[min(_SHORT, count) - 1], out[0] - out[4]
