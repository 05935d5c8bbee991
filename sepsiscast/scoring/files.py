"""Scoring records on disk into prediction files or a table, in bounded batches."""

import functools
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from sepsiscast.errors import RecordError, SepsiscastError
from sepsiscast.model.model import Model
from sepsiscast.records import folders
from sepsiscast.records.columns import RECORDS
from sepsiscast.records.intake import Tally, to_cohort
from sepsiscast.records.sources import existing
from sepsiscast.records.stays import Stays
from sepsiscast.records.tables import Table
from sepsiscast.schema.mapping import Mapping
from sepsiscast.scoring.batch import score_cohort
from sepsiscast.workers import Workers
from sepsiscast.writing.folders import PredictionFolder, prediction_folder
from sepsiscast.writing.official import official_texts
from sepsiscast.writing.tables import TABLE_SUFFIXES, prediction_frame, prediction_table, withdrawing

if TYPE_CHECKING:
    import polars as pl


@dataclass
class Outcome:
    """What a run, or one batch of it, did. `problems` has a message for each bad file."""

    tally: Tally = field(default_factory=Tally)
    problems: dict[str, str] = field(default_factory=dict)
    frames: list["pl.DataFrame"] = field(default_factory=list)

    def add(self, other: "Outcome") -> None:
        self.tally.add(other.tally)
        self.problems |= other.problems


def predict_files(model: Model, source: Path, target: Path, declared: Mapping, workers: Workers) -> Outcome:
    """Write a table if `target` is named like one or `source` is one, else one official file a patient."""
    as_table = target.suffix.lower() in TABLE_SUFFIXES and not target.is_dir()
    table = None
    if not existing(source).is_dir() and (as_table or not _is_one_patient(source, declared)):
        table = Table(source, RECORDS, declared)
        if not as_table:
            as_table, target = True, target / f"{source.stem}.csv"
    if as_table:
        return _write_table(model, source, table, target, declared, workers)
    if target.suffix.lower() == ".psv" and not target.is_dir():
        raise SepsiscastError(f"{target}: give a folder for the official files, or a .csv or .parquet table.")
    return _write_folder(model, source, target, declared, workers)


def _is_one_patient(source: Path, declared: Mapping) -> bool:
    if source.suffix.lower() not in folders.SUFFIXES:
        return False
    return not Table(source, RECORDS, declared).columns.patients


def _write_folder(model: Model, source: Path, target: Path, declared: Mapping, workers: Workers) -> Outcome:
    batches = folders.batches_of(source) if source.is_dir() else [[str(source.absolute())]]
    names = {folders.name_of(path) for batch in batches for path in batch}
    outcome = Outcome()
    with prediction_folder(target, names) as folder:
        work = functools.partial(_score_batch, model=model, declared=declared, stage=folder)
        for part in workers.map(work, batches, "Scoring", len(batches)):
            outcome.add(part)
        try:
            outcome.tally.conclude(str(source), declared)
        except SepsiscastError:
            folder.withdraw(names)
            raise
        folder.withdraw(map(folders.name_of, outcome.problems))
    return outcome


def _write_table(
    model: Model, source: Path, table: Table | None, target: Path, declared: Mapping, workers: Workers
) -> Outcome:
    outcome = Outcome()
    if table:
        work = functools.partial(_score_stays, model=model, declared=declared, stage=None)
        parts = workers.map(work, table.stays(), "Scoring", 1 if table.is_small else None)
    else:
        batches = folders.batches_of(source)
        folders.check_distinct_patients(batches)
        batch_work = functools.partial(_score_batch, model=model, declared=declared, stage=None)
        parts = workers.map(batch_work, batches, "Scoring", len(batches))

    with prediction_table(target) as append, withdrawing(target):
        for part in parts:
            outcome.add(part)
            for frame in part.frames:
                append(frame)
        if not outcome.tally.stays:
            raise RecordError(folders.list_problems(outcome.problems))
        outcome.tally.conclude(str(source), declared)
    return outcome


def _score_batch(paths: list[str], model: Model, declared: Mapping, stage: PredictionFolder | None) -> Outcome:
    outcome = Outcome()
    for stays in folders.read_files(paths, RECORDS, declared, outcome.problems):
        part = _score_stays(stays, model, declared, stage)
        outcome.add(part)
        outcome.frames += part.frames
    return outcome


def _score_stays(stays: Stays, model: Model, declared: Mapping, stage: PredictionFolder | None) -> Outcome:
    """Answers are in the order that the rows were given: as files in `stage`, or else as a frame."""
    cohort, tally = to_cohort(stays, declared)
    back = np.argsort(stays.given, kind="stable")
    risks, alarms = (answer[back] for answer in score_cohort(model, cohort))
    if stage is None:
        patients = cohort.ids[cohort.stay_of_row[back]]
        return Outcome(tally, frames=[prediction_frame(patients, cohort.hours[back], risks, alarms)])
    stage.write(list(map(folders.name_of, stays.origins)), official_texts(risks, alarms, stays.offsets))
    return Outcome(tally)
