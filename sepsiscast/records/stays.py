"""`Stays`: rows grouped by patient and put in time order, still knowing where each came from."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import NoReturn

import numpy as np

from sepsiscast.errors import RecordError
from sepsiscast.records.columns import Columns
from sepsiscast.records.rows import Rows
from sepsiscast.schema.variables import LAST_HOUR

CLOCK_RULE = f"ICULOS must be a whole number of hours from 0 to the limit of {LAST_HOUR:,}"


@dataclass(frozen=True)
class Stays:
    columns: Columns
    numbers: np.ndarray  # (rows, schema columns)
    places: np.ndarray  # (rows,) the line or row that each came from
    given: np.ndarray  # (rows,) each row's position in the order given
    offsets: np.ndarray  # (stays + 1,)
    ids: Sequence[str]
    sites: Sequence[str]
    origins: Sequence[str]  # The file of each stay, for messages.
    place_word: str = "line"

    def column(self, name: str) -> np.ndarray:
        return self.numbers[:, self.columns.schema.names.index(name)]

    @property
    def stay_of_row(self) -> np.ndarray:
        return np.repeat(np.arange(len(self.ids)), np.diff(self.offsets))

    def describe(self, stay: int) -> str:
        in_table = f", patient {self.ids[stay]!r}" if self.columns.patients else ""
        return f"{self.origins[stay]}{in_table}"

    def refuse(self, row: int, column: str, cause: str) -> NoReturn:
        origin = self.origins[self.stay_of_row[row]]
        raise RecordError(f"{origin}: {self.place_word} {self.places[row]}, column {column}: {cause}.")

    def refuse_any(self, wrong: np.ndarray, column: str, cause: str) -> None:
        """Refuse the first row that is `wrong`. Braces in the cause stand for its value."""
        if wrong.any():
            row = int(wrong.argmax())
            self.refuse(row, column, cause.replace("{}", f"{self.column(column)[row]:g}"))


def stays_of_table(rows: Rows, columns: Columns, origin: str, name: str, place_word: str) -> Stays:
    """Group a table's rows by its patient column. Without one they are a single stay, called `name`."""
    count = len(rows.places)
    ids, codes = [name], np.zeros(count, dtype=int)
    if columns.patients:
        names = rows.texts[columns.patients[0]]
        code_of = {patient: code for code, patient in enumerate(dict.fromkeys(names))}
        ids, codes = list(code_of), np.fromiter(map(code_of.__getitem__, names), int, count)
    order = np.argsort(codes, kind="stable")
    offsets = np.append(0, np.cumsum(np.bincount(codes)))
    site_of_row = np.full(count, name, dtype=object) if columns.site is None else rows.texts[columns.site][order]
    stays = Stays(
        columns,
        rows.numbers if (np.diff(codes) >= 0).all() else rows.numbers[order],
        rows.places[order],
        order,
        offsets,
        ids,
        [site or "unknown" for site in site_of_row[offsets[:-1]]],
        [origin] * len(ids),
        place_word,
    )
    if columns.patients:
        _check_identifiers(stays)
    if columns.site is not None and (moved := site_of_row != site_of_row[offsets[stays.stay_of_row]]).any():
        cause = "the patient is at two sites; give each stay an identifier of its own"
        stays.refuse(int(moved.argmax()), columns.header[columns.site], cause)
    return in_time_order(stays)


def _check_identifiers(stays: Stays) -> None:
    column = stays.columns.header[stays.columns.patients[0]]
    for stay, patient in enumerate(stays.ids):
        if not patient:
            stays.refuse(stays.offsets[stay], column, "the patient is not named")
        if "\N{REPLACEMENT CHARACTER}" in patient:
            stays.refuse(stays.offsets[stay], column, "the identifier is not UTF-8 text; save the file as UTF-8")
    if stays.columns.patient_is_guess and len(stays.ids) == len(stays.numbers) > 1:
        cause = f"it may number rows or patients; say which with --ignore {column} or --patient-column {column}"
        stays.refuse(0, column, cause)


def in_time_order(stays: Stays) -> Stays:
    """Check the clock and sort each stay by it. An empty ICULOS is the hour after the row above."""
    hours = stays.column("ICULOS")
    stay_of_row = stays.stay_of_row
    missing = np.isnan(hours)
    if missing.any():
        rows = np.arange(len(hours))
        starts = stays.offsets[:-1]
        hours[starts] = np.where(missing[starts], 1, hours[starts])
        anchor = np.maximum.accumulate(np.where(np.isnan(hours), 0, rows))
        hours[:] = hours[anchor] + rows - anchor
    stays.refuse_any((hours < 0) | (hours > LAST_HOUR) | (hours != np.floor(hours)), "ICULOS", CLOCK_RULE + ", not {}")
    moments = stay_of_row * (LAST_HOUR + 1) + hours
    if (np.diff(moments) > 0).all():
        return stays
    unordered = stay_of_row[1:][np.diff(moments) <= 0]
    in_doubt = missing & np.isin(stay_of_row, unordered)
    stays.refuse_any(in_doubt, "ICULOS", "it is empty, and the rows around it leave its hour in doubt")
    order = np.argsort(moments, kind="stable")
    stays = replace(stays, numbers=stays.numbers[order], places=stays.places[order], given=stays.given[order])
    doubled = np.flatnonzero(np.diff(moments[order]) == 0)
    if len(doubled):
        row = int(doubled[0])
        hint = "" if stays.columns.patients else "; if this is a table of patients, name its --patient-column"
        cause = f"hour {hours[order][row]:g} is also at {stays.place_word} {stays.places[row]}{hint}"
        stays.refuse(row + 1, "ICULOS", cause)
    return stays
