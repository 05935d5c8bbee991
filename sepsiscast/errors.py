"""The errors that a user can act on. The command line prints them without a traceback."""

import importlib.util


class SepsiscastError(ValueError):
    """Something is wrong with the input, the options or a model file; the message says what."""


class RecordError(SepsiscastError):
    """One file or table cannot be read. Scoring a folder goes on with the other files."""


def require(module: str, extra: str) -> None:
    """Say which extra to install, before the work rather than after it."""
    if not importlib.util.find_spec(module):
        raise SepsiscastError(f"This needs {module}. From the checkout, run: pip install '.[{extra}]'")
