"""What has lately happened to the patient, how closely they are watched, and where they are in their stay."""

import numpy as np

from sepsiscast.compiled import kernel
from sepsiscast.featurising.description import Feature
from sepsiscast.schema.variables import CLOCK, MEASUREMENTS, NAMES, VITALS

_VITALS = len(VITALS)
_LABS = NAMES[_VITALS:MEASUREMENTS]
_HR, _O2SAT, _TEMP, _MAP, _RESP, _FIO2, _ADMITTED = map(
    NAMES.index, ("HR", "O2Sat", "Temp", "MAP", "Resp", "FiO2", "HospAdmTime")
)
_DAY = 24
_PANEL = 8  # Laboratory values that come together in a routine blood draw.
_OFF_OXYGEN = 12  # Hours with no FiO2 charted.
_EVENTS = {
    "fever": (("Temp",), False),
    "tachycardia": (("HR",), False),
    "hypotension": (("MAP",), False),
    "tachypnoea": (("Resp",), False),
    "desaturation": (("O2Sat",), False),
    "more_oxygen": (("FiO2",), False),
    "new_oxygen": (("FiO2",), True),
    "labs": (_LABS, True),
    "panel": (_LABS, True),
    "no_vitals": (VITALS, True),
}
FEATURES = [
    *(Feature(f"{name}_{kind}", "events", *about) for name, about in _EVENTS.items() for kind in ("recency", "rate")),
    *(
        Feature(f"{name}_measured_{span}", "measuring", variables, True)
        for name, variables in (("vitals", VITALS), ("labs", _LABS))
        for span in ("now", "3h", "12h")
    ),
    Feature("oxygen_duration", "events", ("FiO2",), True),
    Feature("panel_phase", "events", _LABS, True),  # Routine draws are daily, so this hints at the time of day.
    Feature("first_hour", "start", ("ICULOS",), False),
    Feature("hours_recorded_to_12", "start", ("ICULOS",), False),
    Feature("ICULOS", "clock", ("ICULOS",), False),
    Feature("hours_in_hospital", "clock", ("ICULOS", "HospAdmTime"), False),
    Feature("hours_recorded", "clock", ("ICULOS",), False),
]
_WORKLOAD = 2 * len(_EVENTS)  # Up to the end of the workload, the state is the features themselves.
_ON_OXYGEN, _SINCE_PANEL, _LAST_FIO2, _SINCE_FIO2, STATE = range(_WORKLOAD + 6, _WORKLOAD + 11)


@kernel
def step(state: np.ndarray, seen: int, row: np.ndarray, latest: np.ndarray, features: np.ndarray) -> None:
    vitals = labs = 0
    for column in range(_VITALS):
        vitals += not np.isnan(row[column])
    for column in range(_VITALS, MEASUREMENTS):
        labs += not np.isnan(row[column])
    has_fio2 = not np.isnan(row[_FIO2])
    events = (
        row[_TEMP] >= 38,
        row[_HR] > 110,
        row[_MAP] < 65,
        row[_RESP] > 26,
        row[_O2SAT] < 92,
        0 < state[_LAST_FIO2] < row[_FIO2],
        has_fio2 and not state[_ON_OXYGEN],
        labs > 1,
        labs >= _PANEL,
        vitals == 0,
    )
    for index, happened in enumerate(events):
        state[2 * index] = 0 if happened else min(state[2 * index] + 1, _DAY) if seen else _DAY
        state[2 * index + 1] = state[2 * index + 1] * 0.9 + happened
    for first, count in ((_WORKLOAD, vitals), (_WORKLOAD + 3, labs)):
        for place, hours in enumerate((1, 3, 12)):
            state[first + place] += (count - state[first + place]) / min(seen + 1, hours)

    state[_SINCE_FIO2] += 1
    if has_fio2:
        state[_LAST_FIO2], state[_SINCE_FIO2] = row[_FIO2], 0
    is_on_oxygen = state[_LAST_FIO2] > 0 and state[_SINCE_FIO2] <= _OFF_OXYGEN
    state[_ON_OXYGEN] = min(state[_ON_OXYGEN] + 1, _DAY) if is_on_oxygen else 0
    state[_SINCE_PANEL] = 0 if labs >= _PANEL else (state[_SINCE_PANEL] + 1) % _DAY
    for index in range(_LAST_FIO2):
        features[index] = state[index]

    hour, out = row[CLOCK], features[_LAST_FIO2:]
    out[0], out[1] = min(hour - seen, _DAY), min(seen, 12)
    out[2], out[3], out[4] = hour, hour - latest[_ADMITTED], seen
