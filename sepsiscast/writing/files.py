"""Writing files so that nothing is lost: only over our own kind of output, and all at once or not at all."""

import contextlib
import hashlib
import os
import shutil
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from pathlib import Path

from sepsiscast.errors import SepsiscastError
from sepsiscast.writing.locks import sole_writer

_HEAD_BYTES = 1024


def head(path: str | Path) -> bytes:
    """The first bytes of a file, enough to tell what kind it is."""
    with open(path, "rb", buffering=0) as file:
        return file.read(_HEAD_BYTES)


def check_replaceable(path: Path, kind: str, is_own: Callable[[Path], bool], suffixes: Sequence[str] = ()) -> None:
    """Refuse a name with none of the `suffixes`, and a path that holds anything but an earlier output of this kind."""
    if suffixes and path.suffix.lower() not in suffixes:
        raise SepsiscastError(f"{path}: the name must end in {' or '.join(suffixes)}.")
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
def replacing(path: Path) -> Iterator[Path]:
    """A draft, alone in a scratch folder, that takes the place of `path` once it is whole."""
    with _drafting(path) as draft:
        yield draft
        _sync(draft)
        draft.replace(path.resolve())


def write_whole(path: Path, content: bytes) -> None:
    write_together({path: content})


def write_together(contents: Mapping[Path, bytes], *, private: Collection[Path] = ()) -> None:
    """Replace files that belong together. Even a kill never leaves an old one beside a new one.

    Only their owner may read those in `private`.
    """
    with contextlib.ExitStack() as stack:
        drafts = {}
        for path, content in contents.items():
            draft = drafts[path.resolve()] = stack.enter_context(_drafting(path))
            with naming(path):
                draft.touch(0o600 if path in private else 0o666)
                draft.write_bytes(content)
                _sync(draft)
        try:
            for path in list(drafts)[1:]:
                path.unlink(missing_ok=True)
            _put_in_place(drafts)
        except KeyboardInterrupt:  # It is too late to go back.
            _put_in_place(drafts)
            raise


@contextlib.contextmanager
def naming(output: Path | str, scratch: Path | None = None) -> Iterator[None]:
    """Blame `output` for a failure that names no file, as a full disk's does not, or one in its `scratch` folder."""
    try:
        yield
    except OSError as error:
        if error.filename is not None and not (scratch and str(error.filename).startswith(str(scratch))):
            raise
        raise OSError(error.errno, error.strerror or str(error), str(output)) from error


@contextlib.contextmanager
def made_if_used(folder: Path) -> Iterator[None]:
    """Make a folder and its parents. A run that writes nothing there leaves none of them behind."""
    made = [path for path in (folder, *folder.parents) if not path.exists()]
    folder.mkdir(parents=True, exist_ok=True)
    try:
        yield
    finally:
        with contextlib.suppress(OSError):
            for path in made:
                path.rmdir()


@contextlib.contextmanager
def _drafting(path: Path) -> Iterator[Path]:
    """The scratch folder is hidden, and private. Writing the same file again clears what a kill left there."""
    real = path.resolve()
    scratch = real.with_name(f".sepsiscast-partial-{hashlib.sha256(os.fsencode(real.name)).hexdigest()[:12]}")
    with made_if_used(real.parent), naming(path, scratch), sole_writer(path, scratch.with_suffix(".lock")):
        shutil.rmtree(scratch, ignore_errors=True)
        scratch.mkdir(0o700)
        try:
            yield scratch / f"draft{path.suffix}"
        finally:
            shutil.rmtree(scratch, ignore_errors=True)


def _put_in_place(drafts: dict[Path, Path]) -> None:
    for path, draft in drafts.items():
        if draft.exists():
            draft.replace(path)


def _sync(path: Path) -> None:
    with path.open("r+b") as file:
        os.fsync(file.fileno())
