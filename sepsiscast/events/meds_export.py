"""A MEDS dataset as an export."""

import functools
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import polars as pl

from sepsiscast.errors import SepsiscastError
from sepsiscast.events.shards import Export
from sepsiscast.reading import meds
from sepsiscast.reading.finding import find_table
from sepsiscast.schema.layout import MedsCodes
from sepsiscast.workers import Workers


class MedsShard(NamedTuple):
    name: str
    codes: MedsCodes
    metadata: pl.DataFrame

    def frames(self, left_out: Counter[str]) -> Iterator[pl.DataFrame]:
        return meds.shard_events(Path(self.name), self.codes, self.metadata)


def meds_export(root: Path, codes: MedsCodes, workers: Workers) -> Export:
    for name, pattern in vars(codes).items():
        try:
            pl.Series([""]).str.contains(pattern)
        except pl.exceptions.ComputeError as error:
            raise SepsiscastError(f"[meds] {name}: this pattern cannot look ahead, behind or back.") from error
    paths = [path.absolute() for path in find_table(root, "data")]
    found = workers.map(functools.partial(meds.shard_stays, codes=codes), paths, "Finding stays", len(paths))
    stays = pl.concat(list(found), how="diagonal_relaxed")
    if stays.is_empty():
        raise SepsiscastError(
            f"{root} has no code that matches {codes.admitted!r}, and so no ICU stay. "
            "In a mapping, under [meds], give the patterns for `admitted` and `discharged`."
        )
    metadata = meds.code_metadata(root)
    return Export(stays, [MedsShard(str(path), codes, metadata) for path in paths])
