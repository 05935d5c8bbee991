"""`RawStays`: rows grouped into stays, with their numbers as written and the line that each came from."""

import collections
import functools
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

import numpy as np

from sepsiscast.errors import Setting
from sepsiscast.reading.faults import LINE, Fault
from sepsiscast.reading.identifiers import as_text
from sepsiscast.reading.numbers import MARK, Doubt, read_series
from sepsiscast.records.columns import Columns
from sepsiscast.schema.mapping import DECIMAL_ADVICE
from sepsiscast.schema.plain import plain

if TYPE_CHECKING:
    import polars as pl

_CLOCK_ADVICE = ". Give hours since ICU admission, or give dates and times as timestamped events"
_TOTALS = frozenset({"total", "totals", "grand total", "sum", "mean", "average"})


@dataclass
class RawStays:
    columns: Columns
    numbers: np.ndarray  # (variables, rows), in the order of `columns.schema`; NaN where absent.
    lines: np.ndarray  # (rows,)
    input_rows: np.ndarray  # (rows,) each row's position in the input.
    offsets: np.ndarray  # (stays + 1,)
    ids: list[str]
    faults: list[Fault]
    texts: dict[str, np.ndarray] = field(default_factory=dict)  # A column -> each stay's first value, or "".
    bounded: collections.Counter[str] = field(default_factory=collections.Counter)  # Cells such as "<0.01".

    def column(self, name: str) -> np.ndarray:
        return self.numbers[self.columns.schema.index(name)]

    @functools.cached_property
    def stay_of_row(self) -> np.ndarray:
        return np.repeat(np.arange(len(self.ids)), np.diff(self.offsets))

    def reorder(self, order: np.ndarray) -> None:
        self.numbers, self.lines, self.input_rows = (
            self.numbers.take(order, 1),
            self.lines[order],
            self.input_rows[order],
        )

    def flag(self, wrong: np.ndarray, name: str, *cause: str | Setting) -> None:
        """Note a fault in these rows of a variable or a column. Braces in the cause stand for the value."""
        if not wrong.any():
            return
        details = None
        if found := self.columns.found.get(name):
            name, details = found.column, self.column(name)
        earlier = [fault.lines for fault in self.faults if fault.column == name]  # A cell's first fault is the cause.
        if (wrong := wrong & ~np.isin(self.lines, np.concatenate([[], *earlier]))).any():
            self.faults.append(Fault(self.lines[wrong], name, cause, None if details is None else details[wrong]))


def stays_of_table(frames: Sequence["pl.DataFrame"], columns: Columns, name: str, faults: list[Fault]) -> RawStays:
    """Group a table's rows by the column that names the stay. Without one they are a single stay, called `name`."""
    if not columns.stay:
        stays = gather(frames, columns, [name], np.zeros(sum(map(len, frames)), int), faults)
        for column in columns.may_name_stays:
            _watch(stays, column, *_runs(frames, column))
        return stays
    names, lengths = _runs(frames, columns.stay)
    code_of: dict[str, int] = {}
    codes = np.repeat([code_of.setdefault(name, len(code_of)) for name in names], lengths)
    stays = gather(frames, columns, list(code_of), codes, faults)
    for is_wrong, cause in (
        (lambda name: not name, "the patient is not named"),
        (lambda name: name.lower() in _TOTALS, "this looks like a row of totals; remove it"),
        (lambda name: "\N{REPLACEMENT CHARACTER}" in name, "the identifier is not UTF-8 text; save the file as UTF-8"),
    ):
        if any(wrong := list(map(is_wrong, stays.ids))):
            stays.flag(np.array(wrong)[stays.stay_of_row], columns.stay, cause)
    if plain(columns.stay) == "id" and not columns.wanted.mapping.patient_column and len(code_of) == len(codes) > 1:
        ways = Setting("ignore", columns.stay), " or ", Setting("patient_column", columns.stay)
        stays.flag(stays.input_rows == 0, columns.stay, "it may number rows or patients; say which with ", *ways)
    return stays


def _runs(frames: Sequence["pl.DataFrame"], column: str) -> tuple[list[str], np.ndarray]:
    runs = [frame[column].rle().struct.unnest() for frame in frames]
    names = [name for run in runs for name in as_text(run["value"]).fill_null("").to_list()]
    return names, np.concatenate([run["len"].to_numpy() for run in runs]).astype(int)


def _watch(stays: RawStays, column: str, names: list[str], lengths: np.ndarray) -> None:
    """A column with a few values, each in one run of rows, names stays as likely as not."""
    if 1 < len(set(names)) == len(names) < len(stays.lines) and all(names):
        ways = Setting("patient_column", column, likely=True), "; if not, pass over it with ", Setting("ignore", column)
        stays.flag(stays.input_rows == lengths[0], column, "a second patient may start here. If so, say ", *ways)


def gather(
    frames: Sequence["pl.DataFrame"], columns: Columns, ids: list[str], stay_of_row: np.ndarray, faults: list[Fault]
) -> RawStays:
    """Read the frames' numbers, and put each stay's rows together."""
    count = len(stay_of_row)
    lines = np.concatenate([frame[LINE].to_numpy() for frame in frames]).astype(np.int64)
    offsets = np.append(0, np.cumsum(np.bincount(stay_of_row)))
    stays = RawStays(columns, np.empty((len(columns.schema), count)), lines, np.arange(count), offsets, ids, faults)
    _read_numbers(frames, stays)
    if (stay_of_row[1:] < stay_of_row[:-1]).any():
        stays.reorder(np.argsort(stay_of_row, kind="stable"))
    for column in columns.kept.values():
        note_text(stays, frames, column)
    if columns.site:
        note_text(stays, frames, columns.site, "the patient is at two sites; give each stay an identifier of its own")
    if columns.subject:
        note_text(stays, frames, columns.subject, "the stay belongs to two people; give each an identifier of its own")
    return stays


def _read_numbers(frames: Sequence["pl.DataFrame"], stays: RawStays) -> None:
    import polars as pl

    columns, start = stays.columns, 0
    for frame in frames:
        frame = frame.with_columns(pl.col(pl.Float64).fill_null(np.nan))  # Twice as quick as column by column.
        rows, marks = slice(start, start + len(frame)), frame.get_column(MARK, default=None)
        start = rows.stop
        for variable, values in zip(columns.schema, stays.numbers, strict=True):
            if not (found := columns.found.get(variable.name)):
                values[rows] = np.nan
                continue
            numbers = read_series(frame.get_column(found.column), columns.rules[found.column], marks)
            values[rows] = numbers.values
            stays.bounded[variable.name] += int(np.count_nonzero(numbers.bounded))
            if numbers.causes and variable.is_measured and variable.name in columns.wanted.optional:
                values[rows][numbers.unreadable] = np.inf  # Nobody asked for it, so "3T" is merely impossible.
            elif numbers.causes:
                advice = (". ", *DECIMAL_ADVICE) * any(isinstance(cause, Doubt) for cause in numbers.causes)
                advice = advice or (_CLOCK_ADVICE,) * (variable.kind == "clock")
                lines = stays.lines[rows][numbers.unreadable]
                stays.faults.append(Fault(lines, found.column, ("{}", *advice), numbers.causes))


def note_text(stays: RawStays, frames: Sequence["pl.DataFrame"], column: str, if_it_varies: str = "") -> None:
    """Keep each stay's first value of a column."""
    names, lengths = _runs(frames, column)
    distinct, codes = np.unique(np.array(["", *names], dtype=object), return_inverse=True)
    codes = np.repeat(codes[1:], lengths)[stays.input_rows]
    filled = np.flatnonzero(codes)
    owners, first_filled = np.unique(stays.stay_of_row[filled], return_index=True)
    firsts = np.zeros(len(stays.ids), int)
    firsts[owners] = codes[filled[first_filled]]
    stays.texts[column] = distinct[firsts]
    if if_it_varies:
        stays.flag((codes > 0) & (codes != firsts[stays.stay_of_row]), column, if_it_varies)
