"""The list of missed cases and false alerts, for chart review. Unlike a report, it names patients."""

import csv
import io
from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np

from sepsiscast.errors import SepsiscastError
from sepsiscast.evaluation.alerts import is_timely, is_too_early
from sepsiscast.evaluation.contenders import Contender
from sepsiscast.events.stamps import hour_ends
from sepsiscast.writing.tables import as_written, check_table_path

_COLUMNS = ["model", "site", "patient", "finding", "why", "ICULOS", "time", "risk", "SepsisOnset"]


def check_review_path(path: Path) -> None:
    """A list to which a reviewer has added a column is no longer ours to replace."""
    check_table_path(path, "an unmarked list for chart review", lambda names: names == _COLUMNS, [".csv"])


def review_file(contenders: Sequence[Contender], window: float) -> bytes:
    cohort = contenders[0].cohort
    if not cohort.labelled:
        raise SepsiscastError("These records have no labels, so no case can be listed as missed, or alert as false.")
    writer = csv.writer(text := io.StringIO(), lineterminator="\n")
    writer.writerow(_COLUMNS)
    times, septic = hour_ends(cohort), cohort.septic
    for contender in contenders:
        for row, finding, why in (*_missed(contender, window), *_false_alerts(contender, window)):
            stay = cohort.stay_of_row[row]
            names = (as_written(name) for name in (contender.name, cohort.sites[stay], cohort.ids[stay]))
            onset = f"{cohort.onsets[stay]:g}" if septic[stay] else ""
            time = "" if times is None or times[row] is None else times[row].isoformat(" ", "minutes")
            writer.writerow(
                [*names, finding, why, cohort.hours[row], time, f"{contender.scored.risks[row]:.4g}", onset]
            )
    return text.getvalue().encode(errors="replace")


def _missed(contender: Contender, window: float) -> Iterator[tuple[int, str, str]]:
    """Each at its hour of highest risk in the window or, where that holds no row, at the row nearest to onset."""
    cohort, counts = contender.cohort, contender.counts(window)
    for stay in np.flatnonzero(cohort.septic & ~counts.caught):
        rows = np.arange(*cohort.offsets[stay : stay + 2])
        after_onset = cohort.after_onset[rows]
        timely = rows[is_timely(after_onset, window)]
        row = timely[contender.scored.risks[timely].argmax()] if len(timely) else rows[np.abs(after_onset).argmin()]
        why = (
            "alerted too early" if counts.earlier[stay] else "alerted too late" if counts.alerted[stay] else "no alert"
        )
        yield int(row), "missed", why


def _false_alerts(contender: Contender, window: float) -> Iterator[tuple[int, str, str]]:
    after_onset = contender.cohort.after_onset
    for row in np.flatnonzero(contender.alerts & (np.isnan(after_onset) | is_too_early(after_onset, window))):
        yield int(row), "false alert", "no sepsis" if np.isnan(after_onset[row]) else f"over {window:g} h before onset"
