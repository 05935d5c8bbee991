"""Bedside scores, as far as the 40 variables allow: none has its points for consciousness.

Each takes every variable's latest value. One that is NaN, as never measured, scores nothing.
"""

import numpy as np

from sepsiscast.compiled import kernel
from sepsiscast.schema.variables import CHALLENGE

_HR, _O2SAT, _TEMP, _SBP, _MAP, _RESP = map(CHALLENGE.index, ("HR", "O2Sat", "Temp", "SBP", "MAP", "Resp"))
_PACO2, _CREATININE, _BILIRUBIN, _WBC, _PLATELETS = map(
    CHALLENGE.index, ("PaCO2", "Creatinine", "Bilirubin_total", "WBC", "Platelets")
)
ROOM_AIR = 0.21


@kernel
def _above(value: float, edges: tuple[float, ...]) -> int:
    count = 0
    for edge in edges:
        count += value > edge
    return count


@kernel
def news(latest: np.ndarray, fio2: float) -> int:
    """The National Early Warning Score of 2012."""
    resp, o2sat, temp, sbp, hr = latest[_RESP], latest[_O2SAT], latest[_TEMP], latest[_SBP], latest[_HR]
    return (
        (2 * (resp <= 8) + (resp <= 11) + 2 * (resp > 20) + (resp > 24))
        + (int(o2sat <= 91) + (o2sat <= 93) + (o2sat <= 95))
        + (2 * (temp <= 35) + (temp <= 36) + (temp > 38) + (temp > 39))
        + (int(sbp <= 90) + (sbp <= 100) + (sbp <= 110) + 3 * (sbp > 219))
        + (2 * (hr <= 40) + (hr <= 50) + (hr > 90) + (hr > 110) + (hr > 130))
        + 2 * (fio2 > ROOM_AIR + 0.005)
    )


@kernel
def sirs(latest: np.ndarray) -> int:
    return (
        int(latest[_HR] > 90)
        + ((latest[_TEMP] < 36) | (latest[_TEMP] > 38))
        + ((latest[_RESP] > 20) | (latest[_PACO2] < 32))
        + ((latest[_WBC] < 4) | (latest[_WBC] > 12))
    )


@kernel
def qsofa(latest: np.ndarray) -> int:
    return int(latest[_RESP] >= 22) + (latest[_SBP] <= 100)


@kernel
def partial_sofa(latest: np.ndarray) -> int:
    """The SOFA points that need no PaO2, drugs or coma scale.

    Released models pin these edges, which lie half a decimal below those of the labels' SOFA.
    """
    return (
        (latest[_MAP] < 70)
        + _above(latest[_CREATININE], (1.15, 1.95, 3.45, 4.95))
        + _above(latest[_BILIRUBIN], (1.15, 1.95, 5.95, 11.95))
        + _above(-latest[_PLATELETS], (-150.0, -100.0, -50.0, -20.0))
    )
