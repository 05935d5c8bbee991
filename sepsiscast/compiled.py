"""Numba compilation, with a cache that survives upgrades and read-only installs.

Numba's own cache refuses to work without a writable folder, and misses a change to a function that lives
in another file than its caller. This one reads from a read-only folder, and is keyed to every compiled source.
"""

import contextlib
import functools
import hashlib
import logging
import os
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
from numba.core import caching

Function = TypeVar("Function", bound=Callable[..., Any])

_PACKAGE = Path(__file__).parent
_COMPILED_SOURCES = (
    "featurising/*.py",
    "model/*.py",
    "records/cleaning.py",
    "schema/variables.py",
    "scoring/challenge.py",
)


@functools.cache
def _source_digest() -> bytes:
    paths = [path for pattern in _COMPILED_SOURCES for path in sorted(_PACKAGE.glob(pattern))]
    return hashlib.sha256(b"".join(path.read_bytes() for path in paths)).digest()


class _Stamped:
    def get_source_stamp(self) -> bytes:
        return _source_digest()


class _ChosenFolder(_Stamped, caching.UserProvidedCacheLocator):
    """NUMBA_CACHE_DIR, even when it is read-only, as in a container built ready."""

    def ensure_cache_path(self) -> None:
        os.makedirs(self.get_cache_path(), exist_ok=True)


class _BesideSource(_Stamped, caching.InTreeCacheLocator):
    pass


class _UnderHome(_Stamped, caching.UserWideCacheLocator):
    pass


class _Nowhere(_BesideSource):
    """The last resort: saving will fail, and each run compiles afresh."""

    def ensure_cache_path(self) -> None:
        pass


class _Storage(caching.CompileResultCacheImpl):
    _locator_classes = (_ChosenFolder, _BesideSource, _UnderHome, _Nowhere)


class _Cache(caching.FunctionCache):
    _impl_class = _Storage

    def load_overload(self, sig: Any, target_context: Any) -> Any:
        with contextlib.suppress(OSError):
            if (loaded := super().load_overload(sig, target_context)) is not None:
                return loaded
        _announce_compilation()
        return None

    def save_overload(self, sig: Any, data: Any) -> None:
        with contextlib.suppress(OSError):
            super().save_overload(sig, data)


@functools.cache
def _announce_compilation() -> None:
    logging.getLogger(__name__).warning("Compiling the scoring code. This takes a few seconds, and is cached.")


def compiled(function: Function) -> Function:
    """Compile a function that Python calls. It releases the GIL, so that threads run it side by side."""
    dispatcher = numba.njit(function, nogil=True, error_model="numpy", no_cfunc_wrapper=True)
    dispatcher._cache = _Cache(function)
    return cast(Function, dispatcher)


def kernel(function: Function) -> Function:
    """Compile a function that only compiled code calls. It may not allocate, which makes calls cheap."""
    return cast(
        Function, numba.njit(function, error_model="numpy", no_cpython_wrapper=True, no_cfunc_wrapper=True, _nrt=False)
    )
