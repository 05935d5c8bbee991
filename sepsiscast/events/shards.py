"""What every kind of export is opened as: a table of stays, and shards of events."""

from collections import Counter
from collections.abc import Iterator, Sequence
from typing import NamedTuple, Protocol

import polars as pl


class Shard(Protocol):
    """What one worker reads."""

    @property
    def name(self) -> str: ...

    def frames(self, left_out: Counter[str]) -> Iterator[pl.DataFrame]:
        """What is in no frame is counted in `left_out`, by cause."""


class Export(NamedTuple):
    stays: pl.DataFrame
    shards: Sequence[Shard]
