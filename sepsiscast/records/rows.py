"""`Rows`: what any file or frame becomes once its cells are read."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from sepsiscast.errors import RecordError
from sepsiscast.records.cells import MISSING, decimal_marks, to_number
from sepsiscast.records.columns import Columns


class Rows(NamedTuple):
    numbers: np.ndarray  # (rows, schema columns), NaN where a cell or a whole column is absent.
    places: np.ndarray  # (rows,) line numbers in a text file, or row numbers in a frame.
    texts: dict[int, np.ndarray]  # The patient and site columns, by their position in the header.

    def part(self, which: slice) -> "Rows":
        texts = {position: text[which] for position, text in self.texts.items()}
        return Rows(self.numbers[which], self.places[which], texts)


def joined(parts: Sequence[Rows]) -> Rows:
    if len(parts) == 1:
        return parts[0]
    return Rows(
        np.concatenate([part.numbers for part in parts]),
        np.concatenate([part.places for part in parts]),
        {position: np.concatenate([part.texts[position] for part in parts]) for position in parts[0].texts},
    )


def text_positions(columns: Columns) -> list[int]:
    return [*columns.patients, *([] if columns.site is None else [columns.site])]


def to_rows(
    cells: dict[int, np.ndarray | Sequence[str]], places: np.ndarray, columns: Columns, place_word: str
) -> Rows:
    """From columns by header position, each an array of floats or a sequence of text."""
    numbers = np.full((len(places), len(columns.schema.names)), np.nan, order="F")
    written = {position: set(cells[position]) for position in columns.found if _is_text(cells[position])}
    marks = decimal_marks(set().union(*written.values()))
    for position, index in columns.found.items():
        if position not in written:
            numbers[:, index] = cells[position]
            continue
        meanings, faults = {}, {}
        for cell in written[position]:
            try:
                meanings[cell] = to_number(cell, columns.schema.names[index], marks)
            except ValueError as error:
                faults[cell] = error
        if faults:
            row, cell = next((row, cell) for row, cell in enumerate(cells[position]) if cell in faults)
            raise RecordError(f"{place_word} {places[row]}, column {columns.header[position]}: {faults[cell]}.")
        numbers[:, index] = list(map(meanings.__getitem__, cells[position]))
    return Rows(numbers, places, {position: _identifiers(cells[position]) for position in text_positions(columns)})


def _is_text(column: np.ndarray | Sequence[str]) -> bool:
    return not isinstance(column, np.ndarray) or column.dtype == object


def _identifiers(cells: np.ndarray | Sequence[str]) -> np.ndarray:
    """Identifiers stay text, and a missing one is empty."""
    names = {cell: str(cell).strip() for cell in set(cells)}
    names = {cell: "" if name.lower() in MISSING else name for cell, name in names.items()}
    return np.array(list(map(names.__getitem__, cells)), dtype=object)
