"""Opening whatever a user gives as a `Source`."""

import functools
import os
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np

from sepsiscast.errors import SepsiscastError
from sepsiscast.events.built_in_advice import built_in_advice
from sepsiscast.events.kinds import is_events
from sepsiscast.forks import check_not_forked
from sepsiscast.loading.readers import FileReader, TableReader, Take, read_hours
from sepsiscast.loading.sources import UNNAMED, Source
from sepsiscast.loading.table_tasks import whole_stays
from sepsiscast.reading import folders
from sepsiscast.reading.tables import Table
from sepsiscast.records.arrays import HEADER, as_hours, stays_of_array
from sepsiscast.records.columns import Wanted, match_columns
from sepsiscast.records.intake import take_records, wanted_records
from sepsiscast.schema.mapping import Mapping
from sepsiscast.schema.variables import NO_NEEDS, Needs

MOST_FILES_A_TASK = 512
_NOT_TABLES = (".xlsx", ".xls", ".ods", ".zip", ".xz", ".bz2", ".7z", ".tar", ".tgz", ".tar.gz")
_DATABASES = (".db", ".sqlite", ".sqlite3", ".duckdb")


def open_source(
    data: Any, mapping: Mapping, needs: Needs = NO_NEEDS, *, labels: bool = False, lists_faults: bool = False
) -> Source:
    """A folder, a file, a list of one-patient files, a frame, one stay's array or an export of events, as records."""
    if is_events(data, mapping):
        return _open_events(data, mapping, needs, labels)
    source = open_table_or_files(data, wanted_records(mapping, needs, labels=labels), take_records, lists_faults)
    source.needs = needs
    return source


def name_of_source(data: Any) -> str:
    """A folder's name or a file's stem. It names a site, a lone stay and a table of predictions."""
    if not isinstance(data, str | os.PathLike):
        return UNNAMED
    return Path(data).resolve().name if os.path.isdir(data) else folders.stem_of(os.fspath(data))


def _open_events(data: Any, mapping: Mapping, needs: Needs, labels: bool) -> Source:
    from sepsiscast.events.source import event_cohorts, origin_of

    check_not_forked()
    tasks = functools.partial(event_cohorts, data, mapping, needs=needs, labels=labels)
    return Source(origin_of(data), name_of_source(data), tasks, None, read_hours, needs=needs)


def open_table_or_files(data: Any, wanted: Wanted, take: Take, lists_faults: bool = False) -> Source:
    if isinstance(data, str | os.PathLike):
        data = _existing(Path(data))
    elif not isinstance(data, Files) and not hasattr(type(data), "columns"):
        return _open_array(as_hours(data), wanted, take)
    check_not_forked()
    if isinstance(data, Files):
        return _open_files("the files given", "", data, wanted, take)
    if isinstance(data, Path) and data.is_dir() and wanted.mapping.layout.hourly.files:
        from sepsiscast.loading.split_tables import joined_hours

        table = Table(joined_hours(data, wanted.mapping.layout.hourly))
        table.origin = str(data)
        return _open_table(table, name_of_source(data), None, wanted, take, lists_faults)
    if isinstance(data, Path) and data.is_dir():
        return _open_files(str(data), name_of_source(data), _paths_in(data), wanted, take)
    path = data if isinstance(data, Path) else None
    return _open_table(Table(data, wanted.is_name), name_of_source(data), path, wanted, take, lists_faults)


def _open_table(table: Table, name: str, path: Path | None, wanted: Wanted, take: Take, lists_faults: bool) -> Source:
    try:
        columns = match_columns(table.header, wanted)
    except SepsiscastError as error:
        if {"time", "code"} <= set(map(str.lower, table.header)):
            advice = "Give the folder that holds it and its table of stays, or the MEDS dataset's folder"
            raise SepsiscastError(f"{table.origin} holds timestamped events. {advice}.") from error
        raise error.at(table.origin) from error
    paths = [str(path)] if path and not columns.stay and path.name.lower().endswith(folders.SUFFIXES) else []
    names = list(map(folders.name_of, paths))
    reader = TableReader(columns, take, table.origin, name, table.place_word, names, lists_faults)
    is_small = not columns.stay or (path is not None and path.stat().st_size < 1 << 18)
    return Source(table.origin, name, lambda _: whole_stays(table, columns, is_small), is_small or None, reader, paths)


class Files(tuple[str, ...]):
    """One-patient files that are read together, as a folder's are."""


def _existing(path: Path) -> Path:
    if not path.exists():
        raise SepsiscastError(f"{path} does not exist.")
    if not path.is_dir() and not path.is_file():
        raise SepsiscastError(f"{path} is not an ordinary file or folder. Save it to a file first.")
    if path.name.lower().endswith(_NOT_TABLES) and path.is_file():
        raise SepsiscastError(f"{path} is a workbook or an archive. Save or unpack it as CSV first.")
    if path.suffix.lower() in _DATABASES and path.is_file():
        advice = "Export its records as CSV first. The service's own is judged by a report or a comparison"
        raise SepsiscastError(f"{path} is a database. {advice}.")
    return path


def _paths_in(folder: Path) -> list[str]:
    if paths := sorted(entry.path for entry in folders.record_files(folder.absolute())):
        return paths
    below = [str(path) for path in sorted(folder.iterdir()) if path.is_dir() and folders.record_files(path)]
    hint = f" There are some in {', '.join(below[:5])}." if below else ""
    raise SepsiscastError(f"{folder} holds no records (.psv, .csv or .tsv files).{hint}", *built_in_advice(folder))


def _open_files(origin: str, name: str, paths: Sequence[str], wanted: Wanted, take: Take) -> Source:
    size = min(max(len(paths) // 8, 64), MOST_FILES_A_TASK)  # Enough tasks to keep several workers busy.
    tasks = [paths[first : first + size] for first in range(0, len(paths), size)]
    return Source(origin, name, lambda _: tasks, len(tasks), FileReader(wanted, take), paths, is_folder=True)


def _open_array(values: np.ndarray, wanted: Wanted, take: Take) -> Source:
    columns = match_columns(HEADER[: values.shape[1]], wanted)
    reader = TableReader(columns, take, "the data", UNNAMED, "row", (), False)
    return Source(
        "the data", UNNAMED, lambda _: [values], 1, lambda _: iter([reader.batch_of(stays_of_array(values, columns))])
    )
