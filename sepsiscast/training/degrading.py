"""Records made poorer at random, as another hospital's might be, so that trees learn not to lean on our habits."""

import numpy as np

from sepsiscast.records.cohort import Cohort
from sepsiscast.schema.variables import Schema

_ABSENT = 0.1  # The chance that a hospital lacks a variable.
_SPARSER = 0.5  # The chance that it charts less often, and then keeps at least this share of its values:
_LEAST_KEPT = 0.3
_FILLED_AT_START = 0.25  # As forward filling moves nothing, this is a record filled forwards and then with one value.
_FILLED_THROUGHOUT = 0.15


def degraded(cohort: Cohort, schema: Schema, fillers: np.ndarray, random: np.random.Generator) -> np.ndarray:
    """The cohort's values in `schema`, with some dropped and some gaps filled.

    `fillers`, shape (2, variables), is each variable's median and mean. A stay is filled with something near them.
    """
    values, stay, shape = cohort.values_for(schema), cohort.stay_of_row, (len(cohort), len(schema))
    is_measurement = np.array(schema.are_measured)
    is_clock = np.array([variable.kind == "clock" for variable in schema])

    kept = np.where(random.random((len(cohort), 1)) < _SPARSER, random.uniform(_LEAST_KEPT, 1, shape), 1)
    kept = np.where(is_measurement, kept, 1) * ((random.random(shape) >= _ABSENT) | is_clock)
    is_dropped = random.random(values.shape, np.float32) >= kept.astype(np.float32)[stay]
    values = np.where(is_dropped, np.nan, values)

    filling = random.random(len(cohort))[stay]
    is_filled = (filling < _FILLED_THROUGHOUT) | cohort.starts & (filling > 1 - _FILLED_AT_START)
    filler = np.where(
        is_measurement, fillers[0] + random.uniform(-0.5, 1.25, shape) * (fillers[1] - fillers[0]), np.nan
    )
    gappy = values[is_filled]
    values[is_filled] = np.where(np.isnan(gappy), filler[stay[is_filled]], gappy)
    return values
