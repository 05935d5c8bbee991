"""Cutting a table into tasks that hold whole stays."""

from collections.abc import Iterator
from typing import Any

from sepsiscast.errors import SepsiscastError, all_of
from sepsiscast.loading.readers import NO_ROWS
from sepsiscast.reading.faults import Fault, errors_of
from sepsiscast.reading.identifiers import as_text
from sepsiscast.reading.tables import Table
from sepsiscast.records.columns import Columns


def whole_stays(table: Table, columns: Columns, is_small: bool) -> Iterator[tuple[list[Any], list[Fault]]]:
    """A few megabytes at a time if the table keeps each stay's rows together, and otherwise all of it."""
    held, faults, is_grouped = list[Any](), list[Fault](), None
    for frame in table.frames(columns.read, columns.rules, faults):
        if held and columns.stay and not is_small:
            is_grouped = _is_grouped(table, columns.stay) if is_grouped is None else is_grouped
            # The last stay to begin in this frame may go on in the next.
            if is_grouped and (last := len(frame) - frame[columns.stay].rle()[-1]["len"]):
                yield [*held, frame[:last]], faults.copy()
                held, frame = [], frame[last:]
                faults.clear()
        held.append(frame)
    if not held:
        raise all_of([*errors_of(faults, table.place_word)] or [SepsiscastError(NO_ROWS)]).at(table.origin)
    yield held, faults


def _is_grouped(table: Table, column: str) -> bool:
    seen, last = set[str](), None
    for frame in table.frames([column], faults=[]):
        names = as_text(frame[column].rle().struct.field("value")).to_list()
        names = names[1:] if seen and names[0] == last else names
        count, last = len(seen) + len(names), names[-1] if names else last
        seen.update(names)
        if len(seen) < count:
            return False
    return True
