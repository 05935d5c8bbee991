"""No old prediction outlives a refused input, where it could be taken for that input's result."""

import contextlib
from collections.abc import Iterable, Iterator
from pathlib import Path

from sepsiscast.errors import SepsiscastError
from sepsiscast.workers import ClusterError
from sepsiscast.writing.files import head
from sepsiscast.writing.official import HEADER
from sepsiscast.writing.predictions import is_meds_predictions, is_prediction_table


@contextlib.contextmanager
def withdrawing(paths: Iterable[Path]) -> Iterator[None]:
    """Wrap the reading of an input in this. If it is refused, those of `paths` that hold predictions are removed."""
    try:
        yield
    except ClusterError:  # That is no fault of the input's.
        raise
    except SepsiscastError:
        for path in paths:
            with contextlib.suppress(OSError):
                if path.is_file() and (
                    head(path).startswith(HEADER) or is_prediction_table(path) or is_meds_predictions(path)
                ):
                    path.unlink()
        raise
