"""Scoring events into the table of predictions that `meds-evaluation` reads."""

from pathlib import Path
from typing import Any

import polars as pl

from sepsiscast.errors import SepsiscastError
from sepsiscast.events.kinds import is_events
from sepsiscast.events.source import event_cohorts
from sepsiscast.events.stamps import hour_ends
from sepsiscast.model.model import Model
from sepsiscast.records.cohort import Cohort
from sepsiscast.schema.mapping import Mapping
from sepsiscast.scoring.batch import score_cohort
from sepsiscast.workers import Workers
from sepsiscast.writing.tables import check_table_path, table_writer

_PROBABILITY = "predicted_boolean_probability"


def write_meds_predictions(model: Model, source: Any, target: Path, mapping: Mapping, workers: Workers) -> int:
    """Gives the number of hours. `boolean_value` is the hour's SepsisLabel, and is left out where there is none."""
    check_table_path(target, "MEDS predictions", lambda names: _PROBABILITY in names, [".parquet"])
    if not is_events(source, mapping):
        raise SepsiscastError(f"{source} holds no timestamped events, and a MEDS prediction needs a time.")
    hours = 0
    with table_writer(target) as append:
        for cohort in event_cohorts(source, mapping, workers, model.needs):
            append(_predictions(model, cohort, workers.local))
            hours += len(cohort.hours)
    return hours


def _predictions(model: Model, cohort: Cohort, workers: Workers) -> pl.DataFrame:
    times = hour_ends(cohort)
    assert times is not None and cohort.subjects is not None
    subjects = pl.Series(cohort.subjects.tolist()).cast(pl.Int64, strict=False)
    if subjects.has_nulls():
        raise SepsiscastError("MEDS names a subject by a whole number, and this export does not.")
    risks, alarms = score_cohort(model, cohort, workers)
    columns: dict[str, Any] = {"subject_id": subjects.gather(cohort.stay_of_row)}
    columns["prediction_time"] = times.dt.epoch("us").cast(pl.Datetime("us"))
    if cohort.labelled:
        columns["boolean_value"] = cohort.labels
    return pl.DataFrame(columns | {"predicted_boolean_value": alarms.astype(bool), _PROBABILITY: risks.astype("f4")})
