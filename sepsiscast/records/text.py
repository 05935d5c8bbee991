"""Delimited text: finding the header, and parsing the lines below it."""

import contextlib
import csv
import functools
import io
import json
import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple, TextIO

import numpy as np

from sepsiscast.errors import RecordError
from sepsiscast.records.columns import Columns, Schema, lookalike, match_columns
from sepsiscast.records.rows import Rows, text_positions, to_rows
from sepsiscast.schema.mapping import Mapping
from sepsiscast.schema.variables import SYNONYMS

if TYPE_CHECKING:
    import polars as pl

LONGEST_LINE = 100_000
_LINES_ABOVE_HEADER = 50
_SEPARATORS = "|,;\t "
BLOCK_CHARACTERS = 1 << 22
_WORTH_POLARS = 1 << 15  # Below this many characters, the csv module is done before Polars has started.
_BINARY = re.compile(r"[\x00-\x08\x0e-\x1f]")
_USUAL_MISSING = ["NA", "null", "NULL"]


class Layout(NamedTuple):
    separator: str
    columns: Columns


def open_text(path: str | Path) -> TextIO:
    """Lines end in a newline whatever the file uses. Bytes that are not text matter only in cells we read."""
    raw = open(path, "rb")  # noqa: SIM115 (the wrapper closes it)
    return io.TextIOWrapper(raw, json.detect_encoding(raw.peek(4)[:4]), errors="replace")


def split_file(content: bytes, schema: Schema, declared: Mapping) -> tuple[Layout, str, int]:
    """A whole small file's header, the text below it, and that text's first line number."""
    text = content.decode(json.detect_encoding(content), "replace")
    first, _, body = text.partition("\n")
    if "\r" not in text and len(first) < LONGEST_LINE:  # As most are: no stream is needed to find the header.
        _, layout = _as_header(first + "\n", schema, declared)
        if isinstance(layout, Layout):
            return layout, body, 2
    stream = io.StringIO(text, newline=None)
    layout, first_line = read_header(stream, schema, declared)
    return layout, stream.read(), first_line


def read_header(stream: TextIO, schema: Schema, declared: Mapping) -> tuple[Layout, int]:
    """Read up to and including the header. Returns it, and the number of the next line."""
    likeliest: tuple[int, int, RecordError | None] = (0, 0, None)
    for number in range(1, _LINES_ABOVE_HEADER + 2):
        line = stream.readline(LONGEST_LINE + 1)
        if not line:
            break
        check_line_lengths(line, number)
        likeness, outcome = _as_header(line, schema, declared)
        if isinstance(outcome, Layout):
            return outcome, number + 1
        if likeness > likeliest[0]:
            likeliest = (likeness, number, outcome)
    if likeliest[2]:
        raise RecordError(f"line {likeliest[1]}: {likeliest[2]}")
    if number == 1:
        raise RecordError("the file is empty.")
    raise RecordError(f"there is no header: no line names the columns, such as {schema.needs[0][0]}.")


@functools.lru_cache(maxsize=64)
def _as_header(line: str, schema: Schema, declared: Mapping) -> tuple[int, Layout | RecordError]:
    """How much a line is like a header, and its layout or why it has none."""
    splits: dict[str, list[str]] = {separator: next(_reader([line], separator), []) for separator in _SEPARATORS}
    known = {separator: sum(bool(declared.meaning(cell)) for cell in cells) for separator, cells in splits.items()}
    # Spaces separate only where nothing else does: "Temp C|HR bpm" has two columns.
    candidates = [separator for separator in _SEPARATORS[:-1] if len(splits[separator]) > 1] or [" ", "|"]
    separator = max(candidates, key=lambda separator: (known[separator], len(splits[separator])))
    try:
        return 0, Layout(separator, match_columns(splits[separator], schema, declared))
    except RecordError as error:
        if _BINARY.search(line):
            return 0, error
        words = [cell for cell in splits[separator][:100] if cell[:1].isalpha()]
        return sum(bool(declared.meaning(word) or lookalike(word, SYNONYMS)) for word in words), error


def _reader(lines: Sequence[str] | TextIO, separator: str) -> Any:
    return csv.reader(lines, delimiter=separator, skipinitialspace=True)


def check_line_lengths(text: str, first_line: int) -> None:
    start = 0
    while len(text) - start > LONGEST_LINE:
        end = text.rfind("\n", start, start + LONGEST_LINE + 1)
        if end < 0:
            line = first_line + text.count("\n", 0, start)
            raise RecordError(f"line {line} is longer than the limit of {LONGEST_LINE:,} characters.")
        start = end + 1


def blocks(stream: TextIO, first_line: int) -> Iterator[tuple[str, int]]:
    """The rest of the stream in pieces of whole rows, each with the number of its first line."""
    while text := stream.read(BLOCK_CHARACTERS):
        text += stream.readline(LONGEST_LINE + 1)
        inside_quotes, rest = text.count('"') % 2, ""
        while inside_quotes and len(rest) < LONGEST_LINE and (line := stream.readline(LONGEST_LINE + 1)):
            inside_quotes ^= line.count('"') % 2
            rest += line
        text += rest
        check_line_lengths(text, first_line)
        yield text, first_line
        first_line += text.count("\n")


def parse(text: str, layout: Layout, first_line: int) -> Rows:
    rows = parse_regular(text, layout, first_line)
    return rows if rows is not None else parse_any(text, layout, first_line)


def parse_regular(text: str, layout: Layout, first_line: int) -> Rows | None:
    """The fast path: one full row a line, and plain numbers. None for any other text."""
    if len(text) < _WORTH_POLARS or layout.separator == " ":
        return None
    columns = layout.columns
    body = (text if text[-1] == "\n" != text[-2] else text.rstrip("\n") + "\n").encode()
    codes = np.frombuffer(body, np.uint8)
    height = np.count_nonzero(codes == ord("\n"))
    if np.count_nonzero(codes == ord(layout.separator)) != height * (len(columns.header) - 1):
        return None
    wanted = [*columns.found, *text_positions(columns)]
    frame = _whole_rows(body, layout, wanted)
    if frame is None or frame.height != height:
        return None
    cells = {position: frame.get_column(str(position)).to_numpy() for position in wanted}
    return to_rows(dict(cells), np.arange(first_line, first_line + height), columns, "line")


def _whole_rows(body: bytes, layout: Layout, wanted: list[int]) -> "pl.DataFrame | None":
    """For text with the right number of separators in all, where a short row therefore means a long one too."""
    import polars as pl

    width, found = len(layout.columns.header), layout.columns.found
    types = {str(position): pl.Float64 if position in found else pl.String for position in range(width)}
    read = functools.partial(pl.read_csv, body, has_header=False, separator=layout.separator, schema=types)
    with contextlib.suppress(pl.exceptions.PolarsError):
        frame = read(columns=sorted({*wanted, width - 1}))
        if not frame.get_column(str(width - 1)).has_nulls():  # So no row is short or blank.
            return frame
    with contextlib.suppress(pl.exceptions.PolarsError):
        frame = read(null_values=_USUAL_MISSING)  # Slower, but with every column read a long row is refused.
        if not frame.select(pl.all_horizontal(pl.all().is_null()).any()).item():
            return frame
    return None


def parse_any(text: str, layout: Layout, first_line: int) -> Rows:
    """The careful path: blank rows, words, decimal commas, and errors that name their line."""
    header = layout.columns.header
    width = len(header)
    named = max(position for position, name in enumerate(header) if name) + 1
    reader = _reader(io.StringIO(text), layout.separator)
    rows, places = [], []
    line = first_line
    try:
        for row in reader:
            is_blank = not "".join(row).strip()
            if not is_blank and tuple(row) != header:  # Files joined end to end repeat their header.
                if len(row) < named or "".join(row[width:]).strip():
                    raise RecordError(
                        f"line {line} has {len(row)} cells and the header has {width}, so its columns are in "
                        "doubt. Look for a cut-off line, an open quote, or a separator inside a value."
                    )
                rows.append(row)
                places.append(line)
            line = first_line + reader.line_num
    except csv.Error as error:
        raise RecordError(f"line {line}: {error}. Look for a quote that is never closed.") from error
    cells = dict(enumerate(zip(*rows, strict=False))) if rows else dict.fromkeys(range(width), ())
    return to_rows(dict(cells), np.array(places, dtype=int), layout.columns, "line")
