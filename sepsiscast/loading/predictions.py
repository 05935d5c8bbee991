"""Reading someone's predictions, and pairing them with labels by patient name."""

import os
from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from sepsiscast.errors import SepsiscastError
from sepsiscast.evaluation.metrics import Scores, official_scores
from sepsiscast.records.cohort import Cohort
from sepsiscast.records.columns import LABELS, PREDICTIONS
from sepsiscast.records.labels import row_labels
from sepsiscast.records.sources import origin_of, read_stays
from sepsiscast.records.stays import Stays
from sepsiscast.schema.mapping import Mapping
from sepsiscast.schema.variables import ALARM, PROBABILITY
from sepsiscast.utility import Utility
from sepsiscast.workers import Workers
from sepsiscast.writing.tables import as_written


class Listing(NamedTuple):
    """Which stays a source has, and their rows. Rows are in time order; `given` is the order as written."""

    origin: str
    ids: Sequence[str]
    offsets: np.ndarray
    hours: np.ndarray | None
    given: np.ndarray


def evaluate_sources(labels: Any, predictions: Any, declared: Mapping, utility: Utility, workers: Workers) -> Scores:
    parts = list(read_stays(labels, LABELS, declared, workers))
    listing = _listing(labels, parts)
    truth = np.concatenate([row_labels(stays) for stays in parts])
    return official_scores(truth, *_read_predictions(predictions, listing, workers), listing.offsets, utility)


def predictions_for(cohort: Cohort, source: Any, workers: Workers) -> tuple[np.ndarray, np.ndarray]:
    listing = Listing("the data", cohort.ids.tolist(), cohort.offsets, cohort.hours, cohort.given)
    return _read_predictions(source, listing, workers)


def _read_predictions(source: Any, wanted: Listing, workers: Workers) -> tuple[np.ndarray, np.ndarray]:
    """The risks and alarms for the rows of `wanted`, in its order."""
    parts = list(read_stays(source, PREDICTIONS, Mapping(), workers))
    for stays in parts:
        risks, alarms = stays.column(PROBABILITY), stays.column(ALARM)
        stays.refuse_any(~((risks >= 0) & (risks <= 1)), PROBABILITY, "it is {}, and must be from 0 to 1")
        stays.refuse_any((alarms != 0) & (alarms != 1), ALARM, "it is {}, and must be 0 or 1")
    rows = _pair(wanted, _listing(source, parts), _is_lone_file(source, parts))
    risks, alarms = (np.concatenate([stays.column(name) for stays in parts])[rows] for name in (PROBABILITY, ALARM))
    return risks, alarms == 1


def _is_lone_file(source: Any, parts: list[Stays]) -> bool:
    is_folder = isinstance(source, str | os.PathLike) and Path(source).is_dir()
    return not is_folder and not parts[0].columns.patients


def _listing(source: Any, parts: list[Stays]) -> Listing:
    firsts = np.cumsum([0, *(len(stays.given) for stays in parts)])
    has_clock = all("ICULOS" in stays.columns.present for stays in parts)
    return Listing(
        origin_of(source),
        [patient for stays in parts for patient in stays.ids],
        np.append(0, np.concatenate([stays.offsets[1:] + first for stays, first in zip(parts, firsts, strict=False)])),
        np.concatenate([stays.column("ICULOS") for stays in parts]) if has_clock else None,
        np.concatenate([stays.given + first for stays, first in zip(parts, firsts, strict=False)]),
    )


def _pair(wanted: Listing, found: Listing, is_lone_file: bool) -> np.ndarray:
    """For each wanted row, the row of `found` that answers it."""
    stay_of = {patient: stay for stay, patient in enumerate(found.ids)}
    if is_lone_file and len(wanted.ids) == 1:
        stay_of = {wanted.ids[0]: 0}
    is_escaped = any(patient not in stay_of for patient in wanted.ids)
    stays = np.array([stay_of.get(as_written(patient) if is_escaped else patient, -1) for patient in wanted.ids])
    _refuse_unpaired([wanted.ids[stay] for stay in np.flatnonzero(stays < 0).tolist()], found.origin, "prediction")
    spare = np.setdiff1d(np.arange(len(found.ids)), stays)
    _refuse_unpaired([found.ids[stay] for stay in spare], wanted.origin, "labels")
    if len(stays) != len(found.ids):
        raise SepsiscastError(f"Two patients in {wanted.origin} share a name, so predictions cannot be paired.")

    lengths, found_lengths = np.diff(wanted.offsets), np.diff(found.offsets)[stays]
    if (unequal := lengths != found_lengths).any():
        stay = int(unequal.argmax())
        raise SepsiscastError(
            f"{wanted.ids[stay]!r} has {lengths[stay]} rows in {wanted.origin} and {found_lengths[stay]} in "
            f"{found.origin}. Each hour needs one prediction."
        )
    stay_of_row = np.repeat(np.arange(len(stays)), lengths)
    rows = np.arange(len(stay_of_row)) + (found.offsets[stays] - wanted.offsets[:-1])[stay_of_row]
    if found.hours is None:  # The official files have no clock, and answer rows in the order given.
        rows[np.lexsort((wanted.given, stay_of_row))] = rows.copy()
    elif wanted.hours is not None and (differ := wanted.hours != found.hours[rows]).any():
        patient = wanted.ids[stay_of_row[differ.argmax()]]
        raise SepsiscastError(f"{patient!r} has other hours in {found.origin} than in {wanted.origin}.")
    return rows


def _refuse_unpaired(patients: list[str], origin: str, missing: str) -> None:
    if patients:
        more = f" and {len(patients) - 3:,} more" if len(patients) > 3 else ""
        raise SepsiscastError(
            f"{origin} has no {missing} for {', '.join(map(repr, patients[:3]))}{more}. They are paired by name."
        )
