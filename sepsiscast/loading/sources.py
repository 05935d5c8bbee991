"""Any source of stays, behind one interface: tasks for the workers, a reader of them, and a verdict on the whole."""

import collections
import functools
import logging
import os
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from sepsiscast.errors import SepsiscastError, all_of
from sepsiscast.events.kinds import built_in_advice, is_events
from sepsiscast.forks import check_not_forked
from sepsiscast.loading.readers import NO_ROWS, Batch, FileReader, TableReader, Take, read_hours
from sepsiscast.reading import folders
from sepsiscast.reading.faults import Fault, errors_of
from sepsiscast.reading.frames import as_text
from sepsiscast.reading.tables import Table
from sepsiscast.records import verdict
from sepsiscast.records.arrays import HEADER, as_hours, stays_of_array
from sepsiscast.records.cohort import Findings
from sepsiscast.records.columns import Columns, Wanted, match_columns
from sepsiscast.records.evidence import Evidence
from sepsiscast.records.intake import take_records, wanted_records
from sepsiscast.schema.mapping import Mapping
from sepsiscast.schema.variables import NO_NEEDS, Needs
from sepsiscast.workers import Workers

log = logging.getLogger(__name__)

MOST_FILES_A_TASK = 512
_MOST_FILES_LISTED_FOR_A_CAUSE = 100
_NOT_TABLES = (".xlsx", ".xls", ".ods", ".zip", ".xz", ".bz2", ".7z", ".tar", ".tgz", ".tar.gz")


@dataclass
class Source:
    origin: str  # For messages.
    name: str  # The folder's or the file's own.
    tasks: Callable[[Workers], Iterable[Any]]
    count: int | None  # Of tasks, if it is known.
    reader: Callable[[Any], Iterator[Batch]]  # It and the tasks can be sent to a cluster.
    paths: Sequence[str] = ()  # Where each file is a stay.
    needs: Needs = NO_NEEDS
    is_folder: bool = False

    @property
    def file_names(self) -> list[str] | None:
        return list(map(folders.name_of, self.paths)) or None

    def check_distinct(self, name_of: Callable[[str], str] = folders.stem_of) -> None:
        """Where a file's name stands for its patient, p1.psv beside p1.csv is one patient twice."""
        seen: dict[str, str] = {}
        for path in self.paths:
            if (other := seen.setdefault(name_of(path), path)) is not path:
                raise SepsiscastError(f"The same patient is given twice: {other} and {path}.")

    def problems(self, evidence: Evidence) -> list[SepsiscastError]:
        return verdict.problems_in(evidence, self.needs, is_folder=self.is_folder)

    def conclude(self, evidence: Evidence) -> Findings:
        """Stop on what makes no sense. Otherwise say, once, what was absent, converted or dropped."""
        if problems := self.problems(evidence):
            raise all_of(problem.at(self.origin) for problem in problems)
        findings = verdict.findings_in(evidence)
        if evidence.tallies and (synonyms := verdict.synonyms_in(evidence)):
            log.warning(f"{self.origin}: Read {', '.join(synonyms)}.")
        for note in findings.problems[len(evidence.findings.problems) :]:
            log.warning(f"{self.origin}: {note}")
        return findings


def open_source(
    data: Any, mapping: Mapping, needs: Needs = NO_NEEDS, *, labels: bool = False, lists_faults: bool = False
) -> Source:
    """A folder, a file, a list of one-patient files, a frame, one stay's array or an export of events, as records."""
    if is_events(data, mapping):
        return _open_events(data, mapping, needs, labels)
    source = open_table_or_files(data, wanted_records(mapping, needs, labels=labels), take_records, lists_faults)
    source.needs = needs
    return source


def _open_events(data: Any, mapping: Mapping, needs: Needs, labels: bool) -> Source:
    from sepsiscast.events.source import event_cohorts, origin_of

    check_not_forked()
    name = "data" if isinstance(data, dict) else Path(data).resolve().name
    tasks = functools.partial(event_cohorts, data, mapping, needs=needs, labels=labels)
    return Source(origin_of(data), name, tasks, None, read_hours, needs=needs)


def open_table_or_files(data: Any, wanted: Wanted, take: Take, lists_faults: bool = False) -> Source:
    if isinstance(data, str | os.PathLike):
        data = _existing(Path(data))
    elif not isinstance(data, Files) and not hasattr(type(data), "columns"):
        return _open_array(as_hours(data), wanted, take)
    check_not_forked()
    if isinstance(data, Files):
        return _open_files("the files given", "", data, wanted, take)
    if isinstance(data, Path) and data.is_dir() and wanted.mapping.layout.hourly.files:
        from sepsiscast.reading.split import joined_hours

        table = Table(joined_hours(data, wanted.mapping.layout.hourly))
        table.origin = str(data)
        return _open_table(table, data.resolve().name, None, wanted, take, lists_faults)
    if isinstance(data, Path) and data.is_dir():
        return _open_files(str(data), data.resolve().name, _paths_in(data), wanted, take)
    path = data if isinstance(data, Path) else None
    name = folders.stem_of(str(path)) if path else "data"
    return _open_table(Table(data, wanted.is_name), name, path, wanted, take, lists_faults)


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
    return Source(table.origin, name, lambda _: _whole_stays(table, columns, is_small), is_small or None, reader, paths)


class Files(tuple[str, ...]):
    """One-patient files that are read together, as a folder's are."""


def _existing(path: Path) -> Path:
    if not path.exists():
        raise SepsiscastError(f"{path} does not exist.")
    if not path.is_dir() and not path.is_file():
        raise SepsiscastError(f"{path} is not an ordinary file or folder. Save it to a file first.")
    if path.name.lower().endswith(_NOT_TABLES) and path.is_file():
        raise SepsiscastError(f"{path} is a workbook or an archive. Save or unpack it as CSV first.")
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


def _whole_stays(table: Table, columns: Columns, is_small: bool) -> Iterator[tuple[list[Any], list[Fault]]]:
    """A few megabytes at a time if the table keeps each stay's rows together, and otherwise all of it."""
    held, faults, is_grouped = list[Any](), list[Fault](), None
    for frame in table.frames(columns.read, columns.rules, faults):
        if held and columns.stay and not is_small:
            is_grouped = _is_grouped(table, columns.stay) if is_grouped is None else is_grouped
            # The last stay to begin in this frame may go on in the next.
            if is_grouped and (last := len(frame) - frame[columns.stay].rle()[-1]["len"]):
                yield [*held, frame[:last]], faults.copy()
                held, frame = [], frame[last:]
                faults.clear()
        held.append(frame)
    if not held:
        raise all_of([*errors_of(faults, table.place_word)] or [SepsiscastError(NO_ROWS)]).at(table.origin)
    yield held, faults


def _is_grouped(table: Table, column: str) -> bool:
    seen, last = set[str](), None
    for frame in table.frames([column], faults=[]):
        names = as_text(frame[column].rle().struct.field("value")).to_list()
        names = names[1:] if seen and names[0] == last else names
        count, last = len(seen) + len(names), names[-1] if names else last
        seen.update(names)
        if len(seen) < count:
            return False
    return True


def _open_array(values: np.ndarray, wanted: Wanted, take: Take) -> Source:
    columns = match_columns(HEADER[: values.shape[1]], wanted)
    reader = TableReader(columns, take, "the data", "data", "row", (), False)
    return Source(
        "the data", "data", lambda _: [values], 1, lambda _: iter([reader.batch_of(stays_of_array(values, columns))])
    )


def refusal(refused: dict[str, SepsiscastError]) -> SepsiscastError:
    """A line for each bad file. Files whose fault is word for word the same share one, when they are many."""
    paths_of = collections.defaultdict(list)
    for path in sorted(refused):
        paths_of[refused[path].args].append(path)
    lines = []
    for cause, paths in paths_of.items():
        if len(paths) > _MOST_FILES_LISTED_FOR_A_CAUSE:
            paths = [f"{paths[0]} and {len(paths) - 1:,} more files"]
        lines += [SepsiscastError(*cause).at(path) for path in paths]
    return all_of(lines)
