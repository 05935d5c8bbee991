"""The files behind a table's name, in a folder of tables."""

import re
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

from sepsiscast.errors import SepsiscastError
from sepsiscast.reading.folders import HIDDEN
from sepsiscast.reading.tables import PARQUET_SUFFIXES, Table

if TYPE_CHECKING:
    import polars as pl

_SUFFIXES = (*(f".{kind}{gz}" for kind in ("csv", "tsv", "psv", "txt") for gz in ("", ".gz")), *PARQUET_SUFFIXES)
_SHARD_NUMBER = r"[-_. ]?(part|shard|chunk)?[-_.]?\d[-_\d]*(of[-_\d]+)?(\.\w+)+"


class NoTableError(SepsiscastError):
    """A table that a mapping names is not there."""


def is_table(path: Path) -> bool:
    return path.name.lower().endswith(_SUFFIXES) and not path.name.startswith((*HIDDEN, "_")) and path.is_file()


def find_table(folder: Path, name: str) -> list[Path]:
    """`name` is a file, with or without its suffix and in any case; a folder of shards; or a pattern with a *.

    Numbered files, such as events_2.csv, are shards of the table too.
    """
    path = folder / name
    if "*" in name:
        found = sorted(filter(is_table, folder.glob(name.lstrip("/"))))
    else:
        names = {path.name.lower() + suffix for suffix in ("", *_SUFFIXES)}
        beside = sorted(path.parent.glob("*"))
        found = [near for near in beside if near.name.lower() in names]
        if len(found) > 1:
            raise SepsiscastError(f"{found[0]} and {found[1]} could each be the table {name!r}. Keep only one.")
        if found and found[0].is_dir():
            found = sorted(filter(is_table, found[0].rglob("*")))
        numbered = re.compile(re.escape(path.name) + _SHARD_NUMBER, re.IGNORECASE)
        found += [near for near in beside if numbered.fullmatch(near.name) and is_table(near)]
    if not found:
        raise NoTableError(f"{folder} has no table {name!r}, as CSV, TSV or Parquet.")
    return found


def read_whole(shards: Sequence[Any], columns: Sequence[str] | None = None) -> "pl.DataFrame":
    """A small table's files or frames, as one frame."""
    import polars as pl

    frames = []
    for table in map(Table, shards):
        wanted = [name for name in table.header if columns is None or name in columns]
        frames += [frame.select(wanted) for frame in table.frames(wanted)] or [pl.DataFrame(schema=wanted)]
    return pl.concat(frames, how="diagonal_relaxed")


def has_table(folder: Path, table: str) -> bool:
    try:
        return bool(find_table(folder, table))
    except NoTableError:
        return False
