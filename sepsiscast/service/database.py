"""The service's SQLite file: opened privately and durably, by one server at a time. `tables.sql` is its format."""

import contextlib
import os
import sqlite3
import stat
from collections.abc import Iterator
from pathlib import Path

from sepsiscast.errors import SepsiscastError
from sepsiscast.writing.locks import sole_writer

APPLICATION = int.from_bytes(b"Seps")
VERSION = 1
_MAGIC = b"SQLite format 3\0"
_PRIVATE = 0o600
_WAIT_SECONDS = 30


def is_database(source: object) -> bool:
    """Whether this is the path of an SQLite file."""
    if not isinstance(source, str | os.PathLike) or not os.path.isfile(source):
        return False
    with open(source, "rb") as file:
        return file.read(len(_MAGIC)) == _MAGIC


def beside(path: Path, ending: str) -> Path:
    """A file that belongs to a database, whichever link that was named by."""
    return Path(f"{path.resolve()}{ending}")


def make_private(path: Path) -> None:
    """Make an empty file, if there is none, that only its owner can open."""
    if not path.exists():
        path.touch(_PRIVATE)
    if stat.S_IMODE(path.stat().st_mode) & ~_PRIVATE:
        path.chmod(_PRIVATE)


@contextlib.contextmanager
def opened(path: Path) -> Iterator[sqlite3.Connection]:
    """An existing database. It may be in use by a server."""
    if not path.is_file():
        raise SepsiscastError(f"There is no database at {path}.")
    with _connected(path) as connection:
        _check_format(connection, path)
        yield connection


@contextlib.contextmanager
def served(path: Path) -> Iterator[sqlite3.Connection]:
    """The database, made if it is new, and refused to any other server until this one ends."""
    if path.is_dir():
        raise SepsiscastError(f"{path} is a folder. Name a file, such as {path / 'ward.db'}.")
    path.parent.mkdir(0o700, parents=True, exist_ok=True)
    if not path.exists():
        make_private(path)
    with _connected(path) as connection:
        if not _is_blank(connection):
            _check_format(connection, path)  # Before anything is changed: it may be another program's.
        with _sole_use(path):
            for ending in ("", "-wal", "-shm"):
                if beside(path, ending).exists():
                    make_private(beside(path, ending))
            connection.execute("PRAGMA journal_mode = WAL")
            if _is_blank(connection):
                _make_tables(connection)
            yield connection


@contextlib.contextmanager
def in_memory() -> Iterator[sqlite3.Connection]:
    with contextlib.closing(sqlite3.connect(":memory:", isolation_level=None)) as connection:
        _make_tables(connection)
        yield connection


@contextlib.contextmanager
def transaction(connection: sqlite3.Connection) -> Iterator[None]:
    """All of it is on the disk when this ends, or none of it."""
    connection.execute("BEGIN IMMEDIATE")
    try:
        yield
        connection.execute("COMMIT")
    finally:
        if connection.in_transaction:
            connection.execute("ROLLBACK")


@contextlib.contextmanager
def _connected(path: Path) -> Iterator[sqlite3.Connection]:
    try:
        connection = sqlite3.connect(
            path.absolute(), timeout=_WAIT_SECONDS, isolation_level=None, check_same_thread=False
        )
        with contextlib.closing(connection):
            connection.executescript(
                "PRAGMA synchronous = FULL; PRAGMA fullfsync = ON;"  # A commit survives a power cut.
                "PRAGMA secure_delete = ON; PRAGMA temp_store = MEMORY;"  # No record lingers, here or in /tmp.
                "PRAGMA cache_size = -16000; PRAGMA wal_autocheckpoint = 10000;"
            )
            yield connection
    except sqlite3.Error as error:
        raise SepsiscastError(f"{path}: {error}.") from error


def _make_tables(connection: sqlite3.Connection) -> None:
    tables = Path(__file__).with_name("tables.sql").read_text()
    marks = f"PRAGMA application_id = {APPLICATION}; PRAGMA user_version = {VERSION};"
    connection.executescript(f"BEGIN; {tables} {marks} COMMIT;")


def _is_blank(connection: sqlite3.Connection) -> bool:
    return not connection.execute("SELECT count(*) FROM sqlite_master").fetchone()[0]


def _check_format(connection: sqlite3.Connection, path: Path) -> None:
    if connection.execute("PRAGMA application_id").fetchone()[0] != APPLICATION:
        raise SepsiscastError(f"{path} is not a database of sepsiscast's service, so it was left alone.")
    if (version := connection.execute("PRAGMA user_version").fetchone()[0]) != VERSION:
        raise SepsiscastError(f"{path} has format version {version}, not {VERSION}. Use a newer sepsiscast.")


def _sole_use(path: Path) -> contextlib.AbstractContextManager[None]:
    make_private(lock := beside(path, ".lock"))
    return sole_writer(path, lock, f"{path} is in use by another server. Stop that one first.")
