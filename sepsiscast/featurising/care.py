"""What has lately happened to the patient, how closely they are watched, and where they are in their stay."""

import numpy as np

from sepsiscast.compiled import kernel
from sepsiscast.featurising.description import Feature
from sepsiscast.featurising.variables import LATEST, NOW
from sepsiscast.schema.variables import CHALLENGE, VITALS

# The schema opens with the vital signs, and these follow.
_LABS = tuple(variable.name for variable in CHALLENGE if variable.kind == "lab")
_FIRST_LAB, _END_OF_LABS = len(VITALS), len(VITALS + _LABS)
_HR, _O2SAT, _TEMP, _MAP, _RESP, _FIO2, _ADMITTED = map(
    CHALLENGE.index, ("HR", "O2Sat", "Temp", "MAP", "Resp", "FiO2", "HospAdmTime")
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
_IN_ORDER = [
    *(Feature(f"{name}_{kind}", "events", *about) for name, about in _EVENTS.items() for kind in ("recency", "rate")),
    *(
        Feature(f"{name}_measured_{span}", "workload", variables, True)
        for name, variables in (("vitals", VITALS), ("labs", _LABS))
        for span in ("now", "3h", "12h")
    ),
    Feature("oxygen_duration", "events", ("FiO2",), True),
    Feature("panel_phase", "events", _LABS, True),  # Routine draws are daily, so this hints at the time of day.
    Feature("first_hour", "clock", ("ICULOS",), False),
    Feature("hours_recorded_to_12", "clock", ("ICULOS",), False),
    Feature("ICULOS", "clock", ("ICULOS",), False),
    Feature("hours_in_hospital", "clock", ("ICULOS", "HospAdmTime"), False),
    Feature("hours_recorded", "clock", ("ICULOS",), False),
]
FEATURES = dict(enumerate(_IN_ORDER))
_WORKLOAD = 2 * len(_EVENTS)
_ON_OXYGEN, _SINCE_PANEL, _CLOCKS = range(_WORKLOAD + 6, _WORKLOAD + 9)
_LAST_FIO2, _SINCE_FIO2, STATE = range(len(FEATURES), len(FEATURES) + 3)


@kernel
def _note(state: np.ndarray, event: int, happened: bool) -> None:
    state[2 * event] = min(state[2 * event] + 1, _DAY) * (not happened)
    state[2 * event + 1] = state[2 * event + 1] * 0.9 + happened


@kernel
def step(state: np.ndarray, seen: int, hour: int, bank: np.ndarray) -> None:
    row = bank[NOW:]
    vitals = labs = 0
    for column in range(_FIRST_LAB):
        vitals += not np.isnan(row[column])
    for column in range(_FIRST_LAB, _END_OF_LABS):
        labs += not np.isnan(row[column])
    has_fio2 = not np.isnan(row[_FIO2])
    if not seen:
        for place in range(0, _WORKLOAD, 2):
            state[place] = _DAY
    _note(state, 0, row[_TEMP] >= 38)
    _note(state, 1, row[_HR] > 110)
    _note(state, 2, row[_MAP] < 65)
    _note(state, 3, row[_RESP] > 26)
    _note(state, 4, row[_O2SAT] < 92)
    _note(state, 5, (state[_LAST_FIO2] > 0) & (row[_FIO2] > state[_LAST_FIO2]))
    _note(state, 6, has_fio2 & (state[_ON_OXYGEN] == 0))
    _note(state, 7, labs > 1)
    _note(state, 8, labs >= _PANEL)
    _note(state, 9, vitals == 0)
    for first, count in ((_WORKLOAD, vitals), (_WORKLOAD + 3, labs)):
        for place, hours in enumerate((1, 3, 12)):
            state[first + place] += (count - state[first + place]) / min(seen + 1, hours)

    state[_SINCE_FIO2] += 1
    if has_fio2:
        state[_LAST_FIO2], state[_SINCE_FIO2] = row[_FIO2], 0
    is_on_oxygen = state[_LAST_FIO2] > 0 and state[_SINCE_FIO2] <= _OFF_OXYGEN
    state[_ON_OXYGEN] = min(state[_ON_OXYGEN] + 1, _DAY) if is_on_oxygen else 0
    state[_SINCE_PANEL] = 0 if labs >= _PANEL else (int(state[_SINCE_PANEL]) + 1) % _DAY
    clocks = state[_CLOCKS:]
    clocks[0], clocks[1] = min(hour - seen, _DAY), min(seen, 12)
    clocks[2], clocks[3], clocks[4] = hour, hour - bank[LATEST + _ADMITTED], seen
