"""Scoring records on disk into prediction files or a table, in bounded batches."""

import contextlib
import functools
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any

from sepsiscast.errors import SepsiscastError
from sepsiscast.events.stamps import hour_ends
from sepsiscast.loading.readers import Batch
from sepsiscast.loading.sources import Source, open_source, refusal
from sepsiscast.model.model import Model
from sepsiscast.reading.folders import name_of
from sepsiscast.records.evidence import Evidence
from sepsiscast.schema.mapping import Mapping
from sepsiscast.scoring.batch import score_cohort
from sepsiscast.workers import Workers
from sepsiscast.writing.folders import PredictionFolder, prediction_folder
from sepsiscast.writing.official import official_texts
from sepsiscast.writing.tables import TABLE_SUFFIXES, prediction_frame, prediction_table, withdrawing

if TYPE_CHECKING:
    import polars as pl


def predict_files(model: Model, data: Path, target: Path, mapping: Mapping, workers: Workers) -> Evidence:
    """Write a table if `target` is named like one or `data` is one, else one official file a patient."""
    if target.suffix.lower() in TABLE_SUFFIXES and not target.is_dir():
        with withdrawing(target) if data.exists() else contextlib.nullcontext():
            source = open_source(data, mapping, model.needs)
        return _write_table(model, source, target, workers)
    source = open_source(data, mapping, model.needs)
    if not source.file_names:
        return _write_table(model, source, target / f"{source.name}.csv", workers)
    if target.suffix.lower() == ".psv" and not target.is_dir():
        raise SepsiscastError(f"{target}: give a folder for the official files, or a .csv or .parquet table.")
    return _write_folder(model, source, target, workers)


def _write_folder(model: Model, source: Source, target: Path, workers: Workers) -> Evidence:
    source.check_distinct(name_of)
    names, evidence = set(source.file_names or ()), Evidence()
    with prediction_folder(target, names) as folder:
        work = functools.partial(_score, reader=source.reader, model=model, folder=folder)
        try:
            for part, _ in workers.map(work, source.tasks(workers), "Scoring", source.count):
                evidence.add(part)
            source.conclude(evidence)
        except SepsiscastError:
            folder.withdraw(names)
            raise
        folder.withdraw(map(name_of, evidence.refused))
    return evidence


def _write_table(model: Model, source: Source, target: Path, workers: Workers) -> Evidence:
    source.check_distinct()
    evidence, work = Evidence(), functools.partial(_score, reader=source.reader, model=model, folder=None)
    with prediction_table(target) as append, withdrawing(target):
        is_empty = True
        for part, frames in workers.map(work, source.tasks(workers), "Scoring", source.count):
            evidence.add(part)
            for frame in frames:
                append(frame)
                is_empty = False
        source.conclude(evidence)
        if is_empty:
            raise refusal(evidence.refused)
    return evidence


def _score(
    task: Any, reader: Callable[[Any], Iterator[Batch]], model: Model, folder: PredictionFolder | None
) -> tuple[Evidence, list["pl.DataFrame"]]:
    """Answers are in the order that the rows were given: as files in `folder`, or else as frames."""
    evidence, frames = Evidence(), []
    for cohort, part, file_names in reader(task):
        evidence.add(part)
        if not len(cohort):
            continue
        risks, alarms = score_cohort(model, cohort)
        back = cohort.input_order
        if folder:
            folder.write(list(file_names), official_texts(risks[back], alarms[back], cohort.offsets))
        else:
            alerts = model.policy.alerts(risks, cohort.hours, cohort.starts)
            answers = cohort.hours[back], risks[back], alarms[back], alerts[back]
            frames.append(prediction_frame(cohort.ids[cohort.stay_of_row[back]], *answers, hour_ends(cohort)))
    return evidence, frames
