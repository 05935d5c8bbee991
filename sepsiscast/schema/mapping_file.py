"""A mapping as TOML."""

import os
import tomllib
from pathlib import Path
from typing import Any

from sepsiscast.errors import SepsiscastError
from sepsiscast.schema import layout
from sepsiscast.schema.shapes import check_settings
from sepsiscast.schema.variables import Variable, variable_from

_BUILT_IN = Path(__file__).with_name("mappings")
_LARGEST = 1 << 24
_DEEPEST = 8
_VALUES = str | float | list[str | float]
_SHAPES: dict[str, Any] = {
    **dict.fromkeys(("extends", "patient_column", "subject_column", "site_column", "decimal", "sepsis"), str),
    "ignore": str | list[str],
    "columns": dict[str, str],
    "units": dict[str, str],
    "missing": _VALUES | dict[str, _VALUES],
    "sex": dict[str, _VALUES],
    "variables": str | list[str] | dict[str, dict],
}
_NEVER_A_NAME = {key for key in _SHAPES | layout.SHAPES if "_" in key or key in ("extends", "decimal")}
_VARIABLE_SHAPES: dict[str, Any] = {
    "unit": str,
    "range": list,
    "kind": str,
    "title": str,
    "normal": list,
    "units": dict,
}


def built_in_names() -> list[str]:
    return sorted(path.stem for path in _BUILT_IN.glob("*.toml"))


def read_settings(choice: str | os.PathLike[str]) -> list[dict[str, Any]]:
    """The arguments of a `Mapping` for a built-in one's name or a file, after those of the ones that it extends.

    Only files describe events, so that part is laid together here: by a table's keys, and otherwise whole.
    """
    if not isinstance(choice, str | os.PathLike):
        raise SepsiscastError("a mapping is a sepsiscast.Mapping, a file, or the name of a built-in one.")
    files, events = _with_ancestors(os.fspath(choice), Path(), _DEEPEST), dict[str, Any]()
    for settings in files:
        for key in layout.SHAPES.keys() & settings.keys():
            old, new = events.get(key), settings.pop(key)
            events[key] = old | new if isinstance(old, dict) and isinstance(new, dict) else new
        if isinstance(own := settings.get("variables"), dict):
            settings["variables"] = [_own_variable(name, entry) for name, entry in own.items()]
    files[-1]["layout"] = layout.parse_layout(events)
    return files


def _with_ancestors(choice: str, folder: Path, depth: int) -> list[dict[str, Any]]:
    path = _BUILT_IN / f"{choice}.toml" if choice in built_in_names() else folder / choice
    if not path.is_file() or path.stat().st_size > _LARGEST:
        raise SepsiscastError(f"{choice!r} is not a mapping file, nor one of: {', '.join(built_in_names())}.")
    if not depth:
        raise SepsiscastError("it extends itself.")
    try:
        settings = tomllib.loads(path.read_text("utf-8-sig"))
    except (ValueError, RecursionError) as error:
        raise SepsiscastError(f"it is not TOML in UTF-8: {error}.") from error
    check_settings(settings, _SHAPES | layout.SHAPES, "the mapping")
    for heading, table in settings.items():
        for stray in table.keys() & _NEVER_A_NAME if isinstance(table, dict) else ():
            raise SepsiscastError(f"{stray} stands under [{heading}]. Move it to the top, above the first [heading].")
    parent = settings.pop("extends", None)
    ancestors = [] if parent is None else _with_ancestors(parent, path.parent, depth - 1)
    if ancestors:  # A mapping has a code for both sexes or for neither, and a file may change only one.
        settings["sex"] = ancestors[-1].get("sex", {}) | settings.get("sex", {})
    return [*ancestors, settings]


def _own_variable(name: str, entry: dict[str, Any]) -> Variable:
    try:
        check_settings(entry, _VARIABLE_SHAPES, name)
        if entry.get("kind", "lab") not in ("vital", "lab", "fixed"):
            raise ValueError
        variable = variable_from(name, entry)
        normal = variable.normal and (float(min(variable.normal)), float(max(variable.normal)))
        low, high = float(variable.low), float(variable.high)
        return variable._replace(
            unit=variable.unit.strip(), title=variable.title.strip(), low=low, high=high, normal=normal
        )
    except (ValueError, TypeError, ZeroDivisionError) as error:
        raise SepsiscastError(
            f'[variables.{name}] takes {", ".join(_VARIABLE_SHAPES)}, as in unit = "mg/L", range = [0, 1000], '
            'units = { "mg/dL" = 10 } and '
            'kind = "vital", "lab" or "fixed".'
        ) from error
