"""Whether a cell names something, and whether two cells name the same: for a column, and for one live value."""

import functools
import re
import uuid
from typing import TYPE_CHECKING, Any

from sepsiscast.errors import SepsiscastError

if TYPE_CHECKING:
    import polars as pl

MISSING = frozenset({"", "na", "n/a", "#n/a", "<na>", "nan", "null", "none", "nat", "\\n", "-", "--", "."})
_WITH_DECIMAL = r"^([0-9]+)\.0$"
LONGEST_IDENTIFIER = 256


def as_text(cells: "pl.Series") -> "pl.Series":
    """Identifiers as the text that joins back to them, and null where there is none."""
    import polars as pl

    if cells.dtype.is_integer():
        return cells.cast(pl.String)
    if cells.dtype.is_float() or cells.dtype == pl.Binary:
        distinct = cells.drop_nulls().unique()
        cells = cells.replace_strict(distinct, list(map(spelled, distinct)), default=None, return_dtype=pl.String)
    elif cells.dtype.is_nested() or cells.dtype in (pl.Object, pl.Duration):
        cells = pl.Series(cells.name, [None if cell is None else spelled(cell) for cell in cells], dtype=pl.String)
    return cells.cast(pl.String).to_frame("cell").select_seq(_stripped_or_null()).to_series().alias(cells.name)


@functools.cache
def _stripped_or_null() -> "pl.Expr":
    """Built once: a live request has one row, and its time goes on calls."""
    import polars as pl

    text = pl.col("cell").str.strip_chars()
    return pl.when(~text.str.to_lowercase().is_in(list(MISSING))).then(text)


def spelled(cell: Any) -> str:
    if isinstance(cell, bytes):
        if cell.isascii() and cell.decode().isprintable():
            return cell.decode()
        return str(uuid.UUID(bytes=cell)) if len(cell) == 16 else cell.hex()
    return str(int(cell) if isinstance(cell, float) and cell.is_integer() else cell)


def as_key(identifiers: "pl.Series") -> "pl.Series":
    """For joining tables. One whose column of numbers has a gap is often saved with 101.0 for 101."""
    return as_text(identifiers).str.replace(_WITH_DECIMAL, "${1}")


def is_missing(text: str) -> bool:
    return text.strip().lower() in MISSING


def identifier_of(value: Any, name: str) -> str | None:
    """`as_text`, for one value of a live feed. `name` is its field's."""
    if value is None:
        return None
    if isinstance(value, bool) or not isinstance(value, str | int | float):
        raise SepsiscastError(f"`{name}` must be text or a number.")
    if len(text := spelled(value).strip()) > LONGEST_IDENTIFIER:
        raise SepsiscastError(f"`{name}` may have {LONGEST_IDENTIFIER} characters.")
    return None if is_missing(text) else text


def given_identifier(value: Any, name: str) -> str:
    if (text := identifier_of(value, name)) is None:
        raise SepsiscastError(f"`{name}` must be given, and cannot be empty or a word for a gap, such as NaN.")
    return text


def key_of(text: str) -> str:
    return re.sub(_WITH_DECIMAL, r"\1", text)


def spellings_of(text: str) -> list[str]:
    """Those with the same key, itself first."""
    key = key_of(text)
    return list(dict.fromkeys(each for each in (text, key, f"{key}.0") if key_of(each) == key))
