"""Predictions that a run began to write, and did not finish."""

import os
from pathlib import Path
from typing import Any

from sepsiscast.errors import SepsiscastError
from sepsiscast.writing.folders import UNFINISHED


def check_finished(source: Any) -> None:
    """Refuse a folder whose files may be a mixture of two runs'. Any other kind of source passes."""
    if isinstance(source, str | os.PathLike) and Path(source, UNFINISHED).is_file():
        raise SepsiscastError(
            f"The run that was writing {source} has not finished, so the files that {Path(source, UNFINISHED)} "
            "lists may be old or cut short. Run it again."
        )
