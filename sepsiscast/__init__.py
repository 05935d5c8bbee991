"""Hourly early warning of sepsis from ICU records. docs/python.md describes this interface."""

import importlib
from typing import TYPE_CHECKING, Any

from sepsiscast.errors import SepsiscastError
from sepsiscast.version import __version__

if TYPE_CHECKING:
    from sepsiscast.api import *  # noqa: F403

__all__ = [  # noqa: F405
    "Declarations",
    "Model",
    "Monitor",
    "SepsiscastError",
    "Utility",
    "__version__",
    "adapt",
    "evaluate",
    "explain",
    "load_model",
    "predict",
    "save_model",
    "train",
]


def __getattr__(name: str) -> Any:
    """Importing Numba takes a third of a second, which `--help` and `evaluate` should not pay."""
    if name not in __all__:
        raise AttributeError(f"module 'sepsiscast' has no attribute {name!r}")
    return getattr(importlib.import_module("sepsiscast.api"), name)
