"""One table, whatever holds it, as a header and a run of frames."""

import contextlib
import itertools
import os
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

from sepsiscast.errors import SepsiscastError, all_of
from sepsiscast.reading import delimited
from sepsiscast.reading.faults import LINE, Fault, errors_of
from sepsiscast.reading.frames import from_pandas
from sepsiscast.reading.header import Header, IsName, find_header
from sepsiscast.reading.marks import mark_shown, with_marks
from sepsiscast.reading.numbers import NumberRule
from sepsiscast.reading.quotes import ends_inside_quotes, regular
from sepsiscast.reading.text import pieces

if TYPE_CHECKING:
    import polars as pl

PARQUET_SUFFIXES = (".parquet", ".pq")
PIECE_BYTES = 1 << 22
PIECE_ROWS = 1 << 16
_START_BYTES = 1 << 18


class Table:
    """A text file, a Parquet file, or a pandas or Polars frame, lazy or not.

    `is_name` tells which cells are the names of columns, so that a title above the header can be passed over.
    """

    def __init__(self, source: Any, is_name: IsName | None = None) -> None:
        if hasattr(source, "iloc") and (levels := set(source.index.names) - {None, *source.columns}):
            source = source.reset_index(sorted(levels, key=str))  # pandas users keep the stay and the hour there.
        self._source, self._is_name = source, is_name or (lambda cell: cell.strip()[:1].isalpha())
        self._path = os.fspath(source) if isinstance(source, str | os.PathLike) else ""
        self.origin = self._path or "the data"
        self._is_text = bool(self._path) and not self._path.lower().endswith(PARQUET_SUFFIXES)
        self.place_word = "line" if self._is_text else "row"
        with self._naming_errors():
            if self._is_text:
                start = next(pieces(self._path, _START_BYTES), b"")
                self.header = find_header(start, self._is_name)[0].names
            else:
                names = list(source.columns) if hasattr(source, "iloc") else self._lazy().collect_schema().names()
                self.header = tuple(str(name).strip() for name in names)

    def frames(
        self, columns: Sequence[str], rules: dict[str, NumberRule] | None = None, faults: list[Fault] | None = None
    ) -> Iterator["pl.DataFrame"]:
        """These columns and LINE, a few megabytes at a time. Those with `rules` are meant for `read_series`.

        A line that cannot be parsed goes in `faults`, or else is refused.
        """
        columns = list(dict.fromkeys(columns))
        with self._naming_errors():
            for frame, found in (self._text_frames if self._is_text else self._typed_frames)(columns, rules or {}):
                if faults is not None:
                    faults += found
                elif found:
                    raise all_of(errors_of(found, self.place_word))
                if len(frame):
                    yield frame

    def _text_frames(self, columns: list[str], rules: dict[str, NumberRule]) -> Iterator[tuple[Any, list[Fault]]]:
        texts = pieces(self._path, PIECE_BYTES)
        header, text = find_header(next(texts, b""), self._is_name)
        line, mark = header.number + 1, None
        for following in itertools.chain(texts, [b""]):
            if following and ends_inside_quotes(text, header):
                text += following
                continue
            text = regular(text, header, line)
            frame, faults, (_, line) = delimited.parse([text], header, columns, rules, line, mark or "")
            yield frame, faults
            if following and rules and mark is None:
                mark = _first_mark(text, header, list(rules))
            text = following

    def _typed_frames(self, columns: list[str], rules: dict[str, NumberRule]) -> Iterator[tuple[Any, list[Fault]]]:
        import polars as pl

        positions = {name: self.header.index(name) for name in columns}
        if hasattr(self._source, "iloc"):
            lazy = pl.LazyFrame({name: from_pandas(self._source.iloc[:, at]) for name, at in positions.items()})
        else:
            lazy = self._lazy().select(pl.nth(list(positions.values())))
        # Each step in a lazy query would hold a few hundred megabytes of rows, so parts are named and numbered here.
        parts, line = lazy.collect_batches(chunk_size=PIECE_ROWS) if self._path else [lazy.collect()], 1
        for part in parts:
            part.columns = columns
            part, line = with_marks(part.with_row_index(LINE, line), rules), line + len(part)
            yield from ((piece, []) for piece in part.iter_slices(PIECE_ROWS))

    def _lazy(self) -> "pl.LazyFrame":
        import polars as pl

        # Polars would otherwise panic at a zone such as +05:30, even in a column that is not read.
        os.environ.setdefault("POLARS_IGNORE_TIMEZONE_PARSE_ERROR", "1")
        return pl.scan_parquet(Path(self._path).absolute(), glob=False) if self._path else self._source.lazy()

    @contextlib.contextmanager
    def _naming_errors(self) -> Iterator[None]:
        try:
            yield
        except SepsiscastError as error:
            raise error.at(self.origin) from error
        except BaseException as error:  # A panic is no Exception.
            if not type(error).__module__.startswith(("polars", "pyo3")):
                raise
            kind = "Parquet file" if self._path and not self._is_text else "table"
            raise SepsiscastError(f"{self.origin}: it is not a readable {kind} ({error}).") from error


def _first_mark(text: bytes, header: Header, columns: list[str]) -> str:
    """The decimal mark that a table's first rows show. It holds for the later pieces."""
    start = text[: text.find(b"\n", _START_BYTES) + 1 or None]
    cells = delimited.parse([text if ends_inside_quotes(start, header) else start], header, columns, {})[0]
    return cells.select(mark_shown(columns).drop_nulls().first()).item() or ""
