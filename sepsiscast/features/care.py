"""How closely the patient is being watched, and what has lately happened to them."""

import numpy as np

from sepsiscast.compiled import kernel
from sepsiscast.features.description import Feature
from sepsiscast.records.variables import CLOCK, MEASUREMENTS, NAMES, VITALS

_LABS = NAMES[len(VITALS) : MEASUREMENTS]
_VITALS = len(VITALS)
_HR, _O2SAT, _TEMP, _SBP, _MAP, _DBP, _RESP = range(7)
_FIO2, _ADMITTED, _WBC = map(NAMES.index, ("FiO2", "HospAdmTime", "WBC"))
_EVENTS = {
    "fever": ("Temp",),
    "tachycardia": ("HR",),
    "hypotension": ("MAP",),
    "tachypnoea": ("Resp",),
    "desaturation": ("O2Sat",),
    "more_oxygen": ("FiO2",),
    "new_oxygen": ("FiO2",),
    "lab": _LABS,
    "panel": _LABS,
    "absence": VITALS,
}
_COUNTS = ("vitals", "labs", "split_HR", "split_BP", "split_Resp", "fine_Temp", "MAP_formula", "same_Resp")
FEATURES = [
    *(
        Feature(f"{name}_{kind}", "events", variables, name in ("lab", "panel", "absence"))
        for name, variables in _EVENTS.items()
        for kind in ("recency", "rate")
    ),
    *(
        Feature(f"{name}_{kind}", "workload" if name in ("vitals", "labs") else "charting", VITALS, True)
        for name in _COUNTS
        for kind in ("now", "3h", "12h")
    ),
    Feature("ICULOS", "clock", ("ICULOS",), False),
    Feature("hours_in_hospital", "clock", ("ICULOS", "HospAdmTime"), False),
    Feature("hours_recorded", "clock", ("ICULOS",), False),
    Feature("first_hour", "start", ("ICULOS",), False),
    Feature("early_hour", "start", ("ICULOS",), False),
    Feature("panel_phase", "phase", _LABS, True),
    Feature("hour_of_day", "phase", ("ICULOS",), True),
    Feature("oxygen_duration", "phase", ("FiO2",), True),
]
_E, _C = len(_EVENTS), len(_COUNTS)
STATE = 2 * _E + 2 * _C + 5


@kernel
def step(state: np.ndarray, seen: int, row: np.ndarray, latest: np.ndarray, features: np.ndarray) -> None:
    vitals = labs = 0
    for column in range(_VITALS):
        vitals += not np.isnan(row[column])
    for column in range(_VITALS, MEASUREMENTS):
        labs += not np.isnan(row[column])
    own = state[2 * _E + 2 * _C :]  # FiO2, hours since FiO2, hours on oxygen, Resp, last panel hour
    has_oxygen = not np.isnan(row[_FIO2])
    fresh = has_oxygen and (own[0] == 0 or own[1] > 12)
    events = (
        row[_TEMP] >= 38,
        row[_HR] > 110,
        row[_MAP] < 65,
        row[_RESP] > 26,
        row[_O2SAT] < 92,
        own[0] > 0 and row[_FIO2] > own[0],
        fresh,
        labs > 1,
        labs > 7,
        vitals == 0,
    )
    own[1] += 1
    own[2] = 1 if fresh else own[2] + 1 if own[2] and (own[1] <= 12 or has_oxygen) else 0
    if has_oxygen:
        own[0], own[1] = row[_FIO2], 0
    for index in range(_E):
        happened = events[index]
        state[2 * index] = 0 if happened else min(state[2 * index] + 1, 24) if seen else 24
        state[2 * index + 1] = state[2 * index + 1] * 0.9 + happened
        features[2 * index], features[2 * index + 1] = state[2 * index], state[2 * index + 1]
    counts = (
        vitals,
        labs,
        int(row[_HR] % 1 > 0),
        int(row[_SBP] % 1 > 0),
        int(row[_RESP] % 1 > 0),
        int(abs(row[_TEMP] * 10 - np.rint(row[_TEMP] * 10)) > 0.01),
        int(abs(row[_MAP] - (row[_SBP] + 2 * row[_DBP]) / 3) < 0.5),
        int(row[_RESP] == own[3]),
    )
    own[3] = latest[_RESP]
    for index in range(_C):
        means, out = state[2 * _E + 2 * index :], features[2 * _E + 3 * index :]
        means[0] += (counts[index] - means[0]) * max(1 / (seen + 1), 1 / 3)
        means[1] += (counts[index] - means[1]) * max(1 / (seen + 1), 1 / 12)
        out[0], out[1], out[2] = counts[index], means[0], means[1]
    out = features[2 * _E + 3 * _C :]
    hour = row[CLOCK]
    if labs > 7:
        own[4] = hour
    out[0], out[1], out[2], out[3], out[4] = (hour, hour - latest[_ADMITTED], seen, min(hour - seen, 24), min(seen, 12))
    out[5] = (hour - own[4]) % 24
    out[6] = hour % 24
    out[7] = min(own[2], 24)
