"""Any text file, gzipped or not, as UTF-8 whose lines end in a newline."""

import contextlib
import gzip
import os
import zlib
from collections.abc import Iterator
from typing import IO

import webencodings

from sepsiscast.errors import SepsiscastError

LONGEST_LINE = 100_000
TOO_LONG = f"is longer than the limit of {LONGEST_LINE:,} characters"
LARGEST_SMALL_FILE = 1 << 25
_USUAL_FILE = 1 << 16
_OPEN_FLAGS = os.O_RDONLY | getattr(os, "O_BINARY", 0) | getattr(os, "O_NONBLOCK", 0)  # A pipe must not hang us.


def pieces(path: str, size: int) -> Iterator[bytes]:
    """Whole lines, about `size` bytes at a time. A line past the limit is the last."""
    rest = ""
    with opened(path) as file:
        for text in webencodings.iter_decode(iter(lambda: file.read(size), b""), webencodings.UTF8)[0]:
            text = rest + text
            end = max(text.rfind("\n"), text.rfind("\r", 0, -1)) + 1  # A last "\r" may yet be followed by its "\n".
            if end:
                yield _lines(text[:end])
            if len(rest := text[end:]) > LONGEST_LINE:
                break
    if rest:
        yield _lines(rest)


def small_file(path: str) -> bytes:
    descriptor = os.open(path, _OPEN_FLAGS)  # A file object would cost more than the reading does.
    try:
        content = os.read(descriptor, _USUAL_FILE)
    finally:
        os.close(descriptor)
    if len(content) == _USUAL_FILE or path[-3:].lower() == ".gz":
        with opened(path) as file:
            content = file.read(LARGEST_SMALL_FILE + 1)
    if len(content) > LARGEST_SMALL_FILE:
        raise SepsiscastError(f"it is over the limit of {LARGEST_SMALL_FILE >> 20} MB for one patient's file.")
    return _lines(webencodings.decode(content, webencodings.UTF8)[0])


def _lines(text: str) -> bytes:
    text = text.replace("\r\n", "\n").replace("\r", "\n") if "\r" in text else text
    return text.encode() if text[-1:] == "\n" else text.encode() + b"\n"


@contextlib.contextmanager
def opened(path: str) -> Iterator[IO[bytes] | gzip.GzipFile]:
    try:
        with gzip.open(path) if path.lower().endswith(".gz") else open(path, "rb") as file:
            yield file
    except (gzip.BadGzipFile, EOFError, zlib.error) as error:
        raise SepsiscastError(f"it is not a whole gzip file ({error}).") from error
