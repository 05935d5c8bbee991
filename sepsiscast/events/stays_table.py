"""An export's table of stays, under our names for its columns."""

from pathlib import Path
from typing import Any

import polars as pl

from sepsiscast.errors import SepsiscastError, Setting
from sepsiscast.events.codebook import Codebook
from sepsiscast.events.decoding import as_key
from sepsiscast.events.stays import KEPT, STAY_COLUMNS, stay_variables
from sepsiscast.events.table_columns import columns_for, name_unread, require_column
from sepsiscast.events.tables import shards_of
from sepsiscast.reading.finding import read_whole
from sepsiscast.schema.layout import StaysTable
from sepsiscast.schema.units import conversion
from sepsiscast.schema.variables import Variable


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
    frame = read_whole(shards_of(source, table.file))
    origin = table.file if isinstance(source, dict) else str(Path(source) / table.file)
    for name, key in table.join.items():
        other = read_whole(shards_of(source, name))
        [ours], [theirs] = columns_for(frame.columns, key, [key], origin), columns_for(other.columns, key, [key], name)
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
        role: columns_for(frame.columns, role, [chosen[role]] if chosen[role] else [], origin) for role in STAY_COLUMNS
    }
    for variable in stay_variables(book):
        meant = [name for name in frame.columns if mapping.meaning(name, book.schema) == variable.name]
        columns[variable.name] = meant
        if len(columns[variable.name]) > 1:
            raise SepsiscastError(f"{origin}: two columns could be {variable.name}: {' and '.join(meant)}.")
        for name in meant:
            _refuse_other_unit(name, variable, book, origin)
    columns |= {KEPT + name: columns_for(frame.columns, name, [name], origin) for name in mapping.kept}
    columns = {ours: theirs for ours, theirs in columns.items() if theirs}
    for role in ("stay", "admitted"):
        require_column([role], columns, frame.columns, origin, "[stays]")
    if table == StaysTable():
        name_unread(frame.columns, columns, origin)
    return pl.DataFrame({ours: frame[theirs] for ours, [theirs] in columns.items()})
