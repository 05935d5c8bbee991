"""What a drug counts as, by the route that it was given by."""

import re

from sepsiscast.reading.fhir import UNKNOWN_ROUTE
from sepsiscast.schema.concepts import (
    ANTIBIOTICS,
    INTRAVENOUS,
    NOT_INTRAVENOUS,
    VASOPRESSORS,
)

_INTRAVENOUS = re.compile(r"(?i)\bi\.?v(pb|[bip])?\b|intravenous|\binfusion\b|\bcentral line\b")
_LOCAL = re.compile(r"(?i)\b(eyes?|ears?|o[sdu]|a[sdu]|tp|top)\b|topical|ophthalm|\botic|\bcutaneous")
_NO_ROUTE = ("", UNKNOWN_ROUTE)


def by_route(name: str | None, route: str | None, words: str) -> str | None:
    """With no route, a drug's name may still tell it."""
    if name not in (*ANTIBIOTICS, *VASOPRESSORS) or not route:
        return name
    if route.casefold() in _NO_ROUTE:
        is_injected = _INTRAVENOUS.search(words) or "inject" in words.lower()
        return INTRAVENOUS if is_injected and name == NOT_INTRAVENOUS else name
    if _INTRAVENOUS.search(route):
        return INTRAVENOUS if name in ANTIBIOTICS else name
    return None if name in VASOPRESSORS or _LOCAL.search(route) else NOT_INTRAVENOUS
