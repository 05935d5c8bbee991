"""Scoring events into the table of predictions that `meds-evaluation` reads."""

import functools
from pathlib import Path
from typing import TYPE_CHECKING, Any

from sepsiscast.errors import SepsiscastError
from sepsiscast.events.kinds import is_events
from sepsiscast.events.stamps import hour_ends
from sepsiscast.loading.opening import open_source
from sepsiscast.loading.readers import Batch
from sepsiscast.model.model import Model
from sepsiscast.records.evidence import Evidence
from sepsiscast.schema.mapping import Mapping
from sepsiscast.scoring.batch import score_cohort
from sepsiscast.scoring.files import write_table
from sepsiscast.workers import Workers
from sepsiscast.writing.files import check_replaceable
from sepsiscast.writing.predictions import MEDS_PROBABILITY, is_meds_predictions
from sepsiscast.writing.withdrawing import withdrawing

if TYPE_CHECKING:
    import polars as pl


def predict_meds(model: Model, data: Path, target: Path, mapping: Mapping, workers: Workers) -> Evidence:
    """`boolean_value` is the hour's SepsisLabel, and is left out where there is none."""
    check_replaceable(target, "MEDS predictions", is_meds_predictions, [".parquet"])
    if not is_events(data, mapping):
        raise SepsiscastError(f"{data} holds no timestamped events, and a MEDS prediction needs a time.")
    source = open_source(data, mapping, model.needs, labels=True)
    with withdrawing([target], is_meds_predictions):
        return write_table(source, functools.partial(_predictions, model), target, workers)


def _predictions(model: Model, batch: Batch) -> "pl.DataFrame":
    import polars as pl

    cohort, times = batch.cohort, hour_ends(batch.cohort)
    assert times is not None and cohort.subjects is not None
    subjects = pl.Series(cohort.subjects.tolist()).cast(pl.Int64, strict=False)
    if subjects.has_nulls():
        raise SepsiscastError("MEDS names a subject by a whole number, and this export does not.")
    risks, alarms = score_cohort(model, cohort)
    columns: dict[str, Any] = {"subject_id": subjects.gather(cohort.stay_of_row)}
    columns["prediction_time"] = times.dt.epoch("us").cast(pl.Datetime("us"))
    if cohort.labelled:
        columns["boolean_value"] = cohort.labels
    return pl.DataFrame(
        columns | {"predicted_boolean_value": alarms.astype(bool), MEDS_PROBABILITY: risks.astype("f4")}
    )
