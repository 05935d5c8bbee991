"""Opening an export of any kind."""

from pathlib import Path
from typing import Any

from sepsiscast.events import kinds
from sepsiscast.events.codebook import Codebook
from sepsiscast.events.fhir_export import fhir_export
from sepsiscast.events.meds_export import meds_export
from sepsiscast.events.shards import Export
from sepsiscast.events.stays_table import stays_table
from sepsiscast.events.tables import event_shards
from sepsiscast.workers import Workers


def open_export(source: Any, book: Codebook, workers: Workers) -> Export:
    kind = kinds.kind_of(source, book.mapping)
    if kind == kinds.MEDS:
        return meds_export(Path(source), book.layout.meds, workers)
    if kind == kinds.FHIR:
        return fhir_export(Path(source), book.layout.fhir.icu)
    return Export(stays_table(source, book), event_shards(source, book))
