"""Finding the header of delimited text, and with it the separator."""

import csv
import re
from collections.abc import Callable
from typing import NamedTuple

from sepsiscast.errors import SepsiscastError
from sepsiscast.reading.text import LONGEST_LINE, TOO_LONG

IsName = Callable[[str], bool]
_LINES_ABOVE_HEADER = 50
_BINARY = re.compile(rb"[\x00-\x08\x0e-\x1f]")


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
            raise SepsiscastError(f"line {number} {TOO_LONG}.")
        if _BINARY.search(line):
            break
        known, separator, names = _best_split(line.decode(), is_name)
        is_all_words = len(names) > 1 and separator != " " and all(name[:1].isalpha() for name in names)
        if known > most or (is_all_words and not best):  # Names that we do not know can still be mapped.
            most, best = known, Header(names, separator, line, number)
        elif most > 1 and any(name[:1].isdigit() for name in names):
            break
    if not best:
        raise SepsiscastError("there is no header: no line names the columns, or the file is not UTF-8 text.")
    return best, b"\n".join(lines[best.number :])


def _best_split(line: str, is_name: IsName) -> tuple[int, str, tuple[str, ...]]:
    """How many names the best separator gives, that separator, and the cells."""
    splits = {mark: next(csv.reader([line], delimiter=mark, skipinitialspace=True)) for mark in "|,;\t "}
    # Spaces separate only where nothing else does: "Temp C|HR bpm" has two columns.
    marks = [mark for mark in "|,;\t" if len(splits[mark]) > 1] or ["|", " "]
    known = {mark: sum(map(is_name, splits[mark][:1000])) for mark in marks}
    best = max(marks, key=lambda mark: (known[mark], len(splits[mark]) * (mark != " ")))
    return known[best], best, tuple(name.strip() for name in splits[best])
