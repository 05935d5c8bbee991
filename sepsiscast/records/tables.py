"""One file or frame, which holds one patient or, with a patient column, many."""

import contextlib
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np

from sepsiscast.errors import RecordError
from sepsiscast.records import text
from sepsiscast.records.columns import Columns, Schema, match_columns
from sepsiscast.records.frames import frame_rows
from sepsiscast.records.rows import Rows, joined
from sepsiscast.records.stays import Stays, stays_of_table
from sepsiscast.schema.mapping import Mapping

PARQUET_SUFFIXES = (".parquet", ".pq")
_PARQUET_BLOCK_ROWS = 1 << 16


class Table:
    """A text file, a Parquet file, or a pandas or Polars frame."""

    def __init__(self, source: Any, schema: Schema, declared: Mapping) -> None:
        self._source, self._declared = source, declared
        is_file = isinstance(source, Path)
        self.origin = str(source) if is_file else "the data"
        self.name = source.stem if is_file else "data"
        self._is_text = is_file and source.suffix.lower() not in PARQUET_SUFFIXES
        self.is_small = self._is_text and source.stat().st_size <= text.BLOCK_CHARACTERS
        with self._naming_errors():
            if self._is_text:
                with text.open_text(source) as stream:
                    self.columns = text.read_header(stream, schema, declared)[0].columns
            else:
                header = self._scan().collect_schema().names() if is_file else list(map(str, source.columns))
                self.columns = match_columns(header, schema, declared)
            if len(self.columns.patients) > 1:
                names = " and ".join(repr(self.columns.header[position]) for position in self.columns.patients)
                raise RecordError(f"{names} could each name the ICU stay. Choose one with --patient-column.")

    def stays(self) -> Iterator[Stays]:
        """The table in runs of rows that hold whole patients: short runs, where a patient's rows are adjacent."""
        place_word, is_empty = "line" if self._is_text else "row", True
        for rows in self._runs():
            yield stays_of_table(rows, self.columns, self.origin, self.name, place_word)
            is_empty = False
        if is_empty:
            raise RecordError(f"{self.origin}: there are no rows below the header.")

    def _runs(self) -> Iterator[Rows]:
        last_row = self._last_rows()
        held: list[Rows] = []
        start = reach = 0
        for block in self._blocks(self.columns):
            if last_row:
                ends = np.array([last_row.get(name, 0) for name in block.texts[self.columns.patients[0]]])
                reaches = np.maximum(np.maximum.accumulate(ends), reach)
                whole = np.flatnonzero(reaches == np.arange(start, start + len(ends)))
                start, reach = start + len(ends), reaches[-1]
                if len(whole):
                    yield joined([*held, block.part(slice(whole[-1] + 1))])
                    held, block = [], block.part(slice(whole[-1] + 1, None))
            if len(block.places):
                held.append(block)
        if held:
            yield joined(held)

    def _last_rows(self) -> dict[str, int]:
        """Where each patient ends, from a first pass over the identifiers alone."""
        last_row: dict[str, int] = {}
        if self.columns.patients and isinstance(self._source, Path) and not self.is_small:
            start = 0
            for block in self._blocks(self.columns._replace(schema=Schema((), ()), found={}, site=None)):
                names = block.texts[self.columns.patients[0]]
                last_row.update(zip(names, range(start, start + len(names)), strict=True))
                start += len(names)
        return last_row

    def _blocks(self, columns: Columns) -> Iterator[Rows]:
        with self._naming_errors():
            yield from (rows for rows in self._read(columns) if len(rows.places))

    def _read(self, columns: Columns) -> Iterator[Rows]:
        if self._is_text:
            with text.open_text(self._source) as stream:
                layout, first_line = text.read_header(stream, self.columns.schema, self._declared)
                for block, line in text.blocks(stream, first_line):
                    yield text.parse(block, layout._replace(columns=columns), line)
        elif isinstance(self._source, Path):
            start = 0
            while len(frame := self._scan().slice(start, _PARQUET_BLOCK_ROWS).collect()):
                yield frame_rows(frame, columns, start + 1)
                start += len(frame)
        else:
            yield frame_rows(self._source, columns)

    def _scan(self) -> Any:
        import polars as pl

        return pl.scan_parquet(self._source.absolute(), glob=False)

    @contextlib.contextmanager
    def _naming_errors(self) -> Iterator[None]:
        try:
            yield
        except RecordError as error:
            raise RecordError(f"{self.origin}: {error}") from error
        except Exception as error:
            if not type(error).__module__.startswith("polars"):
                raise
            raise RecordError(f"{self.origin}: it is not a readable Parquet file ({error}).") from error
