"""Ratios and bedside scores, from the latest values."""

import numpy as np

from sepsiscast.compiled import kernel
from sepsiscast.featurising import points
from sepsiscast.featurising.description import Feature
from sepsiscast.featurising.variables import AGES, LATEST
from sepsiscast.schema.variables import CHALLENGE

_HR, _O2SAT, _SBP, _DBP, _RESP, _FIO2, _BUN, _CREATININE = map(
    CHALLENGE.index, ("HR", "O2Sat", "SBP", "DBP", "Resp", "FiO2", "BUN", "Creatinine")
)
_SIRS = ("HR", "Temp", "Resp", "PaCO2", "WBC")
_NEWS = ("HR", "Temp", "Resp", "SBP", "O2Sat", "FiO2")
_ORGANS = ("MAP", "Creatinine", "Bilirubin_total", "Platelets")
_SOURCES = {
    "shock_index": ("HR", "SBP"),
    "pulse_pressure": ("SBP", "DBP"),
    "BUN_to_creatinine": ("BUN", "Creatinine"),
    "O2Sat_to_FiO2": ("O2Sat", "FiO2"),
    "Resp_to_O2Sat": ("Resp", "O2Sat"),
    "SIRS": _SIRS,
    "qSOFA": ("Resp", "SBP"),
    "NEWS": _NEWS,
    "SOFA": _ORGANS,
    "SOFA_rise": _ORGANS,
    "NEWS_mean": _NEWS,
    "SIRS_mean": _SIRS,
}
FEATURES = dict(enumerate(Feature(name, "bedside", variables, False) for name, variables in _SOURCES.items()))
_DAY = 24
_OXYGEN_HOURS = 24  # With no FiO2 charted for this long, it is room air.
_PAST_SOFA = len(FEATURES)
STATE = _PAST_SOFA + _DAY


@kernel
def step(state: np.ndarray, seen: int, bank: np.ndarray) -> None:
    latest = bank[LATEST:]
    fio2 = latest[_FIO2] if bank[AGES + _FIO2] < _OXYGEN_HOURS else points.ROOM_AIR
    sirs, news, sofa = points.sirs(latest), points.news(latest, fio2), points.partial_sofa(latest)
    state[_PAST_SOFA + seen % _DAY] = least = sofa
    for hour in range(min(seen, _DAY)):
        least = min(least, int(state[_PAST_SOFA + hour]))
    share = max(1 / (seen + 1), 0.15)
    state[0] = latest[_HR] / latest[_SBP]
    state[1] = latest[_SBP] - latest[_DBP]
    state[2] = latest[_BUN] / latest[_CREATININE]
    state[3] = latest[_O2SAT] / fio2
    state[4] = latest[_RESP] / latest[_O2SAT]
    state[5], state[6], state[7] = sirs, points.qsofa(latest), news
    state[8], state[9] = sofa, sofa - least
    state[10] += (news - state[10]) * share
    state[11] += (sirs - state[11]) * share
