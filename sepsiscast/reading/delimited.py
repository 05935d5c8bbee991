"""Delimited text. Polars parses it; this finds the rows that Polars would misread without a word."""

import contextlib
from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np

from sepsiscast.reading.faults import LINE, Fault
from sepsiscast.reading.header import Header
from sepsiscast.reading.marks import may_group_thousands, with_marks
from sepsiscast.reading.numbers import USUAL_MISSING, NumberRule
from sepsiscast.reading.quotes import QUOTE
from sepsiscast.reading.text import LONGEST_LINE, TOO_LONG

if TYPE_CHECKING:
    import polars as pl

_TRIAL_ROWS = 250
_RAGGED = "so its columns are in doubt. Look for a cut-off line, or a separator inside a value"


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
    breaks = np.flatnonzero(np.frombuffer(text, np.uint8) == ord("\n"))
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
            quote_char='"' if QUOTE in text else None,
            decimal_comma=has_commas,
            truncate_ragged_lines=True,
            extra_columns="ignore",
            missing_columns="insert",
            raise_if_empty=False,
        )

    frame, has_commas = None, header.separator != "," and b"," in text
    declared = next((rule.decimal for rule in rules.values() if rule.decimal), None)
    if not may_group_thousands(text, texts, has_commas, declared or mark):
        with contextlib.suppress(pl.exceptions.PolarsError):
            if len(texts) == 1 and len(breaks) > 20 * _TRIAL_ROWS:  # A column with words fails soon, and cheaply.
                read(text[: breaks[_TRIAL_ROWS]], list(rules), has_commas)
            frame = read(text, list(rules), has_commas)
    frame = (read(text, [], False) if frame is None else frame).insert_column(0, pl.Series(LINE, lines))
    if not is_kept.all():
        frame, lines = frame.filter(is_kept), lines[is_kept]
    return with_marks(frame, rules, mark, np.searchsorted(firsts, lines, "right")), faults, firsts


def _check_rows(
    text: bytes, breaks: np.ndarray, header: Header, firsts: np.ndarray
) -> tuple[np.ndarray, np.ndarray, list[Fault]]:
    """Each row's line, whether to keep it, and the faults. Polars would fill a short row with empty cells."""
    codes, width = np.frombuffer(text, np.uint8), len(header.names)
    is_separator, rows = codes == ord(header.separator), np.arange(len(breaks))
    if QUOTE in text:
        is_outside = ~np.logical_xor.accumulate(codes == QUOTE)
        is_separator &= is_outside
        rows = rows[is_outside[breaks]]
    ends = breaks[rows]
    starts, lines = np.append(0, ends + 1)[:-1], np.append(0, rows + 1)[:-1] + firsts[0]
    cells = np.add.reduceat(is_separator.view(np.uint8), starts, dtype=np.uint16) + 1
    blanks = b' \t\n"' + header.separator.encode()
    is_a_blank = np.bincount(list(blanks), minlength=256) > 0
    may_be_blank = is_a_blank[codes[starts]] & is_a_blank[codes[ends - 1]]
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
        Fault(lines[is_long], "", (TOO_LONG,)),
        Fault(lines[is_ragged], "", (f"has {{}} cells and the header has {width}, {_RAGGED}",), cells[is_ragged]),
    ]
    return lines, ~(is_long | is_ragged | is_blank), [fault for fault in faults if len(fault.lines)]
