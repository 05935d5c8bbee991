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


def read_settings(choice: str | os.PathLike[str]) -> dict[str, Any]:
    """The arguments of a `Mapping`, from a built-in one's name or a file."""
    if not isinstance(choice, str | os.PathLike):
        raise SepsiscastError("a mapping is a sepsiscast.Mapping, a file, or the name of a built-in one.")
    settings = _with_ancestors(os.fspath(choice), Path(), _DEEPEST)
    events = {key: settings.pop(key) for key in layout.SHAPES if key in settings}
    own = settings.get("variables", [])
    if isinstance(own, dict):
        settings["variables"] = [_own_variable(name, entry) for name, entry in own.items()]
    return settings | {"layout": layout.parse_layout(events)}


def _with_ancestors(choice: str, folder: Path, depth: int) -> dict[str, Any]:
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
    if "extends" not in settings:
        return settings
    parent = _with_ancestors(settings.pop("extends"), path.parent, depth - 1)
    for key, value in settings.items():
        both_tables = isinstance(value, dict) and isinstance(parent.get(key), dict)
        parent[key] = parent[key] | value if both_tables else value
    return parent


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
            f'[variables.{name}] takes {", ".join(_VARIABLE_SHAPES)}, as in unit = "mg/L", range = [0, 1000] and '
            'kind = "vital", "lab" or "fixed".'
        ) from error
