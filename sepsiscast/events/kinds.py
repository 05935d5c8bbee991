"""Which kind of export a source is, told cheaply: most sources hold hourly rows, and no events."""

import os
from pathlib import Path
from typing import Any

from sepsiscast.reading.fhir_files import fhir_files, mentions_resources
from sepsiscast.reading.finding import has_table
from sepsiscast.reading.folders import name_of
from sepsiscast.reading.tables import Table
from sepsiscast.schema.layout import MEDS_COLUMNS, EventsTable, Layout
from sepsiscast.schema.mapping import Mapping

TABLES, MEDS, FHIR = "tables", "MEDS", "FHIR"


def is_events(source: Any, mapping: Mapping) -> bool:
    return kind_of(source, mapping) is not None


def kind_of(source: Any, mapping: Mapping) -> str | None:
    if isinstance(source, dict):
        return TABLES
    if not isinstance(source, str | os.PathLike) or mapping.layout.hourly.files:
        return None
    path = Path(source)
    if not path.is_dir():
        return FHIR if fhir_files(path) else None
    if _holds_patient_files(path, mapping.layout):
        return None
    if (path / "data").is_dir() and ((path / "metadata").is_dir() or _is_meds_data(path / "data")):
        return MEDS
    if has_table(path, mapping.layout.stays.file) or mapping.layout.names_tables or has_table(path, EventsTable.file):
        return TABLES
    return FHIR if any(map(mentions_resources, fhir_files(path))) else None


def _is_meds_data(folder: Path) -> bool:
    shard = next(folder.rglob("*.parquet"), None)
    return shard is not None and set(MEDS_COLUMNS) <= set(Table(shard).header)


def _holds_patient_files(folder: Path, layout: Layout) -> bool:
    tables = (layout.stays.file, *layout.stays.join, *(table.file for table in layout.events))
    with os.scandir(folder) as entries:
        return any(name_of(each.name).lower().endswith(".psv") and not each.name.startswith(tables) for each in entries)
