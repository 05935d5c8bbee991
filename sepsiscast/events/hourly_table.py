"""The table that `prepare` writes: a row for each hour of each stay."""

import numpy as np
import polars as pl

from sepsiscast.errors import SepsiscastError
from sepsiscast.events.stamps import hour_ends
from sepsiscast.records.cohort import Cohort
from sepsiscast.schema.variables import NAMES, ONSET

_OPENING = ["patient", "subject", "ICULOS", "time"]


def hourly_table(cohort: Cohort, *, with_sites: bool) -> pl.DataFrame:
    def each_hour(of_stay: np.ndarray) -> pl.Series:
        return pl.Series(of_stay.tolist()).gather(cohort.stay_of_row)

    subjects = cohort.ids if cohort.subjects is None else np.where(cohort.subjects == "", cohort.ids, cohort.subjects)
    opening = (each_hour(cohort.ids), each_hour(subjects), cohort.hours, hour_ends(cohort))
    columns = {name: column for name, column in zip(_OPENING, opening, strict=True) if column is not None}
    if with_sites:
        columns["site"] = each_hour(cohort.sites)
    for name, values in zip(cohort.schema.names, cohort.values.T, strict=True):
        if name in columns and name != "ICULOS":
            raise SepsiscastError(
                f"The hourly table has a column {name!r} of its own. Give your variable another name."
            )
        columns.setdefault(name, pl.Series(values, nan_to_null=True))
    onsets = pl.Series(cohort.onsets, nan_to_null=True)
    columns[ONSET] = (onsets if (cohort.onsets % 1 > 0).any() else onsets.cast(pl.Int32)).gather(cohort.stay_of_row)
    return pl.DataFrame(columns)


def is_hourly_header(names: list[str]) -> bool:
    return names[:3] == _OPENING[:3] and names[-1] == ONSET and set(NAMES) <= set(names)
