"""Any export as a table of stays and shards of events, under our names for their columns."""

import functools
import logging
from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple, Protocol

import polars as pl

from sepsiscast.errors import SepsiscastError
from sepsiscast.events import kinds
from sepsiscast.events.codebook import Codebook
from sepsiscast.events.tables import event_shards, stays_table
from sepsiscast.reading import fhir, meds
from sepsiscast.reading.finding import find_table
from sepsiscast.schema.layout import MedsCodes
from sepsiscast.workers import Workers

log = logging.getLogger(__name__)

_RESOURCES_AT_ONCE = 50_000


class Shard(Protocol):
    """What one worker reads."""

    @property
    def name(self) -> str: ...

    def frames(self, left_out: Counter[str]) -> Iterator[pl.DataFrame]:
        """What is in no frame is counted in `left_out`, by cause."""


class Export(NamedTuple):
    stays: pl.DataFrame
    shards: Sequence[Shard]


def open_export(source: Any, book: Codebook, workers: Workers) -> Export:
    kind = kinds.kind_of(source, book.mapping)
    if kind == kinds.MEDS:
        return _meds_export(Path(source), book.layout.meds, workers)
    if kind == kinds.FHIR:
        return _fhir_export(Path(source), book.layout.fhir.icu)
    return Export(stays_table(source, book), event_shards(source, book))


class MedsShard(NamedTuple):
    name: str
    codes: MedsCodes
    metadata: pl.DataFrame

    def frames(self, left_out: Counter[str]) -> Iterator[pl.DataFrame]:
        return meds.shard_events(Path(self.name), self.codes, self.metadata)


def _meds_export(root: Path, codes: MedsCodes, workers: Workers) -> Export:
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


class FhirShard(NamedTuple):
    name: str
    context: fhir.FhirRows  # The drugs that its resources may refer to, and the resources withdrawn or corrected.

    def frames(self, left_out: Counter[str]) -> Iterator[pl.DataFrame]:
        rows = fhir.FhirRows(names=self.context.names)
        for resource in fhir.resources_in(Path(self.name)):
            rows.add(resource)
            if len(rows.events) + len(rows.problems) >= _RESOURCES_AT_ONCE:
                yield self._frame(rows, left_out)
                rows = fhir.FhirRows(names=self.context.names)
        yield self._frame(rows, left_out)

    def _frame(self, rows: fhir.FhirRows, left_out: Counter[str]) -> pl.DataFrame:
        events = [row for row in rows.events if row["value"] is not None and self.context.stands(row)]
        left_out["withdrawn"] += len(rows.events) - len(events)
        left_out["malformed resource"] += len(rows.problems)
        left_out["resource of another kind"] += rows.others
        values = [event["value"] for event in events]
        frame = pl.DataFrame({name: _texts(event.get(name) for event in events) for name in fhir.EVENT_COLUMNS})
        return frame.with_columns(
            value=pl.Series([value if isinstance(value, float) else None for value in values], dtype=pl.Float64),
            text=_texts(None if isinstance(value, float) or value == "" else value for value in values),
        )


def _texts(values: Iterator[Any]) -> pl.Series:
    return pl.Series([None if value is None else str(value) for value in values], dtype=pl.String)


def _fhir_export(root: Path, icu: str) -> Export:
    paths, context = [path.absolute() for path in kinds.fhir_files(root)], fhir.FhirRows()
    for path in paths:
        for resource in fhir.resources_in(path, context_only=True):
            context.add(resource)
            context.events.clear()
    if not (stays := context.icu_stays(icu)):
        if not (stays := context.inpatient_stays()):
            raise SepsiscastError(
                f"{root} has no inpatient Encounter, and so no stay to score. To score those of another kind, give "
                "a pattern for their class or type in a mapping, as `icu` under [fhir]."
            )
        log.warning(
            f"{root}: no Encounter or Location is marked as intensive care, so every inpatient Encounter is taken "
            "as an ICU stay. To choose among them, give the pattern `icu` in a mapping, under [fhir]."
        )
    frame = pl.DataFrame({name: _texts(stay[name] for stay in stays) for name in stays[0]})
    needed = fhir.FhirRows(names=context.names, withdrawn=context.withdrawn, corrected=context.corrected)
    return Export(frame, [FhirShard(str(path), needed) for path in paths])
