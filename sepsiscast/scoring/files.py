"""Scoring records on disk into prediction files or a table, in bounded batches."""

import functools
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING

from sepsiscast.errors import SepsiscastError
from sepsiscast.events.stamps import hour_ends
from sepsiscast.loading.opening import name_of_source, open_source
from sepsiscast.loading.readers import Batch
from sepsiscast.loading.sources import Source
from sepsiscast.model.model import Model
from sepsiscast.reading.folders import name_of
from sepsiscast.records.evidence import Evidence
from sepsiscast.schema.mapping import Mapping
from sepsiscast.scoring.batch import hourly_answers, score_cohort
from sepsiscast.workers import Workers
from sepsiscast.writing.files import check_replaceable
from sepsiscast.writing.folders import PredictionFolder, prediction_folder
from sepsiscast.writing.official import official_texts
from sepsiscast.writing.predictions import is_prediction_table, prediction_frame
from sepsiscast.writing.tables import TABLE_SUFFIXES, table_writer
from sepsiscast.writing.withdrawing import withdrawing

if TYPE_CHECKING:
    import polars as pl


# Whoever gives such a name wants one file, and would not expect a folder of that name.
_NOT_WRITTEN = ".psv .txt .json .jsonl .ndjson .xls .xlsx .ods .arrow .feather .gz .zip".split()


def predict_files(model: Model, data: Path, target: Path, mapping: Mapping, workers: Workers) -> Evidence:
    """Write a table if `target` is named like one or `data` is one, else one official file a patient."""
    is_table = target.suffix.lower() in TABLE_SUFFIXES and not target.is_dir()
    if (target.suffix.lower() in _NOT_WRITTEN or str(target) == "-") and not target.is_dir():
        raise SepsiscastError(f"{target}: give a folder for the official files, or a .csv or .parquet table.")
    table = target if is_table else target / f"{name_of_source(data)}.csv"
    with withdrawing(_earlier_outputs(data, [table] if is_table else [table, target, target / name_of(str(data))])):
        source = open_source(data, mapping, model.needs)
    if source.file_names and not is_table:
        return _write_folder(model, source, target, workers)
    check_replaceable(table, "a table of predictions", is_prediction_table)
    return write_table(source, functools.partial(_frame_of, model), table, workers)


def _earlier_outputs(data: Path, paths: list[Path]) -> list[Path]:
    """Where predictions for `data` may lie, as far as can be told before it is opened."""
    if not data.exists():
        return []
    if any(path.exists() and path.samefile(data) for path in paths):
        raise SepsiscastError(f"The predictions would replace {data}, which is the input. Choose another output.")
    return paths


def _write_folder(model: Model, source: Source, target: Path, workers: Workers) -> Evidence:
    names, evidence = set(source.file_names or ()), Evidence()
    with prediction_folder(target, names) as folder, withdrawing(target / name for name in names):
        source.check_distinct(name_of)
        for _ in source.answers(functools.partial(_write_files, model, folder), workers, evidence, "Scoring"):
            pass
        source.conclude(evidence)
        folder.withdraw(map(name_of, evidence.refused))
    return evidence


def write_table(
    source: Source, frame_of: Callable[[Batch], "pl.DataFrame"], target: Path, workers: Workers
) -> Evidence:
    evidence = Evidence()
    with table_writer(target) as append, withdrawing([target]):
        source.check_distinct()
        for frame in source.answers(frame_of, workers, evidence, "Scoring"):
            append(frame)
        source.conclude(evidence)
        source.check_any_stay(evidence)
    return evidence


def _write_files(model: Model, folder: PredictionFolder, batch: Batch) -> None:
    risks, alarms = score_cohort(model, batch.cohort)
    back = batch.cohort.input_order
    folder.write(batch.file_names, official_texts(risks[back], alarms[back], batch.cohort.offsets))


def _frame_of(model: Model, batch: Batch) -> "pl.DataFrame":
    import polars as pl

    stays, hours, risks, alarms, alerts = hourly_answers(model, batch.cohort)
    patients = pl.Series(batch.cohort.ids.tolist(), dtype=pl.String).gather(stays)
    return prediction_frame(patients, hours, risks, alarms, alerts, hour_ends(batch.cohort))
