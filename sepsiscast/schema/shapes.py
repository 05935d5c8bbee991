"""Whether settings have the names and the types that are expected."""

from types import UnionType
from typing import Any, get_args, get_origin

from sepsiscast.errors import SepsiscastError

_WORDS = {str: "text", float: "a number", bool: "true or false", list: "a list", tuple: "a list", dict: "a table"}


def check_settings(given: Any, shapes: dict[str, Any], where: str) -> None:
    """`shapes` has a type, such as `dict[str, float]`, for each setting that there may be."""
    if not isinstance(given, dict):
        raise SepsiscastError(f"{where} must be a table of names and values, not {given!r}.")
    for key, value in given.items():
        if key not in shapes:
            raise SepsiscastError(f"{where} has no setting {key!r}. Its settings are: {', '.join(shapes)}.")
        if not fits(value, shapes[key]):
            advice = " A setting belongs to the last [heading] above it." * isinstance(value, dict)
            raise SepsiscastError(f"in {where}, {key} must be {_in_words(shapes[key])}.{advice}")


def fits(value: Any, shape: Any) -> bool:
    kind, parts = get_origin(shape), get_args(shape)
    if isinstance(shape, UnionType):
        return any(fits(value, part) for part in parts)
    if kind is dict:
        return isinstance(value, dict) and all(fits(key, str) and fits(each, parts[1]) for key, each in value.items())
    if kind in (list, tuple):
        return isinstance(value, list | tuple) and all(fits(each, parts[0]) for each in value)
    return isinstance(value, int | float if shape is float else shape)


def _in_words(shape: Any) -> str:
    kind, parts = get_origin(shape), get_args(shape)
    if isinstance(shape, UnionType):
        return " or ".join(filter(None, map(_in_words, parts)))
    entry = _in_words(parts[kind is dict]) if parts else ""
    return _WORDS.get(kind or shape, "") + f" (each entry {entry})" * bool(entry)
