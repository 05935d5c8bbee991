"""One run at a time writes an output."""

import contextlib
import errno
import os
import sys
from collections.abc import Iterator
from pathlib import Path

from sepsiscast.errors import SepsiscastError


@contextlib.contextmanager
def sole_writer(output: Path, lock: Path, refusal: str = "") -> Iterator[None]:
    """Refuse to go on while another run holds `lock`. The system frees the lock of a run that was killed."""
    descriptor = os.open(lock, os.O_RDWR | os.O_CREAT, 0o666)
    try:
        # A file that has lost its name belonged to a run that has only just finished.
        if not _take(descriptor) or not (lock.exists() and os.path.samestat(os.fstat(descriptor), lock.stat())):
            raise SepsiscastError(
                refusal or f"Another run is writing {output}. Wait for it to end, or choose another path."
            )
        try:
            yield
        finally:
            with contextlib.suppress(OSError):
                lock.unlink()
    finally:
        os.close(descriptor)


def _take(descriptor: int) -> bool:
    try:
        if sys.platform == "win32":
            import msvcrt

            msvcrt.locking(descriptor, msvcrt.LK_NBLCK, 1)
        else:
            import fcntl

            fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except OSError as error:
        return error.errno not in (errno.EAGAIN, errno.EACCES)  # Any other means a file system without locks.
    return True
