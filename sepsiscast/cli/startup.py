"""Setting up a process that is the command's alone, where imports are most of a short run."""

import contextlib
import gc
import os
import signal
import sys
from collections.abc import Iterator

_RUN_NO_COMPILED_CODE = ("info", "backup", "purge")
_BLAS = "scipy.linalg.cython_blas"


def begin() -> None:
    gc.disable()  # Imports make no garbage, and searching for it would take a fifth of their time.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # Its threads cost more to start than they save here.
    # LightGBM would spend a second importing this just because it is installed, and no command uses it.
    sys.modules.setdefault("sklearn", None)  # type: ignore[arg-type]
    # Printing to a closed stream fails, or goes into whichever file was given its descriptor.
    for name, mode in (("stdin", "r"), ("stdout", "w"), ("stderr", "w")):
        if getattr(sys, name) is None:
            setattr(sys, name, open(os.devnull, mode))  # noqa: SIM115


def finish(command: str) -> None:
    """Call this when the command's modules are imported, and before any thread starts."""
    if command not in _RUN_NO_COMPILED_CODE:
        _start_numba()
    gc.freeze()
    gc.enable()


def _start_numba() -> None:
    """It would import SciPy's linear algebra just to see that it is there, and no compiled code of ours uses it."""
    from sepsiscast.compiled import start

    with hiding(_BLAS):
        start()


@contextlib.contextmanager
def hiding(module: str) -> Iterator[None]:
    """Meanwhile, a module that is not yet imported seems not to be installed."""
    sys.modules.setdefault(module, None)  # type: ignore[arg-type]
    try:
        yield
    finally:
        if sys.modules[module] is None:
            del sys.modules[module]
