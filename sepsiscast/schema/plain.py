"""The form in which names are compared."""

import functools
import re


@functools.lru_cache(maxsize=4096)
def plain(name: str) -> str:
    """A column name without its case, spacing and punctuation."""
    return re.sub(r"[\W_]", "", name.casefold())
