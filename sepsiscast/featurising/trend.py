"""The trend features: four families, each with its own stretch of the state and of the vector."""

import numpy as np

from sepsiscast.compiled import kernel
from sepsiscast.featurising import bedside, care, variables, vitals
from sepsiscast.schema.variables import CLOCK

_FAMILIES = (variables, vitals, bedside, care)
FEATURES = [feature for family in _FAMILIES for feature in family.FEATURES]
*_STATE_AT, STATE = np.cumsum([family.STATE for family in _FAMILIES]).tolist()
_VITALS_STATE, _BEDSIDE_STATE, _CARE_STATE = _STATE_AT
_VITALS, _BEDSIDE, _CARE, _ = np.cumsum([len(family.FEATURES) for family in _FAMILIES]).tolist()


@kernel
def step(state: np.ndarray, seen: int, row: np.ndarray, means: np.ndarray, features: np.ndarray) -> None:
    variables.step(state, seen, row, means, features)
    latest, ages = state[:CLOCK], state[CLOCK:]
    vitals.step(state[_VITALS_STATE:], seen, latest, ages, features[_VITALS:])
    bedside.step(state[_BEDSIDE_STATE:], seen, latest, ages, features[_BEDSIDE:])
    care.step(state[_CARE_STATE:], seen, row, latest, features[_CARE:])
