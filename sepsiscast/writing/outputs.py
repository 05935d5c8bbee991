"""Writing files so that nothing is lost: only over our own kind of output, and all at once or not at all."""

import contextlib
import hashlib
import os
import shutil
from collections.abc import Callable, Iterator
from pathlib import Path

from sepsiscast.errors import SepsiscastError

_HEAD_BYTES = 1024


def head(path: str | Path) -> bytes:
    """The first bytes of a file, enough to tell what kind it is."""
    with open(path, "rb", buffering=0) as file:
        return file.read(_HEAD_BYTES)


def check_replaceable(path: Path, kind: str, is_own: Callable[[Path], bool]) -> None:
    """Refuse a path that holds anything but nothing, or an earlier output of this kind."""
    if path.exists() and not (path.is_file() and (path.stat().st_size == 0 or is_own(path))):
        raise SepsiscastError(f"{path} exists and is not {kind}, so it was left alone. Choose another path.")
    check_writable(path.resolve().parent)


def check_writable(folder: Path) -> None:
    """Refuse a folder that cannot be written or made, before the work rather than after it."""
    nearest = next(path for path in (folder.absolute(), *folder.absolute().parents) if path.exists())
    if not nearest.is_dir():
        raise SepsiscastError(f"{nearest} is a file, and a folder is needed there.")
    if not os.access(nearest, os.W_OK | os.X_OK):
        raise SepsiscastError(
            f"Cannot write to {folder}: it is read-only or belongs to another user. In a container, mount a "
            'writable folder there, and run as its owner with --user "$(id -u):$(id -g)".'
        )


@contextlib.contextmanager
def staging(folder: Path, job: str) -> Iterator[Path]:
    """A hidden folder for unfinished output. Running the same job again clears what a kill left behind."""
    stage = folder / f".sepsiscast-partial-{hashlib.sha256(os.fsencode(job)).hexdigest()[:12]}"
    made = [path for path in (folder, *folder.parents) if not path.exists()]
    shutil.rmtree(stage, ignore_errors=True)
    stage.mkdir(parents=True)
    try:
        yield stage
    finally:
        with contextlib.suppress(OSError):  # Moving it first stops any thread that is still writing there.
            shutil.rmtree(stage.rename(stage.with_name(f"{stage.name}-{os.getpid()}")))
            for path in made:  # A run that wrote nothing leaves no empty folder.
                path.rmdir()


@contextlib.contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """A draft, alone in a scratch folder, that takes the place of `path` once it is whole."""
    path = path.resolve()
    with staging(path.parent, path.name) as stage:
        draft = stage / f"{os.getpid()}{path.suffix}"
        yield draft
        with draft.open("r+b") as file:
            os.fsync(file.fileno())
        draft.replace(path)


def write_whole(path: Path, content: bytes) -> None:
    with replacing(path) as draft:
        draft.write_bytes(content)


def write_new(path: str, content: bytes) -> None:
    """Write one of very many small files, where a file object would cost as much as the writing does."""
    descriptor = os.open(path, os.O_WRONLY | os.O_CREAT | os.O_TRUNC | getattr(os, "O_BINARY", 0), 0o666)
    try:
        while content:
            content = content[os.write(descriptor, content) :]
    finally:
        os.close(descriptor)
