"""An export's table of stays, under our names for its columns."""

from pathlib import Path
from typing import Any

import polars as pl

from sepsiscast.errors import SepsiscastError
from sepsiscast.events.codebook import Codebook
from sepsiscast.events.stays import KEPT, STAY_COLUMNS, stay_variable_in, stay_variables
from sepsiscast.events.table_columns import columns_for, name_unread, require_column
from sepsiscast.events.tables import shards_of
from sepsiscast.reading.finding import read_whole
from sepsiscast.reading.identifiers import as_key
from sepsiscast.reading.marks import with_marks
from sepsiscast.schema.layout import StaysTable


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
    for name in frame.columns:
        try:
            variable = stay_variable_in(name, book)
        except SepsiscastError as error:
            raise error.at(origin) from error
        if variable and variable in columns:
            raise SepsiscastError(f"{origin}: two columns could be {variable}: {columns[variable][0]} and {name}.")
        columns |= {variable: [name]} if variable else {}
    columns |= {KEPT + name: columns_for(frame.columns, name, [name], origin) for name in mapping.kept}
    columns = {ours: theirs for ours, theirs in columns.items() if theirs}
    for role in ("stay", "admitted"):
        require_column([role], columns, frame.columns, origin, "[stays]")
    if table == StaysTable():
        name_unread(frame.columns, columns, origin)
    rules = {each.name: book.rule_for(each.name) for each in stay_variables(book) if each.name in columns}
    return with_marks(pl.DataFrame({ours: frame[theirs] for ours, [theirs] in columns.items()}), rules)
