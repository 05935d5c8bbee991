"""A folder of the challenge's prediction files, one a stay.

So many files cannot change at once. They are written in place, and until the run ends, a file in the folder lists
those that it has touched. `evaluate` refuses a folder that holds that list.
"""

import contextlib
import logging
import os
import shutil
import stat
import threading
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from sepsiscast.errors import SepsiscastError
from sepsiscast.reading.folders import record_files
from sepsiscast.schema.variables import PROBABILITY
from sepsiscast.workers import ClusterError
from sepsiscast.writing.files import check_writable, head, made_if_used, naming, write_whole
from sepsiscast.writing.locks import sole_writer
from sepsiscast.writing.official import HEADER

log = logging.getLogger(__name__)

UNFINISHED = "UNFINISHED"
_NOTICE = b"sepsiscast has not finished writing these predictions. Run the command again.\n"
_LOCK = ".sepsiscast-lock"
_BINARY = getattr(os, "O_BINARY", 0)
_USER = os.geteuid() if hasattr(os, "geteuid") else 0
_writing = threading.Lock()  # Two threads that write small files at once can fall into trading the GIL at each call.


@dataclass(frozen=True)
class PredictionFolder:
    """It holds no open file, so a cluster's workers can be sent it."""

    path: str
    was_empty: bool

    def write(self, names: Sequence[str], texts: Iterable[bytes]) -> None:
        if not os.path.exists(os.path.join(self.path, _LOCK)):
            raise ClusterError(f"A worker cannot see {self.path}. Use storage that all of them share.")
        self._mark(names)
        path = self.path
        try:
            with _writing:
                for name, text in zip(names, texts, strict=True):
                    path = f"{self.path}{os.sep}{name}"
                    _write_small(path, text, may_exist=not self.was_empty)
        except OSError as error:
            raise OSError(error.errno, error.strerror, path) from error

    def withdraw(self, names: Iterable[str]) -> None:
        """Remove the predictions for inputs that were refused."""
        for name in names:
            Path(self.path, name).unlink(missing_ok=True)

    def _mark(self, names: Sequence[str]) -> None:
        path = Path(self.path, UNFINISHED)
        with naming(path), path.open("ab") as file:
            file.write(_NOTICE * (file.tell() == 0) + os.fsencode("\n".join(names)) + b"\n")

    def _unmark(self, names: Collection[str]) -> None:
        """What an earlier run left unfinished, and this one did not write again, stays on the list."""
        path = Path(self.path, UNFINISHED)
        if not path.exists():
            return
        listed = set(os.fsdecode(path.read_bytes().replace(_NOTICE, b"")).split("\n"))
        settled = set("\n".join(names).split("\n"))
        if left := sorted(name for name in listed - settled if Path(self.path, name).is_file()):
            write_whole(path, _NOTICE + os.fsencode("\n".join(left)) + b"\n")
            log.warning(f"{path} lists {len(left):,} prediction(s) of a run that did not finish.")
        else:
            path.unlink()


@contextlib.contextmanager
def prediction_folder(path: Path, names: Collection[str]) -> Iterator[PredictionFolder]:
    """The folder, held for this run alone, for files of these names. A failure removes a folder that was new."""
    check_writable(path)
    path = path.resolve()
    is_new = not path.exists()
    with made_if_used(path), sole_writer(path, path / _LOCK):
        folder = PredictionFolder(str(path), was_empty=os.listdir(path) == [_LOCK])
        if not folder.was_empty:
            _check_contents(path, names)
        try:
            yield folder
        except BaseException as error:
            if is_new and folder.was_empty:
                _discard(path, {*names, UNFINISHED, _LOCK})
            elif isinstance(error, SepsiscastError):  # After a refusal, the files that it touched may all be gone.
                folder._unmark(())
            raise
        folder._unmark(names)


def _check_contents(folder: Path, names: Collection[str]) -> None:
    """Refuse a folder that holds records, or anything but a prediction under a name that we will write."""
    folded = {name.casefold() for name in names}  # Some file systems ignore case.
    with os.scandir(folder) as found:
        entries = [entry for entry in found if entry.name.casefold() in folded]
    entries += [entry for entry in record_files(folder) if entry.name.casefold() not in folded]
    others = 0
    for entry in entries:
        start = head(entry.path) if entry.is_file() else b"?"
        others += start.startswith(HEADER) and entry.name.casefold() not in folded
        if not start or start.startswith(HEADER):
            continue
        holds_records = b"iculos" in start.lower() and PROBABILITY.encode() not in start
        if holds_records or entry.name.casefold() in folded:
            raise SepsiscastError(
                f"{folder} holds {entry.name}, which is not a prediction. Predictions take their inputs' "
                "names and could destroy records, so nothing was written. Choose another output folder."
            )
    if others:
        log.warning(f"{folder} keeps {others:,} earlier prediction(s) for other inputs, perhaps by another model.")


def _discard(folder: Path, own: set[str]) -> None:
    with contextlib.suppress(OSError):
        if own.issuperset(os.listdir(folder)):  # Moving it first stops any thread that is still writing there.
            shutil.rmtree(folder.rename(folder.with_name(f".sepsiscast-partial-{os.getpid()}")))


def _write_small(path: str, content: bytes, may_exist: bool) -> None:
    """A file object would cost as much as the writing does, and a new file several times as much as an old one."""
    old_size = _size_if_reusable(path) if may_exist else 0
    descriptor = os.open(path, os.O_WRONLY | os.O_CREAT | _BINARY, 0o666)
    try:
        if old_size > len(content):
            os.ftruncate(descriptor, len(content))
        while content:
            content = content[os.write(descriptor, content) :]
    finally:
        os.close(descriptor)


def _size_if_reusable(path: str) -> int:
    """A link is removed, since writing through it would change another file. So is a file that we may not write."""
    with contextlib.suppress(FileNotFoundError):
        old = os.lstat(path)
        if stat.S_ISREG(old.st_mode) and old.st_nlink == 1 and old.st_mode & stat.S_IWUSR and old.st_uid == _USER:
            return old.st_size
        os.unlink(path)
    return 0
