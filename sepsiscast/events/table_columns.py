"""Which of a table's columns plays each role, such as `time` or `admitted`."""

import logging
from collections.abc import Sequence
from typing import Any

from sepsiscast.errors import SepsiscastError
from sepsiscast.events.stays import STAY_TIMES
from sepsiscast.schema.plain import plain

log = logging.getLogger(__name__)

# Passing over a unit or a time of availability would change results, so their other usual names are known.
_OTHER_NAMES = {
    "time": "datetime timestamp charttime",
    "unit": "units uom valueuom valueunit valueunits unitofmeasure resultunit resultunits",
    "available": "availability storetime issued resulted resultedat resulttime reported reportedat",
    "admitted": "intime icuadmitted",
    "discharged": "outtime icudischarged dischargetime",
}


def usual_names(role: str) -> set[str]:
    endings = ("", "at", "time") if role in ("available", "end", *STAY_TIMES) else ("", "id")
    return {plain(role) + ending for ending in endings} | set(_OTHER_NAMES.get(role, "").split())


def no_column(names: Sequence[str], header: Sequence[str], origin: str) -> str:
    return f"{origin} has no column {' or '.join(map(repr, names))}. Its columns are: {', '.join(header)}."


def columns_for(header: Sequence[str], role: str, names: Sequence[str], origin: str) -> list[str]:
    """The columns that a mapping names, or else the one with the usual name."""
    found = []
    for name in names or [role]:
        usual = {plain(name)} if names else usual_names(role)
        matches = [name] if name in header else [column for column in header if plain(column) in usual]
        if len(matches) > 1 or list(header).count(name) > 1:
            raise SepsiscastError(f"{origin}: two columns could be {role!r}: {' and '.join(matches)}.")
        if names and not matches:
            raise SepsiscastError(no_column([name], header, origin))
        found += matches
    return found


def require_column(
    roles: Sequence[str], found: dict[str, Any], header: Sequence[str], origin: str, section: str
) -> None:
    if not found.keys() & roles:
        raise SepsiscastError(
            f'{no_column(roles, header, origin)} Name yours in a mapping, under {section}, as in {roles[0]} = "YOURS".'
        )


def name_unread(header: Sequence[str], columns: dict[str, list[str]], origin: str) -> None:
    """Where no mapping chose the columns, one of the others may be the unit, or the discharge, by another name."""
    if unread := [name for name in header if name != "id" and not any(name in names for names in columns.values())]:
        log.warning(f"{origin}: these columns are not read: {', '.join(unread)}.")
