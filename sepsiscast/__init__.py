"""Hourly early warning of sepsis from ICU records. docs/python.md describes this interface."""

import importlib
from typing import Any

import sepsiscast.forks  # noqa: F401 (so that a fork is noticed, however late the rest is imported)
from sepsiscast.errors import SepsiscastError
from sepsiscast.version import __version__

_FUNCTIONS = "adapt compare crossval evaluate explain features inspect predict prepare report train".split()
_MODULE_OF = {name: f"api.{name}" for name in _FUNCTIONS} | {
    "Declarations": "schema.mapping",
    "Mapping": "schema.mapping",
    "Model": "model.model",
    "Monitor": "scoring.monitor",
    "SepsisClassifier": "api.estimator",
    "Utility": "utility",
    "Variable": "schema.variables",
    "load_model": "model.catalog",
    "save_model": "writing.models",
    "utility_scorer": "api.estimator",
}
__all__ = ["SepsiscastError", "__version__", *_MODULE_OF]


def __getattr__(name: str) -> Any:
    """Each name is imported when it is first used, so that a program pays only for the libraries that it needs."""
    if name not in _MODULE_OF:
        raise AttributeError(f"module 'sepsiscast' has no attribute {name!r}")
    return getattr(importlib.import_module(f"sepsiscast.{_MODULE_OF[name]}"), name)
