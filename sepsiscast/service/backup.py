"""Copying the database, which is safe while a server runs."""

import contextlib
import sqlite3
from pathlib import Path

from sepsiscast.errors import SepsiscastError
from sepsiscast.service import database
from sepsiscast.writing.files import check_writable, replacing


def back_up(path: Path, target: Path) -> None:
    """Write a private copy of one moment, which `serve` and `report` open as they do the original."""
    if target.exists():  # It might be the only copy of what was purged, or a database in use.
        raise SepsiscastError(f"{target} exists, so it was left alone. Give each backup a new name.")
    check_writable(target.resolve().parent)
    with database.opened(path) as source, replacing(target) as draft:
        database.make_private(draft)
        try:
            with contextlib.closing(sqlite3.connect(draft)) as copy:
                source.backup(copy)
                copy.execute("PRAGMA journal_mode = DELETE")  # One file, which a read-only disk can hold.
        except sqlite3.Error as error:
            raise SepsiscastError(f"Cannot copy {path} to {target}: {error}.") from error
