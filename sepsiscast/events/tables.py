"""An export that is a set of tables, under our names for their columns."""

import logging
import os
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import polars as pl

from sepsiscast.errors import SepsiscastError, Setting
from sepsiscast.events.codebook import Codebook
from sepsiscast.events.decoding import as_code, as_key
from sepsiscast.events.stays import KEPT, STAY_COLUMNS, STAY_TIMES, stay_variables
from sepsiscast.reading.finding import NoTableError, find_table, read_whole
from sepsiscast.reading.frames import as_text
from sepsiscast.reading.numbers import MARK, NumberRule
from sepsiscast.reading.tables import Table
from sepsiscast.schema.layout import EventsTable, StaysTable
from sepsiscast.schema.mapping import Mapping
from sepsiscast.schema.names import plain
from sepsiscast.schema.units import conversion
from sepsiscast.schema.variables import Variable

log = logging.getLogger(__name__)

_ROLES = "stay subject time date available end code value text unit route sample description aliases".split()
# Passing over a unit or a time of availability would change results, so their other usual names are known.
_OTHER_NAMES = {
    "time": "datetime timestamp charttime",
    "unit": "units uom valueuom valueunit valueunits unitofmeasure resultunit resultunits",
    "available": "availability storetime issued resulted resultedat resulttime reported reportedat",
    "admitted": "intime icuadmitted",
    "discharged": "outtime icudischarged dischargetime",
}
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
        numbers = dict.fromkeys([*self.columns.get("value", ()), *self.table.wide], NumberRule(decimal=self.decimal))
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


def _shards_of(source: Any, name: str) -> list[Any]:
    if not isinstance(source, dict):
        return list(find_table(Path(source), name))
    if isinstance(source.get(name), str | os.PathLike):
        return list(find_table((path := Path(source[name])).parent, path.name))
    if not hasattr(type(source.get(name)), "columns"):
        raise NoTableError(f"The data has no table {name!r}. Give {{'stays': frame, 'events': frame}}.")
    return [source[name]]


def usual_names(role: str) -> set[str]:
    endings = ("", "at", "time") if role in ("available", "end", *STAY_TIMES) else ("", "id")
    return {plain(role) + ending for ending in endings} | set(_OTHER_NAMES.get(role, "").split())


def _no_column(names: Sequence[str], header: Sequence[str], origin: str) -> str:
    return f"{origin} has no column {' or '.join(map(repr, names))}. Its columns are: {', '.join(header)}."


def _named(header: Sequence[str], role: str, names: Sequence[str], origin: str) -> list[str]:
    """The columns that a mapping names, or else the one with the usual name."""
    found = []
    for name in names or [role]:
        usual = {plain(name)} if names else usual_names(role)
        matches = [name] if name in header else [column for column in header if plain(column) in usual]
        if len(matches) > 1 or list(header).count(name) > 1:
            raise SepsiscastError(f"{origin}: two columns could be {role!r}: {' and '.join(matches)}.")
        if names and not matches:
            raise SepsiscastError(_no_column([name], header, origin))
        found += matches
    return found


def _require(roles: Sequence[str], found: dict[str, Any], header: Sequence[str], origin: str, section: str) -> None:
    if not found.keys() & roles:
        raise SepsiscastError(
            f'{_no_column(roles, header, origin)} Name yours in a mapping, under {section}, as in {roles[0]} = "YOURS".'
        )


def event_shards(source: Any, book: Codebook) -> list[TableShard]:
    shards = []
    for table in book.layout.events:
        try:
            shards += [_shard(part, table, book.mapping) for part in _shards_of(source, table.file)]
        except NoTableError as error:
            if not table.optional:
                raise
            log.warning(f"{error} Labels go without what it holds.")
    return shards


def _shard(source: Any, table: EventsTable, mapping: Mapping) -> TableShard:
    origin = str(source) if isinstance(source, Path) else table.file
    header = [name for name in Table(source).header if name and not mapping.ignores(name)]
    roles = [*_ROLES, "admission"] if table.admission else _ROLES
    columns = {role: names for role in roles if (names := _named(header, role, getattr(table, role, ()), origin))}
    for name in {*table.wide, *table.skip} - set(header):
        raise SepsiscastError(_no_column([name], header, origin))
    needed: list[Sequence[str]] = [("stay", "subject"), ("time", "date")]
    if not table.wide and not table.otherwise:
        needed += [("code",), ("value", "text", "route")]
    if table.split and not table.wide:
        needed += [("code",), ("value",)]
    for either in needed:
        _require(either, columns, header, origin, "[[events]]")
    if table == EventsTable():
        _name_unread(header, columns, origin)
    return TableShard(origin, source, columns, table, mapping.decimal)


def _name_unread(header: Sequence[str], columns: dict[str, list[str]], origin: str) -> None:
    """Where no mapping chose the columns, one of the others may be the unit, or the discharge, by another name."""
    if unread := [name for name in header if name != "id" and not any(name in names for names in columns.values())]:
        log.warning(f"{origin}: these columns are not read: {', '.join(unread)}.")


def _refuse_other_unit(column: str, variable: Variable, book: Codebook, origin: str) -> None:
    """A name such as Age_months is about to be replaced by ours."""
    unit = (found := book.mapping.match(column, book.schema)) and found.unit
    if unit and conversion(variable, unit) != (1, 0) and not book.mapping.unit_of(variable):
        raise SepsiscastError(
            f"{origin}: {column!r} is in {unit}. Say so with ", Setting("units", unit, variable.name), "."
        )


def stays_table(source: Any, book: Codebook) -> pl.DataFrame:
    """The stays, with what other tables add to them, under our names."""
    table, mapping = book.layout.stays, book.mapping
    frame = read_whole(_shards_of(source, table.file))
    origin = table.file if isinstance(source, dict) else str(Path(source) / table.file)
    for name, key in table.join.items():
        other = read_whole(_shards_of(source, name))
        [ours], [theirs] = _named(frame.columns, key, [key], origin), _named(other.columns, key, [key], name)
        added = [column for column in other.columns if column not in frame.columns and column != theirs]
        other = other.select(as_key(other[theirs]).alias(ours), *added).drop_nulls(ours).unique()
        if other[ours].is_duplicated().any():
            raise SepsiscastError(f"{name} has two different rows for one {key}, so it cannot be joined to the stays.")
        frame = frame.with_columns(as_key(frame[ours]).alias(ours)).join(other, ours, "left", maintain_order="left")

    frame = frame.drop(name for name in frame.columns if not name or mapping.ignores(name))
    chosen = vars(table) | {
        "stay": table.stay or mapping.patient_column or "",
        "site": table.site or mapping.site_column or "",
        "subject": table.subject or mapping.subject_column or "",
    }
    columns = {
        role: _named(frame.columns, role, [chosen[role]] if chosen[role] else [], origin) for role in STAY_COLUMNS
    }
    for variable in stay_variables(book):
        meant = [name for name in frame.columns if mapping.meaning(name, book.schema) == variable.name]
        columns[variable.name] = meant
        if len(columns[variable.name]) > 1:
            raise SepsiscastError(f"{origin}: two columns could be {variable.name}: {' and '.join(meant)}.")
        for name in meant:
            _refuse_other_unit(name, variable, book, origin)
    columns |= {KEPT + name: _named(frame.columns, name, [name], origin) for name in mapping.kept}
    columns = {ours: theirs for ours, theirs in columns.items() if theirs}
    for role in ("stay", "admitted"):
        _require([role], columns, frame.columns, origin, "[stays]")
    if table == StaysTable():
        _name_unread(frame.columns, columns, origin)
    return pl.DataFrame({ours: frame[theirs] for ours, [theirs] in columns.items()})
