"""An export's tables of events, under our names for their columns."""

import logging
import os
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import polars as pl

from sepsiscast.errors import SepsiscastError
from sepsiscast.events.cells import as_code
from sepsiscast.events.codebook import Codebook
from sepsiscast.events.table_columns import columns_for, name_unread, no_column, require_column
from sepsiscast.reading.finding import NoTableError, find_table
from sepsiscast.reading.identifiers import as_text
from sepsiscast.reading.numbers import MARK, NumberRule
from sepsiscast.reading.tables import Table
from sepsiscast.schema.layout import EventsTable
from sepsiscast.schema.mapping import Mapping

log = logging.getLogger(__name__)

_ROLES = "stay subject time date available end code value text unit route sample description aliases".split()
_TIME_OF_DAY = r"^\s*\d\d?:\d\d"


class TableShard(NamedTuple):
    """One file or frame of events."""

    name: str
    source: Any
    columns: dict[str, list[str]]  # Ours -> theirs.
    table: EventsTable
    decimal: str | None

    def frames(self, left_out: Counter[str]) -> Iterator[pl.DataFrame]:
        read = [*(name for names in self.columns.values() for name in names), *self.table.wide, *self.table.skip]
        values = self.columns.get("value") or self.columns.get("text", [])
        numbers = dict.fromkeys([*values, *self.table.wide], NumberRule(decimal=self.decimal))
        for frame in Table(self.source).frames(read, numbers):
            for column, pattern in self.table.skip.items():
                texts = as_text(frame[column]).fill_null("")
                frame = frame.filter(~texts.is_in([text for text in texts.unique() if re.search(pattern, text)]))
                left_out["row to skip"] += len(texts) - len(frame)
            ours = {role: _combined(frame, role, names) for role, names in self.columns.items()}
            if MARK in frame.columns:
                ours[MARK] = frame[MARK]
            if "date" in ours and "time" in ours and as_text(ours["time"]).str.contains(_TIME_OF_DAY).any():
                ours["time"] = as_text(ours["date"]) + " " + as_text(ours["time"])
            rows = pl.DataFrame(ours)
            if self.table.otherwise:
                rows = rows.with_columns(otherwise=pl.lit(self.table.otherwise))
            wide = [
                rows.with_columns(code=pl.lit(name), value=frame[name]).drop_nulls("value") for name in self.table.wide
            ]
            for long in wide or [rows]:
                yield _split(long, self.table.split) if self.table.split else long


def _split(rows: pl.DataFrame, split: dict[str, str]) -> pl.DataFrame:
    """A value such as 120/80 becomes a row for each of its parts, under that part's code."""
    rows = rows.with_columns(code=as_code(rows["code"]), value=pl.col("value").cast(pl.String))
    parts = [
        rows.filter(code=code).with_columns(
            code=pl.lit(name), value=pl.col("value").str.split("/").list.get(place, null_on_oob=True)
        )
        for code, names in split.items()
        for place, name in enumerate(names.split("/"))
    ]
    return pl.concat([rows.filter(~pl.col("code").is_in(list(split)).fill_null(False)), *parts])


def _combined(frame: pl.DataFrame, role: str, names: list[str]) -> pl.Series:
    if len(names) == 1:
        return frame[names[0]]
    if role != "code":
        return frame.select(pl.coalesce(frame[name] for name in names)).to_series()
    parts = [as_code(frame[name]) for name in names]
    return pl.select(pl.concat_str(parts, separator=" ", ignore_nulls=True)).to_series()


def shards_of(source: Any, name: str) -> list[Any]:
    if not isinstance(source, dict):
        return list(find_table(Path(source), name))
    if isinstance(source.get(name), str | os.PathLike):
        return list(find_table((path := Path(source[name])).parent, path.name))
    if not hasattr(type(source.get(name)), "columns"):
        raise NoTableError(f"The data has no table {name!r}. Give {{'stays': frame, 'events': frame}}.")
    return [source[name]]


def event_shards(source: Any, book: Codebook) -> list[TableShard]:
    shards = []
    for table in book.layout.events:
        try:
            shards += [_shard(part, table, book.mapping) for part in shards_of(source, table.file)]
        except NoTableError as error:
            if not table.optional:
                raise
            log.warning(f"{error} Labels go without what it holds.")
    return shards


def _shard(source: Any, table: EventsTable, mapping: Mapping) -> TableShard:
    origin = str(source) if isinstance(source, Path) else table.file
    header = [name for name in Table(source).header if name and not mapping.ignores(name)]
    roles = [*_ROLES, "admission"] if table.admission else _ROLES
    columns = {role: names for role in roles if (names := columns_for(header, role, getattr(table, role, ()), origin))}
    for name in {*table.wide, *table.skip} - set(header):
        raise SepsiscastError(no_column([name], header, origin))
    needed: list[Sequence[str]] = [("stay", "subject"), ("time", "date")]
    if not table.wide and not table.otherwise:
        needed += [("code",), ("value", "text", "route")]
    if table.split and not table.wide:
        needed += [("code",), ("value",)]
    for either in needed:
        require_column(either, columns, header, origin, "[[events]]")
    if table == EventsTable():
        name_unread(header, columns, origin)
    return TableShard(origin, source, columns, table, mapping.decimal)
