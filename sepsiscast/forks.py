"""A forked process inherits Polars without its threads, and would wait for them for ever."""

import contextlib
import glob
import os
import re
import sys

from sepsiscast.errors import SepsiscastError

_had_threads = False
_lost_threads = False


def check_not_forked() -> None:
    """Call this before using Polars."""
    if _lost_threads:
        raise SepsiscastError(
            "This process was forked from one that had used Polars, which cannot run after a fork. Use threads, or "
            'start processes with multiprocessing.get_context("spawn").'
        )


def _before_fork() -> None:
    global _had_threads
    _had_threads = "polars" in sys.modules and (sys.platform != "linux" or any(map(_is_polars, _thread_names())))


def _in_child() -> None:
    global _lost_threads
    _lost_threads |= _had_threads


def _thread_names() -> list[str]:
    names = []
    for path in glob.glob("/proc/self/task/*/comm"):
        with contextlib.suppress(OSError), open(path, errors="replace") as file:  # A thread may just have ended.
            names.append(file.read())
    return names


def _is_polars(thread: str) -> bool:
    """Importing Polars starts none of these, and does no harm."""
    return bool(re.match(r"polars-\d|async-executor", thread))


if hasattr(os, "register_at_fork"):
    os.register_at_fork(before=_before_fork, after_in_child=_in_child)
