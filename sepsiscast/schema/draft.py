"""Writing a mapping file, for someone who knows the site to check."""

import math
from collections.abc import Iterable, Iterator
from typing import Any

from sepsiscast.schema.mapping import SEPSIS_DEFINITIONS, Mapping
from sepsiscast.schema.variables import GCS, Variable
from sepsiscast.toml_quoting import toml_comment, toml_key, toml_text

_HEADING = "# A mapping for sepsiscast, drafted by `inspect`. Check each line against what you know of the export."


def draft_text(mapping: Mapping, remarks: Iterable[str], extends: str | None = None) -> str:
    """All that `mapping` sets for hourly records. Its events are described by the mapping that it `extends`."""
    keys = {
        name: getattr(mapping, name)
        for name in ("patient_column", "subject_column", "site_column", "decimal", "ignore")
    }
    keys |= {"extends": extends, "sepsis": mapping.sepsis * (bool(extends) or mapping.sepsis != SEPSIS_DEFINITIONS[0])}
    tables = {name: getattr(mapping, name) for name in ("columns", "units", "missing", "sex")}
    lines = [_HEADING, *map(toml_comment, remarks), "", *_entries(keys)]
    for name, entries in tables.items():
        lines += ["", f"[{name}]", *_entries(entries)] if entries or name in ("columns", "units") else []
    for variable in mapping.variables:
        lines += ["", f"[variables.{toml_key(variable.name)}]", *_entries(_facts(variable))]
    return "\n".join(lines).replace("\n\n\n", "\n\n") + "\n"


def _facts(variable: Variable) -> dict[str, Any]:
    if variable == GCS:
        return {}
    limits = variable.low, variable.high
    return {
        "unit": variable.unit,
        "range": limits if any(map(math.isfinite, limits)) else None,
        "kind": variable.kind,
        "title": variable.title,
        "normal": variable.normal,
        "units": {unit: rest for unit, *rest in variable.conversions},
    }


def _entries(entries: dict[str, Any]) -> Iterator[str]:
    return (f"{toml_key(key)} = {_value(value)}" for key, value in entries.items() if value)


def _value(value: Any) -> str:
    if isinstance(value, dict):
        return f"{{ {', '.join(_entries(value))} }}"
    if isinstance(value, list | tuple):
        return f"[{', '.join(map(_value, value))}]"
    return toml_text(value) if isinstance(value, str) else repr(float(value))
