"""Ratios and bedside scores from the latest values, as far as the 40 variables allow."""

import numpy as np

from sepsiscast.compiled import kernel
from sepsiscast.featurising.description import Feature
from sepsiscast.schema.variables import NAMES

_HR, _O2SAT, _TEMP, _SBP, _MAP, _DBP, _RESP = range(7)
_FIO2, _PACO2, _BUN, _CREATININE, _BILIRUBIN, _WBC, _PLATELETS = map(
    NAMES.index, ("FiO2", "PaCO2", "BUN", "Creatinine", "Bilirubin_total", "WBC", "Platelets")
)
_ORGANS = ("MAP", "Creatinine", "Bilirubin_total", "Platelets")
_SOURCES = {
    "shock_index": ("HR", "SBP"),
    "pulse_pressure": ("SBP", "DBP"),
    "BUN_to_creatinine": ("BUN", "Creatinine"),
    "O2Sat_to_FiO2": ("O2Sat", "FiO2"),
    "Resp_to_O2Sat": ("Resp", "O2Sat"),
    "SIRS": ("HR", "Temp", "Resp", "PaCO2", "WBC"),
    "qSOFA": ("Resp", "SBP"),
    "NEWS": ("HR", "Temp", "Resp", "SBP", "O2Sat", "FiO2"),
    "SOFA": _ORGANS,
    "SOFA_rise": _ORGANS,
    "NEWS_mean": ("HR", "Temp", "Resp", "SBP", "O2Sat", "FiO2"),
    "SIRS_mean": ("HR", "Temp", "Resp", "PaCO2", "WBC"),
}
FEATURES = [Feature(name, "bedside", variables, False) for name, variables in _SOURCES.items()]
_DAY = 24
STATE = _DAY + 2


@kernel
def _passed(value: float, edges: tuple[float, ...]) -> int:
    count = 0
    for edge in edges:
        count += value > edge
    return count


@kernel
def _news(latest: np.ndarray, on_oxygen: bool) -> int:
    """The National Early Warning Score, without consciousness."""
    return (
        (3, 1, 0, 2, 3)[_passed(latest[_RESP], (8.0, 11.0, 20.0, 24.0))]
        + (3, 2, 1, 0, 0)[_passed(latest[_O2SAT], (91.0, 93.0, 95.0, np.inf))]
        + (3, 1, 0, 1, 2)[_passed(latest[_TEMP], (35.0, 36.0, 38.0, 39.0))]
        + (3, 2, 1, 0, 3)[_passed(latest[_SBP], (90.0, 100.0, 110.0, 219.0))]
        + (3, 1, 0, 1, 2)[_passed(latest[_HR], (40.0, 50.0, 90.0, 110.0))]
        + (latest[_HR] > 130)
        + 2 * on_oxygen
    )


@kernel
def _sofa(latest: np.ndarray) -> int:
    """The SOFA points that need no PaO2, drugs or coma scale."""
    return (
        (latest[_MAP] < 70)
        + _passed(latest[_CREATININE], (1.15, 1.95, 3.45, 4.95))
        + _passed(latest[_BILIRUBIN], (1.15, 1.95, 5.95, 11.95))
        + _passed(-latest[_PLATELETS], (-150.0, -100.0, -50.0, -20.0))
    )


@kernel
def step(state: np.ndarray, seen: int, latest: np.ndarray, ages: np.ndarray, features: np.ndarray) -> None:
    fio2 = latest[_FIO2] if ages[_FIO2] < _DAY else 0.21  # With none charted for a day, it is room air.
    sirs = (
        int(latest[_HR] > 90)
        + (not 36 <= latest[_TEMP] <= 38)
        + (latest[_RESP] > 20 or latest[_PACO2] < 32)
        + (not 4 <= latest[_WBC] <= 12)
    )
    news, sofa = _news(latest, fio2 > 0.215), _sofa(latest)
    state[seen % _DAY] = least = float(sofa)
    for hour in range(min(seen, _DAY)):
        least = min(least, state[hour])
    share = max(1 / (seen + 1), 0.15)
    state[_DAY] += (news - state[_DAY]) * share
    state[_DAY + 1] += (sirs - state[_DAY + 1]) * share
    features[0] = latest[_HR] / latest[_SBP]
    features[1] = latest[_SBP] - latest[_DBP]
    features[2] = latest[_BUN] / latest[_CREATININE]
    features[3] = latest[_O2SAT] / fio2
    features[4] = latest[_RESP] / latest[_O2SAT]
    features[5] = sirs
    features[6] = int(latest[_RESP] >= 22) + (latest[_SBP] <= 100)
    features[7] = news
    features[8] = sofa
    features[9] = sofa - least
    features[10] = state[_DAY]
    features[11] = state[_DAY + 1]
