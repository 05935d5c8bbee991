"""Tables on disk, as CSV, TSV or Parquet."""

import contextlib
import re
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from sepsiscast.reading.tables import PARQUET_SUFFIXES
from sepsiscast.writing.files import check_replaceable, head, replacing

if TYPE_CHECKING:
    import polars as pl

Append = Callable[["pl.DataFrame"], None]

TABLE_SUFFIXES = (".csv", ".tsv", *PARQUET_SUFFIXES)
_FORMULA = r"^['=+\-@\t\r]"  # A leading apostrophe is escaped too, so that no two identifiers merge.


def as_written(text: str) -> str:
    """Text as a CSV holds it: behind an apostrophe, if a spreadsheet would run it as a formula."""
    return f"'{text}" if re.match(_FORMULA, text) else text


def check_table_path(
    path: Path, kind: str, is_own_header: Callable[[list[str]], bool], suffixes: Sequence[str] = TABLE_SUFFIXES
) -> None:
    check_replaceable(path, kind, lambda old: is_own_header(column_names(old)), suffixes)


def column_names(path: Path) -> list[str]:
    """The header of a table like those that are written here. Any other file gives names that match nothing."""
    import polars as pl

    if not head(path).startswith(b"PAR1"):
        with path.open("rb") as file:
            return re.split(r"[,\t]", file.readline(1 << 20).decode(errors="replace").rstrip("\r\n"))
    try:
        return pl.scan_parquet(path.absolute(), glob=False).collect_schema().names()
    except pl.exceptions.PolarsError:
        return []


@contextlib.contextmanager
def table_writer(path: Path) -> Iterator[Append]:
    """A function that appends a frame. One is in memory at a time, and the table appears only after the last."""
    with replacing(path) as draft:
        parts: list[Path] = []

        def append(frame: "pl.DataFrame") -> None:
            with _reporting(path):
                if path.suffix.lower() in PARQUET_SUFFIXES:
                    parts.append(draft.with_name(f"{len(parts)}.parquet"))
                    frame.write_parquet(parts[-1], compression="lz4", statistics=False)  # It is packed again.
                else:
                    _append_text(frame, draft)

        yield append
        with _reporting(path):
            _join(parts, draft)


def _append_text(frame: "pl.DataFrame", draft: Path) -> None:
    import polars as pl

    frame = frame.with_columns(pl.col(pl.String).str.replace(_FORMULA, "'$0"))
    frame = frame.rename({name: as_written(name) for name in frame.columns})
    separator = "\t" if draft.suffix.lower() == ".tsv" else ","
    with draft.open("ab") as file:
        file.write(frame.write_csv(include_header=file.tell() == 0, separator=separator).encode())


def _join(parts: list[Path], draft: Path) -> None:
    import polars as pl

    if parts:
        pl.scan_parquet(parts, glob=False).sink_parquet(draft)


@contextlib.contextmanager
def _reporting(path: Path) -> Iterator[None]:
    """Polars has its own errors for a full disk."""
    import polars as pl

    try:
        yield
    except pl.exceptions.PolarsError as error:
        raise OSError(None, str(error), str(path)) from error
