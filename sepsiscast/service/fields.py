"""The fields of a JSON object, as the cells of a table's row."""

import functools
import math
from typing import Any

from sepsiscast.errors import SepsiscastError
from sepsiscast.events.codebook import Codebook
from sepsiscast.events.stays import stay_variable_in
from sepsiscast.events.table_columns import usual_names
from sepsiscast.reading.identifiers import LONGEST_IDENTIFIER, given_identifier, identifier_of, is_missing, spelled
from sepsiscast.schema.plain import plain
from sepsiscast.service import clock

_LONGEST_TEXT = 2000
_IDENTIFIERS = ("id", "stay", "subject")
_AS_WRITTEN = ("code", "value")  # As a code, NA is sodium. As a value, a mapping may give "none" a meaning.

Row = dict[str, str | None]


def as_cell(value: Any, name: str) -> str | None:
    kind = type(value)
    if kind is str and (
        len(value) > _LONGEST_TEXT or not (value.isprintable() or "".join(value.split()).isprintable())
    ):
        raise SepsiscastError(f"`{name}` must be printable text, of at most {_LONGEST_TEXT:,} characters.")
    if name in _IDENTIFIERS:
        return identifier_of(value, name)
    if kind is str:
        value = value.strip()
        return None if not value or (is_missing(value) and name not in _AS_WRITTEN) else value
    if kind is float and math.isfinite(value):
        return spelled(value)
    if kind in (int, bool):
        return str(int(value))
    is_gap = kind is float and math.isnan(value) and name != "value"  # As Python writes a data frame's empty cell.
    if value is not None and not is_gap:
        raise SepsiscastError(f"`{name}` must be text or a finite number.")
    return None


def identifier(value: Any, name: str) -> str:
    return given_identifier(as_cell(value, name), name)


@functools.cache
def _by_spelling(names: tuple[str, ...]) -> dict[str, str]:
    return {spelling: name for name in names for spelling in usual_names(name)} | {plain(name): name for name in names}


def under_our_names(item: dict[str, Any], names: tuple[str, ...], book: Codebook) -> dict[str, Any]:
    """A field that is not understood may be the unit or the discharge, misspelt, so it is never passed over."""
    mapping, ours, renamed = book.mapping, _by_spelling(names), {}
    for key, value in item.items():
        if len(key) > LONGEST_IDENTIFIER:
            raise SepsiscastError(f"A field's name may have {LONGEST_IDENTIFIER} characters.")
        if mapping.ignores(key):
            continue
        if not (name := ours.get(plain(key)) or ours.get(plain(stay_variable_in(key, book) or ""))):
            raise SepsiscastError(
                f"The field {key[:40]!a} is unknown. Use one of {', '.join(names)}, "
                "or list it under `ignore` in the mapping."
            )
        if name in renamed:
            raise SepsiscastError(f"`{name}` is given twice.")
        renamed[name] = value
    return renamed


def in_the_future(name: str, now: int) -> str:
    return f"`{name}` is in the future: it is now {clock.as_text(now - now % clock.SECOND_US)}. Check the time zone."
