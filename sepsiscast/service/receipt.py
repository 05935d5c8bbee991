"""What a request's sender is told of its events."""

from dataclasses import dataclass, field
from typing import Any

from sepsiscast.errors import SepsiscastError

MIXED_CLOCKS = "Some of this stay's times have an offset, and some have none. Set time_zone in the mapping."


class TooLargeError(SepsiscastError):
    """A request is past a limit."""


@dataclass
class Receipt:
    accepted: int = 0
    refused: list[dict[str, Any]] = field(default_factory=list)
    unused: list[dict[str, Any]] = field(default_factory=list)  # Accepted, but part of no risk.

    def refuse(self, index: int | None, name: str | None, error: object) -> None:
        self.refused.append({"index": index, "id": name, "error": str(error)})

    def pass_over(self, index: int | None, name: str, cause: str) -> None:
        self.unused.append({"index": index, "id": name, "cause": cause})

    def sort(self) -> None:
        for notes in (self.refused, self.unused):
            notes.sort(key=lambda note: note["index"] or 0)
