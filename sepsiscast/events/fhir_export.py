"""FHIR files as an export."""

import functools
import logging
from collections import Counter
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any, NamedTuple

import polars as pl

from sepsiscast.errors import SepsiscastError
from sepsiscast.events.cells import value_columns
from sepsiscast.events.shards import Export
from sepsiscast.reading import fhir
from sepsiscast.reading.fhir_files import fhir_files, has_id_among, is_context, resources_in
from sepsiscast.reading.fhir_stays import icu_stays, inpatient_stays

log = logging.getLogger(__name__)

_RESOURCES_AT_ONCE = 50_000


class FhirShard(NamedTuple):
    name: str
    context: fhir.FhirRows  # The drugs that its resources may refer to, and the versions that count.

    def frames(self, left_out: Counter[str]) -> Iterator[pl.DataFrame]:
        rows = fhir.FhirRows(names=self.context.names)
        for resource in resources_in(Path(self.name)):
            rows.add(resource)
            if len(rows.events) + len(rows.problems) >= _RESOURCES_AT_ONCE:
                yield self._frame(rows, left_out)
                rows = fhir.FhirRows(names=self.context.names)
        yield self._frame(rows, left_out)

    def _frame(self, rows: fhir.FhirRows, left_out: Counter[str]) -> pl.DataFrame:
        events = [row for row in rows.events if row["value"] is not None and self.context.versions.counts(row)]
        left_out["withdrawn or replaced"] += len(rows.events) - len(events) + rows.superseded
        left_out["malformed resource"] += len(rows.problems)
        left_out["resource of another kind"] += rows.others
        values = [value if type(value := event["value"]) is float else str(value) or None for event in events]
        frame = pl.DataFrame({name: _texts(event.get(name) for event in events) for name in fhir.EVENT_COLUMNS})
        return frame.with_columns(value_columns(values))


def _texts(values: Iterator[Any]) -> pl.Series:
    return pl.Series([None if value is None else str(value) for value in values], dtype=pl.String)


def fhir_export(root: Path, icu: str) -> Export:
    paths = [path.absolute() for path in fhir_files(root)]
    context = _context_in(paths)
    if not (stays := icu_stays(context, icu)):
        if not (stays := inpatient_stays(context)):
            raise SepsiscastError(
                f"{root} has no inpatient Encounter, and so no stay to score. To score those of another kind, give "
                "a pattern for their class or type in a mapping, as `icu` under [fhir]."
            )
        log.warning(
            f"{root}: no Encounter or Location is marked as intensive care, so every inpatient Encounter is taken "
            "as an ICU stay. To choose among them, give the pattern `icu` in a mapping, under [fhir]."
        )
    frame = pl.DataFrame({name: _texts(stay[name] for stay in stays) for name in stays[0]})
    needed = fhir.FhirRows(names=context.names, versions=context.versions)
    return Export(frame, [FhirShard(str(path), needed) for path in paths])


def _context_in(paths: list[Path]) -> fhir.FhirRows:
    """All that events depend on, without the events."""
    context = fhir.FhirRows()

    def read(is_wanted: Callable[[bytes], bool]) -> None:
        for path in paths:
            for resource in resources_in(path, is_wanted):
                context.add(resource)
                context.events.clear()

    read(is_context)
    if ids := {name.partition("/")[2].encode(errors="replace") for name in context.versions.provisional()}:
        read(functools.partial(has_id_among, ids))
    return context
