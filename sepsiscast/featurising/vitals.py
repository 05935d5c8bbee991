"""The vital signs over the last few hours and the last day. Their hours begin at each one's first measurement."""

from collections.abc import Callable

import numpy as np

from sepsiscast.compiled import kernel
from sepsiscast.featurising.description import Feature
from sepsiscast.featurising.variables import AGES, LATEST
from sepsiscast.schema.variables import VITALS

_LANES = len(VITALS)  # The schema opens with them.
_SHORT, _LONG = 6, 20
_KINDS = [
    *(f"{kind}_{hours}h" for hours in (_SHORT, _LONG) for kind in ("mean", "lowest", "highest", "spread")),
    f"rise_{_SHORT}h",
    "drift",
]
FEATURES = {
    row * _LANES + lane: Feature(f"{name}_{kind}", "vitals", (name,), False)
    for lane, name in enumerate(VITALS)
    for row, kind in enumerate(_KINDS)
}
# The state is rows with a lane for each vital sign: the features, how many hours are held, and those, newest first.
_OVER_SHORT, _OVER_LONG, _RISE, _DRIFT, _HELD, _PAST = (row * _LANES for row in (0, 4, 8, 9, 10, 11))
STATE = _PAST + _LONG * _LANES


def _summary_over(span: int, place: int) -> Callable[[np.ndarray], None]:
    """The span is fixed when this is compiled, and hours not yet held stand aside, so all lanes run side by side."""

    @kernel
    def summarise(state: np.ndarray) -> None:
        for lane in range(_LANES):
            now, held = state[_PAST + lane], state[_HELD + lane]
            total = squares = 0.0  # Of differences from now, which keeps the spread accurate.
            lowest = highest = now
            for ago in range(1, span):
                past = state[_PAST + ago * _LANES + lane]
                value = past if ago < held else now
                total += value - now
                squares += (value - now) * (value - now)
                lowest, highest = value if value < lowest else lowest, value if value > highest else highest
            hours = min(max(held, 1.0), span)
            mean = total / hours
            state[place + lane] = now + mean
            state[place + _LANES + lane], state[place + 2 * _LANES + lane] = lowest, highest
            state[place + 3 * _LANES + lane] = np.sqrt(max(squares / hours - mean * mean, 0.0))

    return summarise


_summarise_short, _summarise_long = _summary_over(_SHORT, _OVER_SHORT), _summary_over(_LONG, _OVER_LONG)


@kernel
def step(state: np.ndarray, seen: int, bank: np.ndarray) -> None:
    for back in range((_LONG - 1) * _LANES):
        state[STATE - 1 - back] = state[STATE - 1 - _LANES - back]
    for lane in range(_LANES):
        state[_PAST + lane] = bank[LATEST + lane]
        state[_HELD + lane] = min(state[_HELD + lane] + (bank[AGES + lane] <= seen), _LONG)
    _summarise_short(state)
    _summarise_long(state)
    for lane in range(_LANES):
        state[_DRIFT + lane] = np.float32(state[_OVER_SHORT + lane]) - np.float32(state[_OVER_LONG + lane])
    for lane in range(_LANES):
        oldest = max(min(int(state[_HELD + lane]), _SHORT) - 1, 0)
        state[_RISE + lane] = state[_PAST + lane] - state[_PAST + oldest * _LANES + lane]
