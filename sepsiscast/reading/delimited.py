"""Delimited text. Polars parses it; this finds the header, and the rows that Polars would misread without a word."""

import contextlib
import csv
import functools
import re
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from sepsiscast.errors import SepsiscastError
from sepsiscast.reading.faults import LINE, Fault
from sepsiscast.reading.numbers import USUAL_MISSING, NumberRule, with_marks
from sepsiscast.reading.text import LONGEST_LINE

if TYPE_CHECKING:
    import polars as pl

_LINES_ABOVE_HEADER = 50
_TRIAL_ROWS = 1000
_NEWLINE, _QUOTE = b'\n"'
_TOO_LONG = f"is longer than the limit of {LONGEST_LINE:,} characters"
_RAGGED = "so its columns are in doubt. Look for a cut-off line, or a separator inside a value"
_SHOWS_COMMA = re.compile(rb"[^\n]*?\d,(\d\d?|\d{4,})(?![\d,])")
IsName = Callable[[str], bool]


class Header(NamedTuple):
    names: tuple[str, ...]
    separator: str
    line: bytes  # As written, without its newline.
    number: int


def find_header(text: bytes, is_name: IsName) -> tuple[Header, bytes]:
    """The line above the rows in which most cells are names, and the text below it."""
    if not text.strip():
        raise SepsiscastError("the file is empty.")
    lines, most, best = text.split(b"\n", _LINES_ABOVE_HEADER + 1), 0, None
    for number, line in enumerate(lines[:-1], 1):
        if len(line) > LONGEST_LINE:
            raise SepsiscastError(f"line {number} {_TOO_LONG}.")
        if re.search(rb"[\x00-\x08\x0e-\x1f]", line):
            break
        splits = {mark: next(csv.reader([line.decode()], delimiter=mark, skipinitialspace=True)) for mark in "|,;\t "}
        # Spaces separate only where nothing else does: "Temp C|HR bpm" has two columns.
        marks = [mark for mark in "|,;\t" if len(splits[mark]) > 1] or ["|", " "]
        known = {mark: sum(map(is_name, splits[mark][:1000])) for mark in marks}
        separator = max(marks, key=lambda mark: (known[mark], len(splits[mark]) * (mark != " ")))
        names = tuple(name.strip() for name in splits[separator])
        if most > 1 and any(name[:1].isdigit() for name in names) and known[separator] <= most:
            break
        is_all_words = len(names) > 1 and all(name[:1].isalpha() for name in names) and separator != " "
        if known[separator] > most or (is_all_words and not best):  # Names that we do not know can still be mapped.
            most, best = known[separator], Header(names, separator, line, number)
    if not best:
        raise SepsiscastError("there is no header: no line names the columns, or the file is not UTF-8 text.")
    return best, b"\n".join(lines[best.number :])


def ends_inside_quotes(text: bytes, header: Header) -> bool:
    tail = text[-LONGEST_LINE:]
    return _QUOTE in tail and bool(re.search(rb'[%b\n] *"(?:[^"]|"")*+\Z' % re.escape(header.separator.encode()), tail))


def regular(text: bytes, header: Header, first_line: int) -> bytes:
    """With single spaces, where they separate, and with quotes only around whole cells."""
    separator = header.separator.encode()
    if separator == b" ":
        text = re.sub(rb"(?m)^ +| +(?= |$)", b"", text)
    if _QUOTE not in text:
        return text
    codes = np.frombuffer(text, np.uint8)
    quotes = np.flatnonzero(codes == _QUOTE)
    neighbours = np.append(codes[quotes[::2] - 1], codes[quotes[1::2] + 1])
    in_one_line = not (np.searchsorted(quotes, np.flatnonzero(codes == _NEWLINE)) % 2).any()
    if in_one_line and _is_among(separator + b'\n"')[neighbours].all():
        return text

    def requote(cell: re.Match[bytes]) -> bytes:
        if cell[1] and not any(map(is_row, cell[1].split(b"\n")[1:])):
            return cell[1]
        if cell[1] or (cell[0].lstrip().startswith(b'"') and cell[0].count(b'"') % 2):
            line = first_line + text.count(b"\n", 0, cell.start())
            raise SepsiscastError(f"line {line} opens a quote that is not closed, and would swallow the rows below.")
        return b'"%b"' % cell[0].replace(b'"', b'""')

    def is_row(line: bytes) -> bool:
        cells = line.split(separator)
        return len(cells) == len(header.names) and any(cell.isdigit() or b"." in cell[:-1] for cell in cells)

    ends = re.escape(separator) + b"\n"
    well_quoted, any_other = rb' *("(?:[^"]|"")*+") *?(?=[%b])' % ends, rb'[^%b"]*+"[^%b]*' % (ends, ends)
    return re.sub(rb"(?<![^%b])(?:%b|%b)" % (ends, well_quoted, any_other), requote, text)


def parse(
    texts: Sequence[bytes],
    header: Header,
    columns: Sequence[str],
    rules: dict[str, NumberRule],
    first_line: int = 0,
    mark: str = "",
) -> tuple["pl.DataFrame", list[Fault], np.ndarray]:
    """Parse `regular` texts as one. Gives the rows, those left out as faulty, and the line at which each text starts.

    Columns that have a rule come as numbers if all of them are plain, and otherwise as text. `mark` is the decimal
    mark that earlier text has shown.
    """
    import polars as pl

    text, mark = b"".join(texts), mark or "?" * (header.separator == ";")
    breaks = np.flatnonzero(np.frombuffer(text, np.uint8) == _NEWLINE)
    firsts = first_line + np.searchsorted(breaks, np.cumsum([0, *map(len, texts)]))
    lines, is_kept, faults = _check_rows(text, breaks, header, firsts)
    positions = {header.names.index(name): name for name in columns}

    names = [positions.get(position, f"#{position}") for position in range(len(header.names))]
    gap = next((word for word in USUAL_MISSING if text.find((header.separator + word).encode(), 0, 20_000) > 0), None)

    def read(text: bytes, numbers: Sequence[str], has_commas: bool) -> pl.DataFrame:
        return pl.read_csv(
            text,
            has_header=False,
            separator=header.separator,
            schema={name: pl.Float64 if name in numbers else pl.String for name in names},
            columns=sorted(positions),
            null_values=dict.fromkeys(rules, gap) if gap and rules else None,
            quote_char='"' if _QUOTE in text else None,
            decimal_comma=has_commas,
            truncate_ragged_lines=True,
            extra_columns="ignore",
            missing_columns="insert",
            raise_if_empty=False,
        )

    frame, has_commas = None, header.separator != "," and b"," in text
    if not _has_doubts(text, texts, has_commas, mark, rules):
        with contextlib.suppress(pl.exceptions.PolarsError):
            if len(texts) == 1 and len(breaks) > 10 * _TRIAL_ROWS:  # A column with words fails soon, and cheaply.
                read(text[: breaks[_TRIAL_ROWS]], list(rules), has_commas)
            frame = read(text, list(rules), has_commas)
    frame = (read(text, [], False) if frame is None else frame).insert_column(0, pl.Series(LINE, lines))
    if not is_kept.all():
        frame, lines = frame.filter(is_kept), lines[is_kept]
    return with_marks(frame, rules, mark, np.searchsorted(firsts, lines, "right")), faults, firsts


def _has_doubts(text: bytes, texts: Sequence[bytes], has_commas: bool, mark: str, rules: dict[str, NumberRule]) -> bool:
    """Whether some mark might group thousands, so that Polars must not take each for a decimal one."""
    mark = next((rule.decimal for rule in rules.values() if rule.decimal), mark)
    if (has_commas or mark in (",", "?")) and b"." in text and re.search(rb"\.\d{3}(?!\d)", text):
        return True
    if not has_commas or mark == "," or (mark != "." and b"." not in text and all(map(_SHOWS_COMMA.match, texts))):
        return False
    return bool(re.search(rb",\d{3}(?!\d)", text))


def _check_rows(
    text: bytes, breaks: np.ndarray, header: Header, firsts: np.ndarray
) -> tuple[np.ndarray, np.ndarray, list[Fault]]:
    """Each row's line, whether to keep it, and the faults. Polars would fill a short row with empty cells."""
    codes, width = np.frombuffer(text, np.uint8), len(header.names)
    is_separator, rows = codes == ord(header.separator), np.arange(len(breaks))
    if _QUOTE in text:
        is_outside = ~np.logical_xor.accumulate(codes == _QUOTE)
        is_separator &= is_outside
        rows = rows[is_outside[breaks]]
    ends = breaks[rows]
    starts, lines = np.append(0, ends + 1)[:-1], np.append(0, rows + 1)[:-1] + firsts[0]
    cells = np.add.reduceat(is_separator.view(np.uint8), starts, dtype=np.uint16) + 1
    blanks = b' \t\n"' + header.separator.encode()
    may_be_blank = _is_among(blanks)[codes[starts]] & _is_among(blanks)[codes[ends - 1]]
    may_be_header = ends - starts == len(header.line)  # Files that were joined up repeat it.
    for at in (0, len(header.line) // 2, len(header.line) - 1):
        may_be_header[may_be_header] = codes[starts[may_be_header] + at] == header.line[at]
    is_long, is_ragged, is_blank = ends - starts > LONGEST_LINE, np.zeros(len(ends), bool), np.zeros(len(ends), bool)
    named = max(position for position, name in enumerate(header.names, 1) if name)
    for row in np.flatnonzero(((cells != width) | may_be_blank | may_be_header) & ~is_long).tolist():
        line = text[starts[row] : ends[row]]
        filled = line.rstrip(blanks)
        is_blank[row] = not filled or line == header.line
        is_ragged[row] = filled and not named <= cells[row] <= width + line.count(blanks[-1], len(filled))
    if (is_padded := (cells != width) & ~is_blank).any():  # Separators at the end must be a whole file's habit.
        files = np.searchsorted(firsts, lines, "right")
        is_ragged |= is_padded & ~is_long & np.isin(files, files[~is_padded & ~is_blank])
    faults = [
        Fault(lines[is_long], "", (_TOO_LONG,)),
        Fault(lines[is_ragged], "", (f"has {{}} cells and the header has {width}, {_RAGGED}",), cells[is_ragged]),
    ]
    return lines, ~(is_long | is_ragged | is_blank), [fault for fault in faults if len(fault.lines)]


@functools.cache
def _is_among(characters: bytes) -> np.ndarray:
    return np.isin(np.arange(256), list(characters))
