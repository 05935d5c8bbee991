"""Folders of one-patient files, read in batches."""

import collections
import itertools
import os
import threading
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np

from sepsiscast.errors import RecordError, SepsiscastError
from sepsiscast.records import text
from sepsiscast.records.columns import Schema
from sepsiscast.records.rows import Rows, joined
from sepsiscast.records.stays import Stays, in_time_order
from sepsiscast.schema.mapping import Mapping

SUFFIXES = (".psv", ".csv", ".tsv")
LARGEST_FILE = 1 << 25
MOST_FILES_A_BATCH = 512
CHARACTERS_PARSED_TOGETHER = 1 << 22
_USUAL_FILE = 1 << 16
_OPEN_FLAGS = os.O_RDONLY | getattr(os, "O_BINARY", 0) | getattr(os, "O_NONBLOCK", 0)  # A pipe must not hang us.
_reading = threading.Lock()  # Threads that take turns at many small reads spend less on handing over the GIL.
_MOST_FILES_LISTED_FOR_A_CAUSE = 100


class _File(NamedTuple):
    path: str
    layout: text.Layout
    body: str
    first_line: int


def record_files(folder: Path) -> list[os.DirEntry[str]]:
    with os.scandir(folder) as entries:
        return [
            entry
            for entry in entries
            if entry.name.lower().endswith(SUFFIXES) and not entry.name.startswith((".", "~$")) and not entry.is_dir()
        ]


def batches_of(folder: Path) -> list[list[str]]:
    """The folder's record files in name order, in enough batches to keep several workers busy."""
    paths = sorted(entry.path for entry in record_files(folder.absolute()))
    if not paths:
        below = [str(path) for path in sorted(folder.iterdir()) if path.is_dir() and record_files(path)]
        hint = f" There are some in {', '.join(below[:5])}." if below else ""
        raise SepsiscastError(f"{folder} holds no records (.psv, .csv or .tsv files).{hint}")
    size = min(max(len(paths) // 16, 32), MOST_FILES_A_BATCH)
    return [paths[first : first + size] for first in range(0, len(paths), size)]


def name_of(path: str) -> str:
    return path.rpartition(os.sep)[2]  # Several times quicker than os.path.basename.


def patient_of(path: str) -> str:
    return name_of(path).rpartition(".")[0]


def check_distinct_patients(batches: list[list[str]]) -> None:
    """Where a file's name stands for its patient, p1.psv beside p1.csv is one patient twice."""
    seen: dict[str, str] = {}
    for path in itertools.chain.from_iterable(batches):
        if seen.setdefault(patient_of(path), path) != path:
            raise SepsiscastError(f"The same patient is given twice: {seen[patient_of(path)]} and {path}.")


def list_problems(problems: dict[str, str]) -> str:
    """One line a bad file. Files whose fault is word for word the same share a line, when they are many."""
    paths_of = collections.defaultdict(list)
    for path, message in sorted(problems.items()):
        paths_of[message.removeprefix(path)].append(path)
    lines = []
    for cause, paths in paths_of.items():
        if len(paths) > _MOST_FILES_LISTED_FOR_A_CAUSE:
            paths = [f"{paths[0]} and {len(paths) - 1:,} more files"]
        lines += [path + cause for path in paths]
    return "\n".join(lines)


def read_files(paths: Sequence[str], schema: Schema, declared: Mapping, problems: dict[str, str]) -> Iterator[Stays]:
    """The stays, in the files' order and a few megabytes at a time. Each bad file's message goes in `problems`."""
    waiting = collections.deque(paths)
    while waiting:
        files, size = [], 0
        with _reading:
            while waiting and size < CHARACTERS_PARSED_TOGETHER:
                path = waiting.popleft()
                try:
                    files.append(_load(path, schema, declared))
                    size += len(files[-1].body)
                except RecordError as error:
                    problems[path] = f"{path}: {error}"
                except OSError as error:
                    problems[path] = f"{path}: {error.strerror}."
        for _, alike in itertools.groupby(files, key=lambda file: id(file.layout)):
            yield from _parse_apart_from_bad(list(alike), problems)


def _load(path: str, schema: Schema, declared: Mapping) -> _File:
    descriptor = os.open(path, _OPEN_FLAGS)  # A file object would cost more than the reading does.
    try:
        content = os.read(descriptor, _USUAL_FILE)
        while len(content) <= LARGEST_FILE and (more := os.read(descriptor, max(len(content), _USUAL_FILE))):
            content += more
    finally:
        os.close(descriptor)
    if len(content) > LARGEST_FILE:
        raise RecordError(f"it is over the limit of {LARGEST_FILE >> 20} MB for one patient's file.")
    layout, body, first_line = text.split_file(content, schema, declared)
    text.check_line_lengths(body, first_line)
    if not body or body.isspace():
        raise RecordError("there are no rows below the header.")
    return _File(path, layout, body.rstrip("\n") + "\n", first_line)


def _parse_apart_from_bad(files: list[_File], problems: dict[str, str]) -> list[Stays]:
    try:
        return [_parse(files)]
    except RecordError as error:
        if len(files) == 1:
            problems[files[0].path] = str(error)
            return []
    half = len(files) // 2
    return _parse_apart_from_bad(files[:half], problems) + _parse_apart_from_bad(files[half:], problems)


def _parse(files: list[_File]) -> Stays:
    """Files that share a header are parsed as one text, where that text is regular."""
    columns = files[0].layout.columns
    rows = text.parse_regular("".join(file.body for file in files), files[0].layout, 0)
    if rows is not None:
        lengths = [file.body.count("\n") for file in files]
        offsets = np.cumsum([0, *lengths])
        places = rows.places + np.repeat([file.first_line for file in files] - offsets[:-1], lengths)
    else:
        parts = [_parse_alone(file) for file in files]
        rows, offsets = joined(parts), np.cumsum([0, *(len(part.places) for part in parts)])
        places = rows.places
    paths = [file.path for file in files]
    ids = list(map(patient_of, paths))
    sites = [os.path.basename(os.path.dirname(paths[0]))] * len(files)
    if columns.site is not None:
        sites = [site or sites[0] for site in rows.texts[columns.site][offsets[:-1]]]
    stays = Stays(
        columns._replace(patients=()), rows.numbers, places, np.arange(offsets[-1]), offsets, ids, sites, paths
    )
    for position in () if columns.patient_is_guess else columns.patients:
        names = rows.texts[position]
        another = (names != names[offsets[stays.stay_of_row]]) & (names != "")
        if another.any():
            cause = "a second patient starts here; give a table of patients by its own path, not in a folder"
            stays.refuse(int(another.argmax()), columns.header[position], cause)
    return in_time_order(stays)


def _parse_alone(file: _File) -> Rows:
    try:
        rows = text.parse_any(file.body, file.layout, file.first_line)
    except RecordError as error:
        raise RecordError(f"{file.path}: {error}") from error
    if not len(rows.places):
        raise RecordError(f"{file.path}: there are no rows below the header.")
    return rows
