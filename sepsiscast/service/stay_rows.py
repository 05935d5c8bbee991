"""A request's `stays` row, to a stay that can be stored, by the rules that batch reading has. And back."""

import json
import math
from collections.abc import Sequence
from typing import Any

import polars as pl

from sepsiscast.errors import SepsiscastError
from sepsiscast.events.codebook import Codebook
from sepsiscast.events.decoding import times_of
from sepsiscast.events.stamps import NEVER
from sepsiscast.events.stays import AS_WRITTEN, STAY_COLUMNS, STAY_TIMES, decode_stays, stay_variables
from sepsiscast.reading.identifiers import key_of
from sepsiscast.service import clock
from sepsiscast.service.fields import as_cell, in_the_future, under_our_names
from sepsiscast.service.receipt import MIXED_CLOCKS
from sepsiscast.service.store import Stay


def stays_table(stays: Sequence[Stay], decimal: str | None) -> pl.DataFrame:
    """The plain `stays` table, with its times in UTC."""
    return _as_text([_row_of(stay) for stay in stays], decimal)


def read_stay(name: str, given: Any, earlier: Stay | None, book: Codebook, now: int) -> Stay:
    """A field that is left out keeps its earlier value."""
    sent = _cells(given, book)
    if key_of(sent.pop("stay", None) or name) != key_of(name):
        raise SepsiscastError("`stay` differs from the identifier in the path.")
    row = (_row_of(earlier) if earlier else {"stay": name}) | sent
    if not row.get("admitted"):
        raise SepsiscastError("A stay needs `admitted`." if earlier else "This stay is new, so it needs `admitted`.")
    frame = _as_text([row], book.mapping.decimal)
    decoded = decode_stays(frame, book).row(0, named=True)
    times = {key: times_of(frame, key, book) for key in (*STAY_TIMES, "born")}
    for key in sent:
        if decoded.get(AS_WRITTEN + key) == math.inf or (key in times and times[key].unreadable[0]):
            raise SepsiscastError(f"`{key}` cannot be read from {sent[key]!r}.")
    if decoded["cause"]:
        raise SepsiscastError(f"This stay would have {decoded['cause']}.")
    for key in ("admitted", "discharged"):
        if decoded[key] > now + clock.SKEW:
            raise SepsiscastError(in_the_future(key, now))

    clocks = {bool(earlier.zoned)} if earlier and "admitted" not in sent and not book.layout.time_zone else set()
    for time in (times[key] for key in STAY_TIMES if key in sent):
        clocks |= {zoned for zoned, is_so in ((True, time.are_zoned()), (False, time.are_unzoned())) if is_so[0]}
    if len(clocks) > 1:
        raise SepsiscastError(MIXED_CLOCKS)
    moments = decoded["discharged"], int(times["hospital_admitted"].micros[0])
    discharged, hospital = (None if moment == NEVER else moment for moment in moments)
    rest = {key: cell for key, cell in row.items() if cell is not None and key not in ("stay", "subject", *STAY_TIMES)}
    zoned, fields = False not in clocks, json.dumps(rest, sort_keys=True)
    stay = Stay(name, row.get("subject"), decoded["admitted"], discharged, hospital, zoned, fields)
    return stay._replace(key=earlier.key) if earlier else stay


def _cells(given: Any, book: Codebook) -> dict[str, Any]:
    """A variable that was sent as a number stays one."""
    if not isinstance(given, dict):
        raise SepsiscastError('Expected an object, such as {"admitted": "2026-03-01T14:05:00+01:00", "Age": 71}.')
    variables = [variable.name for variable in stay_variables(book)]
    cells: dict[str, Any] = {}
    for key, value in under_our_names(given, (*STAY_COLUMNS, *variables), book).items():
        cell = as_cell(value, key)
        cells[key] = value if cell and key in variables and type(value) is float else cell
    return cells


def _row_of(stay: Stay) -> dict[str, Any]:
    times = {name: None if (time := getattr(stay, name)) is None else clock.as_text(time) for name in STAY_TIMES}
    return json.loads(stay.fields) | times | {"stay": stay.stay, "subject": stay.subject}


def _as_text(rows: Sequence[dict[str, Any]], decimal: str | None) -> pl.DataFrame:
    """One column may hold numbers and words, so its numbers are written out, in a way that has one reading."""

    def text(cell: Any) -> str | None:
        if type(cell) is not float:
            return cell
        return f"{cell:.0f}" if cell.is_integer() else f"{cell:.17e}".replace(".", decimal or ".")

    names = sorted(set().union(*rows))
    return pl.DataFrame([pl.Series(name, [text(row.get(name)) for row in rows], pl.String) for name in names])
