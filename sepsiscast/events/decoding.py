"""Rows of an `events` table, as written, to concepts, numbers in our units and instants. One row at a time."""

import zlib
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import polars as pl

from sepsiscast.events.cells import as_code
from sepsiscast.events.codebook import OF_THE_STAY, PASSED_OVER, UNKNOWN_UNIT, UNMAPPED, Codebook, Meaning, Written
from sepsiscast.events.distinct import factorised
from sepsiscast.events.stamps import NEVER
from sepsiscast.events.times import Times, no_times, read_times
from sepsiscast.reading.identifiers import MISSING, as_text, key_of
from sepsiscast.reading.numbers import MARK, Doubt, as_word, read_series
from sepsiscast.records.cleaning import converted
from sepsiscast.schema.concepts import ANTIBIOTICS, CULTURES, TREATMENTS, YES_OR_NO
from sepsiscast.schema.layout import Code

NO_TIME, UNREADABLE_TIME, NO_TIME_OF_DAY = "no time", "unreadable time", "date with no time of day"
NO_VALUE, NOT_A_NUMBER, IMPOSSIBLE = "no value", "not a number", "impossible value"
AMBIGUOUS = "number that can be read in two ways"
CAUSES = (
    None,
    UNMAPPED,
    PASSED_OVER,
    OF_THE_STAY,
    UNKNOWN_UNIT,
    NO_TIME,
    UNREADABLE_TIME,
    NO_TIME_OF_DAY,
    NO_VALUE,
    NOT_A_NUMBER,
    AMBIGUOUS,
    IMPOSSIBLE,
)
EVENT_TIMES = ("time", "available", "end")
TIME_ROLES = (*EVENT_TIMES, "date")


class Kinds(NamedTuple):
    """The distinct things that some rows say about themselves, and which of them each row says."""

    written: list[Written]
    meanings: list[Meaning]
    of_row: np.ndarray

    def each_row(self, of_kind: Sequence[object], dtype: type = float) -> np.ndarray:
        return np.array(of_kind, dtype=dtype)[self.of_row]


class Decoded(NamedTuple):
    """Each of shape (rows,). Times are microseconds."""

    cause: np.ndarray  # A position in CAUSES: 0 for a row that can be used.
    concept: np.ndarray
    value: np.ndarray  # In our unit.
    as_written: np.ndarray
    time: np.ndarray
    available: np.ndarray  # Never before `time`.
    end: np.ndarray  # Never before `time`.
    tag: np.ndarray
    zoned: np.ndarray  # Whether any of its times is a true instant ...
    unzoned: np.ndarray  # ... and whether any is not.


def kinds_of(frame: pl.DataFrame, book: Codebook) -> Kinds:
    distinct, of_row = factorised(frame[[name for name in Written._fields if name in frame.columns]])
    texts = {column.name: (as_code if column.name == "code" else as_text)(column).to_list() for column in distinct}
    written = [Written(**dict(zip(texts, row, strict=True))) for row in zip(*texts.values(), strict=True)]
    return Kinds(written, [book.meaning(kind) for kind in written], of_row)


def decode(frame: pl.DataFrame, book: Codebook, kinds: Kinds | None = None) -> Decoded:
    """A bad row is given a cause, and never stops the rest. The frame has at least one row."""
    kinds = kinds or kinds_of(frame, book)
    concept = kinds.each_row([max(meaning.concept, 0) for meaning in kinds.meanings], np.int16)
    time, available, end = (times_of(frame, name, book) for name in EVENT_TIMES)
    if "date" in frame.columns:
        date, dated = times_of(frame, "date", book), (time.micros == NEVER) & ~time.unreadable
        time = Times(*(np.where(dated, *pair) for pair in zip(date._replace(date_only=dated), time, strict=True)))
    ends = np.maximum(time.micros, end.latest())

    values = _values(frame, book, kinds)
    cause = values.cause
    cause[time.micros == NEVER] = CAUSES.index(NO_TIME)
    cause[time.unreadable | available.unreadable | end.unreadable] = CAUSES.index(UNREADABLE_TIME)
    if time.date_only.any():
        names = np.array(book.concepts.names)
        cause[time.date_only & ~np.isin(names, TREATMENTS)[concept]] = CAUSES.index(NO_TIME_OF_DAY)
        ends = np.where(np.isin(names, CULTURES)[concept], np.maximum(time.latest(), ends), ends)
    if any(meaning.cause for meaning in kinds.meanings):
        of_kind = kinds.each_row([CAUSES.index(meaning.cause) for meaning in kinds.meanings], np.int8)
        cause = np.where(of_kind, of_kind, cause)

    tag = kinds.each_row([zlib.crc32((kind.code or "").encode()) >> 1 for kind in kinds.written], np.int32)
    if (samples := frame.get_column("sample", default=None)) is not None:
        tag = np.where(samples.is_null().to_numpy(), tag, (samples.hash().to_numpy() >> 33).astype(np.int32))
    if "admission" in frame.columns:
        tag = np.where(frame["admission"].is_null().to_numpy(), ~tag, tag)
    return Decoded(
        cause,
        concept,
        values.ours,
        values.as_written,
        time.micros,
        np.maximum(time.micros, available.latest()),
        ends,
        tag,
        time.are_zoned() | available.are_zoned() | end.are_zoned(),
        time.are_unzoned() | available.are_unzoned() | end.are_unzoned(),
    )


def times_of(frame: pl.DataFrame, name: str, book: Codebook) -> Times:
    return read_times(frame[name], book.layout) if name in frame.columns else no_times(len(frame))


class _Values(NamedTuple):
    ours: np.ndarray
    as_written: np.ndarray
    cause: np.ndarray


def _values(frame: pl.DataFrame, book: Codebook, kinds: Kinds) -> _Values:
    """Text repeats itself a great deal, so each distinct cell of each kind is read once."""
    columns = [frame[name] for name in ("value", "text", MARK) if name in frame.columns]
    cells, of_row = factorised(pl.DataFrame([pl.Series("kind", kinds.of_row), *columns]))
    kinds = kinds._replace(of_row=cells["kind"].to_numpy())
    numbers, cause = _numbers(cells, book, kinds)
    concepts, _, scales, offsets, stated, _ = zip(*kinds.meanings, strict=True)
    ours = converted(numbers, kinds.each_row(scales), kinds.each_row(offsets))
    ours = book.cleaner.clean_values(ours, np.maximum(kinds.each_row(concepts, int), 0), kinds.each_row(stated, bool))
    cause = np.where(np.isnan(numbers), cause, np.where(np.isnan(ours), CAUSES.index(IMPOSSIBLE), 0)).astype(np.int8)
    return _Values(ours[of_row], numbers[of_row], cause[of_row])


def _numbers(cells: pl.DataFrame, book: Codebook, kinds: Kinds) -> tuple[np.ndarray, np.ndarray]:
    """Each row's number as it is written, from `value` or else from `text`; and the cause, where there is none."""
    numbers, cause = np.full(len(cells), np.nan), np.full(len(cells), CAUSES.index(NO_VALUE))
    columns = [cells[name] for name in ("value", "text") if name in cells.columns]
    marks = cells.get_column(MARK, default=None)
    rules = kinds.each_row([book.rule_of[meaning.concept] for meaning in kinds.meanings], int)
    for column in columns:
        wanted = np.isnan(numbers) & column.is_not_null().to_numpy()
        for rule in np.unique(rules[wanted]).tolist():
            rows = np.flatnonzero(wanted & (rules == rule))
            read = read_series(column.gather(rows), book.rules[rule], marks if marks is None else marks.gather(rows))
            numbers[rows] = read.values
            why = [AMBIGUOUS if isinstance(error, Doubt) else NOT_A_NUMBER for error in read.causes]
            cause[rows[read.unreadable]] = list(map(CAUSES.index, why))

    def holds(concepts: tuple[str, ...]) -> np.ndarray:
        return kinds.each_row(
            [not each.cause and book.concepts.names[each.concept] in concepts for each in kinds.meanings], bool
        )

    is_bare = np.logical_and.reduce([column.is_null().to_numpy() for column in columns])
    numbers[holds(YES_OR_NO) & is_bare] = 1  # A row that says no more than "ventilation" says yes.
    has_words = [bool(each.entry.values) or each.entry.otherwise is not None for each in kinds.meanings]
    if any(has_words):
        rows = np.flatnonzero(kinds.each_row(has_words, bool))
        for row, *texts in zip(rows, *(column.gather(rows) for column in reversed(columns)), strict=True):
            if (number := _number_for(texts, kinds.meanings[kinds.of_row[row]].entry)) is not None:
                numbers[row], cause[row] = number, CAUSES.index(NO_VALUE)
    numbers[is_withheld := holds(ANTIBIOTICS) & (numbers == 0)] = np.nan
    numbers[holds(TREATMENTS) & ~is_withheld] = 1  # That it happened is all that counts.
    return numbers, cause


def _number_for(cells: Sequence[object], entry: Code) -> float | None:
    """What a code's entry makes of the words in a row."""
    said = next((key_of(as_word(str(cell))) for cell in cells if cell is not None), "")
    for words, number in entry.values.items():
        if key_of(as_word(words)) == said:
            return number
    return None if said in MISSING - {"none"} else entry.otherwise
