"""Each variable on its own: its latest value, and how it has moved and been measured."""

import numpy as np

from sepsiscast.compiled import kernel
from sepsiscast.featurising.description import Feature
from sepsiscast.schema.variables import CLOCK, MEASUREMENTS, NAMES

_FOLLOWED_NAMES = (
    "HR O2Sat Temp SBP MAP DBP Resp EtCO2 BaseExcess FiO2 pH PaCO2 SaO2 BUN Calcium Creatinine Glucose Lactate "
    "Phosphate Potassium Bilirubin_total Hct PTT WBC Platelets"
).split()
_FOLLOWED = np.array([NAMES.index(name) for name in _FOLLOWED_NAMES])
_RECENT = 24.0  # Older than this is just old, or recency would tell the length of the stay.
_RATE_DECAY, _MEAN_DECAY = 0.9, 0.97  # What an hour leaves of a measurement's weight.
_NEVER = 1e6

# A followed variable's features: the name's ending, the group, and whether it is about measuring.
_KINDS = (
    ("change", "changes", False),
    ("from_mean", "changes", False),
    ("slow_mean", "slow", False),
    ("rate", "measuring", True),
    ("count", "history", True),
    ("lowest", "history", False),
    ("highest", "history", False),
    ("age", "history", True),
)
FEATURES = [
    *(Feature(name, "latest", (name,), False) for name in NAMES[:MEASUREMENTS]),
    *(Feature(name, "patient", (name,), False) for name in NAMES[MEASUREMENTS:CLOCK]),
    *(Feature(f"{name}_recency", "measuring", (name,), True) for name in NAMES[:MEASUREMENTS]),
    *(
        Feature(f"{name}_{kind}", group, (name,), is_measuring)
        for name in _FOLLOWED_NAMES
        for kind, group, is_measuring in _KINDS
    ),
]
_EACH = len(_KINDS)
_CHANGE, _MEAN_WEIGHT, _MEAN, _RATE, _COUNT, _LOWEST, _HIGHEST, _SLOTS = range(8)
STATE = 2 * CLOCK + _SLOTS * len(_FOLLOWED)  # It opens with the latest values and their ages, which others read.


@kernel
def step(state: np.ndarray, seen: int, row: np.ndarray, means: np.ndarray, features: np.ndarray) -> None:
    latest, ages = state[:CLOCK], state[CLOCK:]
    if not seen:
        for column in range(CLOCK):
            latest[column], ages[column] = means[column], _NEVER
    for index, column in enumerate(_FOLLOWED):
        own, out = state[2 * CLOCK + _SLOTS * index :], features[CLOCK + MEASUREMENTS + _EACH * index :]
        is_measured = not np.isnan(row[column])
        value, age = (row[column], 0.0) if is_measured else (latest[column], ages[column] + 1)
        own[_RATE] = own[_RATE] * _RATE_DECAY + is_measured
        own[_MEAN_WEIGHT] = own[_MEAN_WEIGHT] * _MEAN_DECAY + is_measured
        if not own[_COUNT]:
            own[_LOWEST] = own[_HIGHEST] = own[_MEAN] = value
        elif is_measured:
            own[_CHANGE] = value - latest[column]
            own[_MEAN] += (value - own[_MEAN]) / own[_MEAN_WEIGHT]
            own[_LOWEST], own[_HIGHEST] = min(own[_LOWEST], value), max(own[_HIGHEST], value)
        own[_COUNT] += is_measured
        out[0], out[1], out[2], out[3] = own[_CHANGE], value - own[_MEAN], own[_MEAN], own[_RATE]
        out[4], out[5], out[6], out[7] = own[_COUNT], own[_LOWEST], own[_HIGHEST], age if own[_COUNT] else -1.0
    for column in range(CLOCK):
        if np.isnan(row[column]):
            ages[column] += 1
        else:
            latest[column], ages[column] = row[column], 0
        features[column] = latest[column]
    for column in range(MEASUREMENTS):
        features[CLOCK + column] = min(ages[column], _RECENT) + (ages[column] >= _NEVER)
