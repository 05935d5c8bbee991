"""A cache of compiled code that survives upgrades, damage and read-only installs.

Left to itself, Numba needs a writable folder, trusts whatever it finds there, and misses a change to a kernel or a
constant in another file. `CacheFolder` is a cache locator, as NUMBA_CACHE_LOCATOR_CLASSES describes, that does not.
"""

import contextlib
import functools
import hashlib
import logging
import os
import sys
import threading
from collections.abc import Callable, Iterator
from pathlib import Path
from types import CodeType, FunctionType, ModuleType
from typing import Any

import numpy as np

OPTIONS = {"error_model": "numpy", "no_cfunc_wrapper": True}
_SEAL = "seal"
kernels: set[Callable[..., Any]] = set()


@functools.cache
def announce_compilation() -> None:
    logging.getLogger(__name__).warning("Compiling the scoring code. This takes a few seconds, and is cached.")


class CacheFolder:
    """The cache folder of one version of one function. Its seal is a digest of the files that Numba put there."""

    unsealed: "set[CacheFolder]" = set()  # noqa: RUF012

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        try:
            self.is_stocked = (folder / _SEAL).read_bytes() == self._digest()
        except OSError:
            self.is_stocked = False

    @staticmethod
    def from_function(function: Callable[..., Any], _source: str = "") -> "CacheFolder | None":
        return _find_cache(function)

    def get_cache_path(self) -> str:
        return str(self.folder)

    def get_source_stamp(self) -> str:
        return self.folder.name

    def get_disambiguator(self) -> str:
        return "0"

    def ensure_cache_path(self) -> None:
        """Numba calls this when it has compiled something, just before it saves."""
        announce_compilation()
        self.folder.mkdir(parents=True, exist_ok=True)
        self.unsealed.add(self)
        self.saver = threading.get_ident()

    @classmethod
    def seal_all(cls) -> None:
        for cache in [cache for cache in list(cls.unsealed) if cache.saver == threading.get_ident()]:
            cls.unsealed.discard(cache)
            with contextlib.suppress(OSError):
                (cache.folder / _SEAL).write_bytes(cache._digest())

    def make_ready(self) -> bool:
        """Remove what is damaged, so that Numba never sees it. False if the folder cannot be written."""
        try:
            self.folder.mkdir(parents=True, exist_ok=True)
            for path in [] if self.is_stocked else self._files():
                path.unlink(missing_ok=True)
        except OSError:
            return False
        return os.access(self.folder, os.W_OK)

    def _files(self) -> list[Path]:
        return sorted(path for path in self.folder.iterdir() if path.suffix in (".nbi", ".nbc"))

    def _digest(self) -> bytes:
        return hashlib.sha256(b"".join(map(Path.read_bytes, self._files()))).digest()


@functools.cache
def _find_cache(function: Callable[..., Any]) -> CacheFolder | None:
    """In NUMBA_CACHE_DIR, under the home folder or beside the package. Only the first may be read-only."""
    import numba

    facts = [numba.__version__, sys.implementation.cache_tag, repr(OPTIONS), *_ingredients(function, (), set())]
    name = f"{function.__name__}-{hashlib.sha256(repr(facts).encode()).hexdigest()[:16]}"
    chosen, home = numba.config.CACHE_DIR, os.environ.get("XDG_CACHE_HOME") or os.path.expanduser("~/.cache")
    for place in filter(None, (chosen, home if os.path.isabs(home) else "", Path(__file__).with_name("__pycache__"))):
        cache = CacheFolder(Path(place, "sepsiscast", name))
        if (cache.is_stocked and place == chosen) or cache.make_ready():
            return cache
    return None


def _ingredients(value: Any, names: tuple[str, ...], seen: set[Any]) -> Iterator[object]:
    """All that compiling `value` takes in: its code, and the kernels and constants that it `names`, and theirs."""
    if isinstance(value, FunctionType) and (not seen or value in kernels):
        yield value.__module__, value.__qualname__
        if value not in seen:
            seen.add(value)
            cells = [cell.cell_contents for cell in value.__closure__ or ()]
            names = tuple(_names_in(value.__code__))
            used = [value.__globals__[name] for name in names if name in value.__globals__]
            yield from _ingredients((value.__code__, value.__defaults__, *cells, *used), names, seen)
    elif isinstance(value, CodeType):
        yield value.co_code, value.co_names, value.co_varnames
        yield from _ingredients(value.co_consts, names, seen)
    elif isinstance(value, ModuleType):
        yield value.__name__
        if value is not np:
            members = [vars(value)[name] for name in names if name in vars(value)]
            yield from _ingredients(tuple(each for each in members if not isinstance(each, ModuleType)), names, seen)
    elif isinstance(value, tuple):
        yield len(value), getattr(value, "_fields", None)
        for each in value:
            yield from _ingredients(each, names, seen)
    elif isinstance(value, np.ndarray):
        yield value.dtype, value.shape, value.tobytes()
    else:
        yield value.__qualname__ if isinstance(value, FunctionType) else value, getattr(value, "_fields", None)


def _names_in(code: CodeType) -> Iterator[str]:
    yield from code.co_names
    for inner in code.co_consts:
        if isinstance(inner, CodeType):
            yield from _names_in(inner)
