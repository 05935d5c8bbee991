"""Compiling with Numba. It is imported at the first call, so a command that runs no compiled code does not wait."""

import functools
import threading
from collections.abc import Callable
from typing import Any, TypeVar, cast

from sepsiscast.compiled_cache import OPTIONS, CacheFolder, announce_compilation, kernels

Function = TypeVar("Function", bound=Callable[..., Any])

_registered: set[Callable[..., Any]] = set()
_preparing = threading.Lock()


def compiled(function: Function) -> Function:
    """Compile a function that only Python calls. It releases the GIL, so that threads run it side by side."""
    dispatcher: Any = None

    @functools.wraps(function)
    def call(*arguments: Any) -> Any:
        nonlocal dispatcher
        if dispatcher is None:
            with _preparing:
                dispatcher = dispatcher or _dispatcher_for(function)
        try:
            return dispatcher(*arguments)
        except OSError:  # The code was compiled but could not be saved, and has not run yet.
            return dispatcher(*arguments)
        finally:
            if CacheFolder.unsealed:
                CacheFolder.seal_all()

    return cast(Function, call)


def kernel(function: Function) -> Function:
    """Let compiled code call a function. Called from Python, it runs as it is written."""
    kernels.add(function)
    return function


@compiled
def start() -> None:
    """Numba sets itself up at the first call of any compiled function, such as this one."""


def _dispatcher_for(function: Callable[..., Any]) -> Any:
    import numba
    from numba.extending import register_jitable

    for each in kernels - _registered:
        register_jitable(forceinline=True, **OPTIONS)(each)
        _registered.add(each)
    cache = CacheFolder.from_function(function)
    if not (cache and cache.is_stocked):
        announce_compilation()
    usual, numba.config.CACHE_LOCATOR_CLASSES = (
        numba.config.CACHE_LOCATOR_CLASSES,
        f"{CacheFolder.__module__}.{CacheFolder.__name__}",
    )
    try:
        return numba.njit(function, nogil=True, cache=cache is not None, **OPTIONS)
    finally:
        numba.config.CACHE_LOCATOR_CLASSES = usual
