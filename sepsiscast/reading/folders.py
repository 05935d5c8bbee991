"""Many small files, parsed together."""

import functools
import itertools
import os
import threading
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from sepsiscast.errors import SepsiscastError
from sepsiscast.reading.header import Header, IsName, find_header
from sepsiscast.reading.quotes import regular
from sepsiscast.reading.tables import PIECE_BYTES
from sepsiscast.reading.text import small_file

SUFFIXES = tuple(suffix + packed for suffix in (".psv", ".csv", ".tsv") for packed in ("", ".gz"))
HIDDEN = (".", "~$")  # The second opens the name of Excel's lock.
_SAMPLED_FILES = 400
_reading = threading.Lock()  # Threads that take turns at many small reads spend less on handing over the GIL.


class SmallFile(NamedTuple):
    path: str
    header: Header
    rows: bytes


def record_files(folder: Path) -> list[os.DirEntry[str]]:
    with os.scandir(folder) as entries:
        return [
            entry
            for entry in entries
            if entry.name.lower().endswith(SUFFIXES) and not entry.name.startswith(HIDDEN) and not entry.is_dir()
        ]


def even_sample(paths: Sequence[str]) -> Sequence[str]:
    """A few hundred at most, from the first to the last."""
    return paths[:: len(paths) // _SAMPLED_FILES + 1]


def name_of(path: str) -> str:
    """A file's name once it is unpacked."""
    name = path.rpartition(os.sep)[2]  # Several times quicker than os.path.basename.
    return name[:-3] if name[-3:].lower() == ".gz" else name


def stem_of(path: str) -> str:
    return name_of(path).rpartition(".")[0] or name_of(path)


def alike_files(
    paths: Sequence[str], is_name: IsName, refused: dict[str, SepsiscastError]
) -> Iterator[list[SmallFile]]:
    """Runs of files that share a header, a few megabytes at most. A file that cannot be read goes in `refused`."""
    waiting, headers = iter(paths), _first_lines(is_name)
    while True:
        files, size = [], 0
        with _reading:
            for path in waiting:
                try:
                    files.append(_read(path, is_name, headers))
                except (SepsiscastError, OSError) as error:
                    refused[path] = SepsiscastError(f"{error.strerror}.") if isinstance(error, OSError) else error
                    continue
                if (size := size + len(files[-1].rows)) > PIECE_BYTES:
                    break
        if not files:
            return
        yield from (list(run) for _, run in itertools.groupby(files, key=lambda file: file.header.line))


@functools.lru_cache(maxsize=4)
def _first_lines(is_name: IsName) -> dict[bytes, Header]:
    """Those that have proved to be headers."""
    return {}


def _read(path: str, is_name: IsName, headers: dict[bytes, Header]) -> SmallFile:
    text = small_file(path)
    first, _, rows = text.partition(b"\n")
    if not (header := headers.get(first)):
        header, rows = find_header(text, is_name)
        if header.number == 1:
            headers[first] = header
    return SmallFile(path, header, regular(rows, header, header.number + 1))
