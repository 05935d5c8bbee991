"""Instants, which are microseconds (US) since 1970, as the timestamps that outputs carry."""

from typing import TYPE_CHECKING

import numpy as np

from sepsiscast.records.cohort import ZONE, Cohort
from sepsiscast.records.timeline import DAY, HOUR

if TYPE_CHECKING:
    import polars as pl

SECOND_US = 1_000_000
HOUR_US, DAY_US = HOUR * SECOND_US, DAY * SECOND_US
NEVER = np.iinfo(np.int64).min  # No time, or none that can be read. As a datetime64 it is NaT.


def as_datetimes(micros: np.ndarray, zone: str = "") -> "pl.Series":
    import polars as pl

    times = pl.Series("time", micros.astype("datetime64[us]"))
    return times.dt.replace_time_zone("UTC").dt.convert_time_zone(zone) if zone else times


def datetimes_after(admitted: np.ndarray, seconds: np.ndarray, zone: str) -> "pl.Series":
    return as_datetimes(admitted + seconds.astype(np.int64) * SECOND_US, zone)


def hour_ends(cohort: Cohort) -> "pl.Series | None":
    """Shape (hours,): when each hour ends, if the cohort came from events."""
    if ZONE not in cohort.details or cohort.admissions is None:
        return None
    ends = cohort.admissions[cohort.stay_of_row] + cohort.hours * np.timedelta64(1, "h")
    return as_datetimes(ends, next(filter(None, cohort.details[ZONE]), ""))
