"""One JSON message: a line of the stream, or a request's body."""

import json
from typing import Any

from sepsiscast.errors import SepsiscastError


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    message = dict(pairs)
    if len(message) < len(pairs):
        raise ValueError("a name is given twice")
    return message


_DECODER = json.JSONDecoder(object_pairs_hook=_without_repeats)


def parse_json(content: bytes, what: str) -> Any:
    try:
        return _DECODER.decode(content.decode("utf-8-sig"))
    except (ValueError, RecursionError) as error:
        raise SepsiscastError(f"The {what} is not valid JSON: {error}.") from error
