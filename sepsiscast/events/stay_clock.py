"""A stay's own clock, in seconds since admission: when it ends, and the hour in which an event counts."""

from typing import Any

import numpy as np

from sepsiscast.compiled import kernel
from sepsiscast.events.stamps import NEVER, SECOND_US
from sepsiscast.records.timeline import HOUR, LOOK_BACK, hour_containing
from sepsiscast.schema.variables import LAST_HOUR


@kernel
def seconds_since(micros: Any, admitted: Any) -> Any:
    """Rounded up, so that nothing moves into an earlier hour."""
    return -((admitted - micros) // SECOND_US)


def hour_at(micros: Any, admitted: Any) -> Any:
    """The ICULOS of an instant. It takes numbers, arrays or Polars expressions."""
    return hour_containing(seconds_since(micros, admitted))


def seconds_until_leaving(admitted: np.ndarray, discharged: np.ndarray, readmitted: np.ndarray) -> np.ndarray:
    """A stay with no discharge ends, at the latest, when its person's next begins. None passes the clock's end."""
    ends, longest = np.where(discharged == NEVER, readmitted, discharged), LAST_HOUR * HOUR
    return np.where(ends > admitted, np.minimum(seconds_since(ends, admitted), longest), longest)


@kernel
def earliest_end(reach: Any) -> Any:
    """No event that ended before this can belong to a stay. `reach` is that of its concept, beyond the stay's hours."""
    return -LOOK_BACK - reach


def counts_in_stay(at: np.ndarray, known: np.ndarray, leaves: np.ndarray) -> np.ndarray:
    return (at >= -LOOK_BACK) & (known <= leaves)


def counting_hour(known: np.ndarray) -> np.ndarray:
    """What was known by admission counts in hour 1."""
    return np.maximum(hour_containing(known), 1)
