"""Someone's predictions, as answers to the rows of some labels."""

import os
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from sepsiscast.errors import SepsiscastError, Setting
from sepsiscast.loading.cohorts import load
from sepsiscast.loading.labels import Labels
from sepsiscast.loading.opening import open_table_or_files
from sepsiscast.loading.pairing import paired_rows
from sepsiscast.loading.sources import Source
from sepsiscast.loading.unfinished import check_finished
from sepsiscast.reading.folders import record_files
from sepsiscast.records.clock import put_in_time_order
from sepsiscast.records.cohort import Cohort
from sepsiscast.records.columns import Wanted
from sepsiscast.records.intake import Intake, as_cohort
from sepsiscast.records.stays import RawStays
from sepsiscast.schema.mapping import Mapping
from sepsiscast.schema.variables import ALARM, ALERT, BUILT_IN, PROBABILITY, Schema, Variable
from sepsiscast.workers import Workers
from sepsiscast.writing.predictions import prediction_frame

_HOUR = Variable("hour", kind="answer", synonyms=("hours",))  # It may count from anywhere, so it only shows order.
_ANSWERS = Schema((*(BUILT_IN[name] for name in ("ICULOS", PROBABILITY, ALARM, ALERT)), _HOUR))


class Answers(NamedTuple):
    risks: np.ndarray
    alarms: np.ndarray | None
    alerts: np.ndarray | None


def _take_answers(stays: RawStays) -> Intake:
    put_in_time_order(stays)
    risks = stays.column(PROBABILITY)
    stays.flag(~((risks >= 0) & (risks <= 1)), PROBABILITY, "it is {}, and must be from 0 to 1")
    for name in stays.columns.found.keys() & {ALARM, ALERT}:
        stays.flag((stays.column(name) != 0) & (stays.column(name) != 1), name, "it is {}, and must be 0 or 1")
    if "ICULOS" not in stays.columns.found:
        falls = np.append(False, (np.diff(stays.column(_HOUR.name)) < 0) & (np.diff(stays.stay_of_row) == 0))
        advice = Setting("columns", "ICULOS", "YOURS")
        stays.flag(falls, _HOUR.name, "the rows are out of order. Sort them, or name their clock with ", advice)
    return Intake(*as_cohort(stays, stays.numbers.T, _ANSWERS))


def predictions_for(cohort: Cohort, source: Any, workers: Workers, mapping: Mapping | None = None) -> Answers:
    """For each of the cohort's rows. Only the risks are sure to be there."""
    return answers_to(Labels(cohort, "the data", has_clock=True, has_onsets=True), source, workers, mapping)


def answers_to(labels: Labels, data: Any, workers: Workers, mapping: Mapping | None = None) -> Answers:
    check_finished(data)
    if isinstance(data, tuple) and hasattr(data, "to_frame"):
        data = data.to_frame()
    elif isinstance(data, list | np.ndarray) or len(getattr(data, "shape", ())) == 1:
        data = _as_table(np.asarray(data), labels.cohort)
    elif isinstance(data, str | os.PathLike) and os.path.isdir(data) and len(files := record_files(Path(data))) == 1:
        data = files[0].path  # It may be the one table that `predict` wrote into a folder.
    source = _open_answers(data, mapping or Mapping())
    found, evidence = load(source, workers)
    if len(found) == len(labels.cohort) == 1 and found.ids[0] == source.name:  # Neither needs a name.
        found = replace(found, ids=labels.cohort.ids)
    rows = paired_rows(labels, found, source.origin, "ICULOS" not in evidence.absent)
    flags = (None if name in evidence.absent else found.column(name)[rows] == 1 for name in (ALARM, ALERT))
    return Answers(found.column(PROBABILITY)[rows], *flags)


def _as_table(probabilities: np.ndarray, cohort: Cohort) -> Any:
    """A bare array holds one for each row of the data, in the order given."""
    if probabilities.ndim != 1:
        raise SepsiscastError(f"expected one probability for each row, not shape {probabilities.shape}.")
    if len(probabilities) != len(cohort.values):
        raise SepsiscastError(f"there are {len(probabilities):,} probabilities for {len(cohort.values):,} rows.")
    risks = probabilities[np.argsort(cohort.input_order)]
    return prediction_frame(cohort.ids[cohort.stay_of_row], cohort.hours, risks, np.zeros(len(risks))).drop(ALARM)


def _open_answers(data: Any, mapping: Mapping) -> Source:
    """Ours have our names. Another team's may name the stay and the clock as the records do."""
    columns = {theirs: ours for theirs, ours in mapping.columns.items() if mapping.meaning(theirs) in _ANSWERS.names}
    theirs = Mapping(columns, ignore=mapping.ignore, patient_column=mapping.patient_column)
    wanted = Wanted(_ANSWERS, theirs, ((PROBABILITY,),), quiet=("ICULOS", ALERT, _HOUR.name))
    if mapping.patient_column:
        try:
            source = open_table_or_files(data, wanted, _take_answers)
            if not source.is_folder:
                return source
        except SepsiscastError:
            pass
    return open_table_or_files(data, replace(wanted, mapping=replace(theirs, patient_column=None)), _take_answers)
