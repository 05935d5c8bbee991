"""Pairing predictions with the labels' rows, by the stay's name."""

import numpy as np

from sepsiscast.errors import SepsiscastError
from sepsiscast.loading.labels import Labels
from sepsiscast.records.cohort import Cohort
from sepsiscast.writing.tables import as_written


def paired_rows(labels: Labels, found: Cohort, origin: str, has_clock: bool) -> np.ndarray:
    """For each row of the labels, the row of `found` that answers it."""
    wanted, stay_of = labels.cohort, {patient: stay for stay, patient in enumerate(found.ids)}
    is_escaped = any(patient not in stay_of for patient in wanted.ids)
    stays = np.array([stay_of.get(as_written(patient) if is_escaped else patient, -1) for patient in wanted.ids])
    _refuse_unpaired(wanted.ids[stays < 0], origin, "prediction")
    _refuse_unpaired(np.delete(found.ids, stays), labels.origin, "labels")
    if len(stays) != len(found):
        raise SepsiscastError(f"Two patients in {labels.origin} share a name, so predictions cannot be paired.")
    if (unequal := wanted.lengths != found.lengths[stays]).any():
        stay = int(unequal.argmax())
        raise SepsiscastError(
            f"{wanted.ids[stay]!r} has {wanted.lengths[stay]} rows in {labels.origin} and "
            f"{found.lengths[stays[stay]]} in {origin}. Each hour needs one prediction."
        )
    rows = np.arange(len(wanted.values)) + (found.offsets[stays] - wanted.offsets[:-1])[wanted.stay_of_row]
    if not has_clock and len(wanted.input_rows):  # The official files answer rows in the order given.
        rows[np.lexsort((wanted.input_rows, wanted.stay_of_row))] = rows.copy()
    elif has_clock and labels.has_clock and (differ := wanted.hours != found.hours[rows]).any():
        patient = wanted.ids[wanted.stay_of_row[differ.argmax()]]
        raise SepsiscastError(f"{patient!r} has other hours in {origin} than in {labels.origin}.")
    return rows


def _refuse_unpaired(patients: np.ndarray, origin: str, missing: str) -> None:
    if len(patients):
        more = f" and {len(patients) - 3:,} more" if len(patients) > 3 else ""
        raise SepsiscastError(
            f"{origin} has no {missing} for {', '.join(map(repr, patients[:3]))}{more}. They are paired by name."
        )
