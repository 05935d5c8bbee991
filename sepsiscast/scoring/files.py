"""Scoring records on disk into prediction files or a table, in bounded batches."""

import functools
import os
from collections.abc import Iterator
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
from sepsiscast.writing import outputs, predictions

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
    as_table = target.suffix.lower() in predictions.TABLE_SUFFIXES and not target.is_dir()
    table = None
    if not existing(source).is_dir() and (as_table or not _is_one_patient(source, declared)):
        table = Table(source, RECORDS, declared)
        if not as_table:
            as_table, target = True, target / f"{source.stem}.csv"
    if as_table:
        predictions.check_prediction_table(target)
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
    predictions.check_prediction_folder(target, names)
    outcome, target = Outcome(), target.resolve()
    is_new = not target.exists()
    # Files wait in a hidden folder, since only the last batch settles whether a column is in other units.
    with outputs.staging(target.parent if is_new else target, f"{source.resolve()} {target}") as stage:
        work = functools.partial(_score_batch, model=model, declared=declared, stage=str(stage))
        for part in workers.map(work, batches, "Scoring", len(batches)):
            outcome.add(part)
        outcome.tally.conclude(str(source), declared)
        for name in map(folders.name_of, outcome.problems):
            names.remove(name)
            (target / name).unlink(missing_ok=True)
        if names and not target.exists():
            stage.rename(target)
        else:
            for name in names:
                os.replace(f"{stage}{os.sep}{name}", f"{target}{os.sep}{name}")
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

    def frames() -> Iterator["pl.DataFrame"]:
        for part in parts:
            outcome.add(part)
            yield from part.frames
        if not outcome.tally.stays:
            raise RecordError(folders.list_problems(outcome.problems))
        outcome.tally.conclude(str(source), declared)

    predictions.write_prediction_table(frames(), target)
    return outcome


def _score_batch(paths: list[str], model: Model, declared: Mapping, stage: str | None) -> Outcome:
    if stage and not os.path.isdir(stage):
        raise SepsiscastError(f"A worker cannot see {os.path.dirname(stage)}. Use storage that all of them share.")
    outcome = Outcome()
    for stays in folders.read_files(paths, RECORDS, declared, outcome.problems):
        part = _score_stays(stays, model, declared, stage)
        outcome.add(part)
        outcome.frames += part.frames
    return outcome


def _score_stays(stays: Stays, model: Model, declared: Mapping, stage: str | None) -> Outcome:
    """Answers are in the order that the rows were given: as files in `stage`, or else as a frame."""
    cohort, tally = to_cohort(stays, declared)
    back = np.argsort(stays.given, kind="stable")
    risks, alarms = (answer[back] for answer in score_cohort(model, cohort))
    if stage is None:
        patients = cohort.ids[cohort.stay_of_row[back]]
        return Outcome(tally, frames=[predictions.prediction_frame(patients, cohort.hours[back], risks, alarms)])
    for origin, text in zip(stays.origins, predictions.official_texts(risks, alarms, stays.offsets), strict=True):
        outputs.write_new(f"{stage}{os.sep}{folders.name_of(origin)}", text)
    return Outcome(tally)
