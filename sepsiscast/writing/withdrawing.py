"""No old prediction outlives a refused input, where it could be taken for that input's result."""

import contextlib
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path

from sepsiscast.errors import SepsiscastError
from sepsiscast.workers import ClusterError
from sepsiscast.writing.files import head
from sepsiscast.writing.official import HEADER
from sepsiscast.writing.predictions import is_prediction_table


def holds_predictions(path: Path) -> bool:
    return head(path).startswith(HEADER) or is_prediction_table(path)


@contextlib.contextmanager
def withdrawing(paths: Iterable[Path], is_own: Callable[[Path], bool] = holds_predictions) -> Iterator[None]:
    """Wrap the reading of an input in this. If it is refused, those of `paths` that hold predictions are removed."""
    try:
        yield
    except ClusterError:  # That is no fault of the input's.
        raise
    except SepsiscastError:
        for path in paths:
            with contextlib.suppress(OSError):
                if path.is_file() and is_own(path):
                    path.unlink()
        raise
