"""Each variable on its own: its latest value, and how it has moved and been measured."""

import numpy as np

from sepsiscast.compiled import kernel
from sepsiscast.features.description import Feature
from sepsiscast.records.variables import CLOCK, MEASUREMENTS, NAMES

_FOLLOWED_NAMES = (
    "HR O2Sat Temp SBP MAP DBP Resp EtCO2 BaseExcess FiO2 pH PaCO2 SaO2 BUN Calcium Creatinine Glucose Lactate "
    "Phosphate Potassium Bilirubin_total Hct PTT WBC Platelets"
).split()
_FOLLOWED = np.array([NAMES.index(name) for name in _FOLLOWED_NAMES])
_RECENT = 24.0  # Older than this is just old, or recency would tell the length of the stay.
_DECAY = 0.9
_NEVER = 1e6

_KINDS = (
    ("change", "changes", False),
    ("rate", "measuring", True),
    ("gap", "gaps", True),
    ("from_baseline", "baseline", False),
    ("count", "history", True),
    ("lowest", "history", False),
    ("highest", "history", False),
    ("age", "ages", True),
)
FEATURES = [
    *(Feature(name, "latest", (name,), False) for name in NAMES[:MEASUREMENTS]),
    *(Feature(name, "patient", (name,), False) for name in NAMES[MEASUREMENTS:CLOCK]),
    *(Feature(f"{name}_recency", "recency", (name,), True) for name in NAMES[:MEASUREMENTS]),
    *(
        Feature(f"{name}_{kind}", group, (name,), is_measuring)
        for name in _FOLLOWED_NAMES
        for kind, group, is_measuring in _KINDS
    ),
]
_CHANGE, _RATE, _GAP, _BASELINE, _COUNT, _LOWEST, _HIGHEST, _SLOTS = range(8)
STATE = 2 * CLOCK + _SLOTS * len(_FOLLOWED)  # It opens with the latest values, which other features read.


@kernel
def step(state: np.ndarray, seen: int, row: np.ndarray, means: np.ndarray, features: np.ndarray) -> None:
    latest, ages = state[:CLOCK], state[CLOCK:]
    if not seen:
        for column in range(CLOCK):
            latest[column], ages[column] = means[column], _NEVER
    for index, column in enumerate(_FOLLOWED):
        own = state[2 * CLOCK + _SLOTS * index :]
        out = features[CLOCK + MEASUREMENTS + len(_KINDS) * index :]
        value, age = row[column], ages[column] + 1
        own[_RATE] *= _DECAY
        if np.isnan(value):
            value = latest[column]
        else:
            if own[_COUNT]:
                own[_CHANGE], own[_GAP] = value - latest[column], min(age, _RECENT)
                own[_LOWEST], own[_HIGHEST] = min(own[_LOWEST], value), max(own[_HIGHEST], value)
                own[_BASELINE] += (latest[column] - own[_BASELINE]) * max(1 / own[_COUNT], min(age / _RECENT, 0.5))
            else:
                own[_LOWEST] = own[_HIGHEST] = own[_BASELINE] = value
            own[_RATE] += 1
            own[_COUNT] += 1
            age = 0
        out[0], out[1], out[2] = own[_CHANGE], own[_RATE], own[_GAP]
        out[3] = value - own[_BASELINE] if own[_COUNT] else 0.0
        out[4] = own[_COUNT]
        out[5] = own[_LOWEST] if own[_COUNT] else value
        out[6] = own[_HIGHEST] if own[_COUNT] else value
        out[7] = age if own[_COUNT] else -1.0
    for column in range(CLOCK):
        if np.isnan(row[column]):
            ages[column] += 1
        else:
            latest[column], ages[column] = row[column], 0
        features[column] = latest[column]
    for column in range(MEASUREMENTS):
        features[CLOCK + column] = min(ages[column], _RECENT) + (ages[column] >= _NEVER)
