"""Units other than the challenge's: converting declared ones, and noticing undeclared ones."""

import re
from typing import NamedTuple

import numpy as np

from sepsiscast.errors import SepsiscastError
from sepsiscast.schema.variables import NAMES, VARIABLES

_PRESSURE = {"kPa": 7.50062}
_COUNT = {"10^9/L": 1.0, "/uL": 0.001}
_BILIRUBIN = {"umol/L": 1 / 17.104}
_SHARE = {"fraction": 100.0}

# Multiply a value in the named unit by the factor to get the challenge's unit.
FACTORS = {
    "O2Sat": _SHARE,
    "EtCO2": _PRESSURE,
    "FiO2": {"%": 0.01},
    "PaCO2": _PRESSURE,
    "SaO2": _SHARE,
    "BUN": {"mmol/L": 2.801},
    "Calcium": {"mmol/L": 4.008},
    "Creatinine": {"umol/L": 1 / 88.42},
    "Bilirubin_direct": _BILIRUBIN,
    "Glucose": {"mmol/L": 18.016},
    "Lactate": {"mg/dL": 1 / 9.008},
    "Magnesium": {"mmol/L": 2.431},
    "Phosphate": {"mmol/L": 3.097},
    "Bilirubin_total": _BILIRUBIN,
    "TroponinI": {"ng/L": 0.001},
    "Hct": _SHARE,
    "Hgb": {"g/L": 0.1, "mmol/L": 1.611},
    "WBC": _COUNT,
    "Fibrinogen": {"g/L": 100.0},
    "Platelets": _COUNT,
}


class Sign(NamedTuple):
    """A column is plainly in `unit` when most of its values, and at least `least`, lie from low to high."""

    name: str
    unit: str
    low: float
    high: float
    least: int


# Where a very ill patient can show the same numbers, it takes a cohort's worth of them.
SIGNS = (
    Sign("O2Sat", "fraction", 0.2, 1, 1),
    Sign("SaO2", "fraction", 0.2, 1, 1),
    Sign("EtCO2", "kPa", 1.5, 9.9, 2),
    Sign("PaCO2", "kPa", 1.5, 9.9, 1),
    Sign("Creatinine", "umol/L", 30, 3000, 1),
    Sign("Glucose", "mmol/L", 1, 9.99, 1),
    Sign("Glucose", "mmol/L", 1, 35, 2),
    Sign("Hct", "fraction", 0.05, 0.85, 1),
    Sign("Hgb", "g/L", 34, 260, 1),
    Sign("WBC", "/uL", 900, 900_000, 1),
    Sign("Fibrinogen", "g/L", 0.2, 14.9, 1),
    Sign("Platelets", "/uL", 4000, 4_000_000, 1),
    Sign("Calcium", "mmol/L", 1.6, 3.2, 50),
    Sign("Magnesium", "mmol/L", 0.3, 1.25, 50),
    Sign("Phosphate", "mmol/L", 0.2, 1.9, 50),
    Sign("Lactate", "mg/dL", 6, 300, 150),
    Sign("Bilirubin_total", "umol/L", 4.5, 1000, 100),
    Sign("Bilirubin_direct", "umol/L", 1.9, 1000, 100),
    Sign("TroponinI", "ng/L", 3, 1_000_000, 150),
)
_MOST = 0.8
_MOST_OF_ONE_STAY = 10  # Values that count, so that one long illness never passes for a cohort.
_LEAST_IN_ONE_STAY = 3  # One or two odd values in one stay of many are slips, and count as impossible.


def _plain(unit: str) -> str:
    return re.sub(r"\s", "", unit.casefold()).replace("\N{GREEK SMALL LETTER MU}", "u")


def factor(name: str, unit: str) -> float:
    """What turns a value of this variable in `unit` into the challenge's unit."""
    known = {VARIABLES[NAMES.index(name)].unit: 1.0} | FACTORS.get(name, {})
    if name == "Temp":
        known["F"] = 1.0  # Fahrenheit is always recognised, value by value.
    for candidate, multiplier in known.items():
        if _plain(candidate) == _plain(unit):
            return multiplier
    raise SepsiscastError(f"{name} cannot be given in {unit!r}. Its units are: {', '.join(known)}.")


def count_signs(values: np.ndarray, offsets: np.ndarray) -> np.ndarray:
    """Shape (stays, signs, 2): how many values show each sign, and how many were measured."""
    columns = values[:, [NAMES.index(sign.name) for sign in SIGNS]]
    inside = (columns >= [sign.low for sign in SIGNS]) & (columns <= [sign.high for sign in SIGNS])
    counts = [np.add.reduceat(hits, offsets[:-1], dtype=np.int32) for hits in (inside, ~np.isnan(columns))]
    scale = _MOST_OF_ONE_STAY / np.maximum(counts[1], _MOST_OF_ONE_STAY)
    return np.stack(counts, axis=-1) * scale[..., None]


def first_foreign(counts: np.ndarray, declared: dict[str, str], *, each_stay: bool) -> tuple[int, str] | None:
    """The first row of `counts` that shows an undeclared unit, and what to tell the user."""
    least = [max(sign.least, _LEAST_IN_ONE_STAY if each_stay else 1) for sign in SIGNS]
    undeclared = np.array([sign.name not in declared for sign in SIGNS])
    shown = (counts[..., 0] >= least) & (counts[..., 0] >= _MOST * counts[..., 1]) & undeclared
    if not shown.any():
        return None
    row, which = np.argwhere(shown)[0]
    name, unit = SIGNS[which][:2]
    expected = VARIABLES[NAMES.index(name)].unit
    return int(row), (
        f"{name} looks like {unit}, and {expected} is expected. Convert it with --unit {name}={unit}, "
        f"or vouch for the values as they are with --unit {name}={expected}."
    )
