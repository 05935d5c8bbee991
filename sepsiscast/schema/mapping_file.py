"""A mapping as TOML."""

import os
import tomllib
from pathlib import Path
from typing import Any

from sepsiscast.errors import SepsiscastError
from sepsiscast.schema import layout
from sepsiscast.schema.variables import Variable, variable_from

_BUILT_IN = Path(__file__).with_name("mappings")
_LARGEST = 1 << 24
_DEEPEST = 8
_TEXT, _TEXTS, _NAMES, _VALUES = "text", "a list of names", "a table of names", "a value, a list or a table of values"
_SHAPES = {
    "extends": _TEXT,
    "patient_column": _TEXT,
    "subject_column": _TEXT,
    "site_column": _TEXT,
    "decimal": _TEXT,
    "sepsis": _TEXT,
    "ignore": _TEXTS,
    "columns": _NAMES,
    "units": _NAMES,
    "missing": _VALUES,
    "sex": "a table of codes",
    "variables": "a list of names, or a table for each variable",
}
_VARIABLE_KEYS = ("unit", "range", "kind", "title", "normal", "units")


def built_in_names() -> list[str]:
    return sorted(path.stem for path in _BUILT_IN.glob("*.toml"))


def read_settings(choice: str | os.PathLike[str]) -> dict[str, Any]:
    """The arguments of a `Mapping`, from a built-in one's name or a file."""
    if not isinstance(choice, str | os.PathLike):
        raise SepsiscastError("a mapping is a sepsiscast.Mapping, a file, or the name of a built-in one.")
    settings = _with_ancestors(os.fspath(choice), Path(), _DEEPEST)
    events = {key: settings.pop(key) for key in layout.KEYS if key in settings}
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
    for key, value in settings.items():
        if key not in (*_SHAPES, *layout.KEYS):
            raise SepsiscastError(f"there is no setting {key!r}. They are: {', '.join([*_SHAPES, *layout.KEYS])}.")
        if key in _SHAPES and not _fits(key, value):
            raise SepsiscastError(f"{key} must be {_SHAPES[key]}. A setting belongs to the last [heading] above it.")
    if "extends" not in settings:
        return settings
    parent = _with_ancestors(settings.pop("extends"), path.parent, depth - 1)
    for key, value in settings.items():
        both_tables = isinstance(value, dict) and isinstance(parent.get(key), dict)
        parent[key] = parent[key] | value if both_tables else value
    return parent


def _fits(key: str, value: Any) -> bool:
    if isinstance(value, dict):
        if _SHAPES[key] == _NAMES:
            return all(isinstance(entry, str) for entry in value.values())
        if key == "variables":
            return all(isinstance(entry, dict) for entry in value.values())
        return key in ("missing", "sex") and not any(isinstance(entry, dict) for entry in value.values())
    if key == "missing":
        return True
    names = value if isinstance(value, list) and key in ("ignore", "variables") else [value]
    return key not in ("columns", "units", "sex") and all(isinstance(name, str) for name in names)


def _own_variable(name: str, entry: dict[str, Any]) -> Variable:
    try:
        if set(entry) - set(_VARIABLE_KEYS) or entry.get("kind", "lab") not in ("vital", "lab", "fixed"):
            raise ValueError
        variable = variable_from(name, entry)
        normal = variable.normal and (float(min(variable.normal)), float(max(variable.normal)))
        low, high = float(variable.low), float(variable.high)
        return variable._replace(
            unit=variable.unit.strip(), title=variable.title.strip(), low=low, high=high, normal=normal
        )
    except (ValueError, TypeError, AttributeError, ZeroDivisionError) as error:
        raise SepsiscastError(
            f'[variables.{name}] takes {", ".join(_VARIABLE_KEYS)}, as in unit = "mg/L", range = [0, 1000] and '
            'kind = "vital", "lab" or "fixed".'
        ) from error
