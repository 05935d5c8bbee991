"""Rows that are wrong, gathered so that one message can name them all, or so that only their files are refused."""

from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np

from sepsiscast.errors import SepsiscastError, Setting

LINE = "#line"  # The column that says where a frame's row came from.


class Fault(NamedTuple):
    lines: np.ndarray  # Or rows, in a table that is not text.
    column: str
    cause: tuple[str | Setting, ...]  # Braces in the first part stand for the line's detail.
    details: Sequence[Any] | np.ndarray | None = None
    twins: np.ndarray | None = None  # Other lines, for which "{twin}" stands.

    def error(self, index: int = 0, *, word: str = "line", shift: int = 0) -> SepsiscastError:
        first, *others = self.cause
        if self.details is not None:
            detail = self.details[index]
            first = str(first).replace("{}", f"{detail:g}" if isinstance(detail, float) else str(detail))
        if self.twins is not None:
            first = str(first).replace("{twin}", f"{word} {self.twins[index] + shift}")
        place = f"{word} {self.lines[index] + shift}" + (f", column {self.column}: " if self.column else " ")
        return SepsiscastError(place, first, *others, ".")


def errors_of(faults: list[Fault], word: str) -> Iterator[SepsiscastError]:
    """The first line of each fault, and how many more there are."""
    for fault in faults:
        more = f" {len(fault.lines) - 1:,} more {word}(s) have such a fault." * (len(fault.lines) > 1)
        yield SepsiscastError(*fault.error(int(fault.lines.argmin()), word=word).args, more)
