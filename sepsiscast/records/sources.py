"""The one way in: any source, as stays."""

import functools
import os
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np

from sepsiscast.errors import RecordError, SepsiscastError
from sepsiscast.records import folders
from sepsiscast.records.columns import Schema
from sepsiscast.records.stays import Stays
from sepsiscast.records.tables import Table
from sepsiscast.schema.mapping import Mapping
from sepsiscast.schema.variables import LABEL, NAMES, WIDTH
from sepsiscast.workers import Workers


def origin_of(source: Any) -> str:
    return os.fspath(source) if isinstance(source, str | os.PathLike) else "the data"


def existing(path: str | os.PathLike[str]) -> Path:
    path = Path(path)
    if not path.exists():
        raise SepsiscastError(f"{path} does not exist.")
    if not path.is_dir() and not path.is_file():
        raise SepsiscastError(f"{path} is not an ordinary file or folder. Save it to a file first.")
    if path.suffix.lower() in (".xlsx", ".xls", ".ods", ".zip", ".gz", ".xz") and path.is_file():
        raise SepsiscastError(f"{path} is a workbook or an archive. Save or unpack it as CSV first.")
    return path


def read_stays(source: Any, schema: Schema, declared: Mapping, workers: Workers) -> Iterator[Stays]:
    """A folder, file, frame or one stay's array, in parts. Any bad file stops it."""
    if isinstance(source, str | os.PathLike):
        source = existing(source)
    elif not hasattr(source, "columns"):
        source = _array_as_frame(source)
    if not (isinstance(source, Path) and source.is_dir()):
        yield from Table(source, schema, declared).stays()
        return
    batches = folders.batches_of(source)
    folders.check_distinct_patients(batches)
    read = functools.partial(_read_batch, schema=schema, declared=declared)
    for parts in workers.map(read, batches, "Reading", len(batches)):
        yield from parts


def _read_batch(paths: list[str], schema: Schema, declared: Mapping) -> list[Stays]:
    problems: dict[str, str] = {}
    parts = list(folders.read_files(paths, schema, declared, problems))
    if problems:
        raise RecordError(folders.list_problems(problems))
    return parts


def _array_as_frame(source: Any) -> Any:
    import polars as pl

    values = as_hours(source)
    return pl.DataFrame(values, schema=[*NAMES, LABEL][: values.shape[1]], orient="row")


def as_hours(data: Any) -> np.ndarray:
    """One stay as floats, shape (hours, 40), or (hours, 41) with its labels last."""
    try:
        values = np.asarray(data, dtype=np.float64)
    except (TypeError, ValueError) as error:
        raise SepsiscastError(f"Expected an array of numbers with a row an hour: {error}") from error
    if values.ndim != 2 or not len(values) or values.shape[1] not in (WIDTH, WIDTH + 1):
        raise SepsiscastError(
            f"Expected an array with a row an hour and the challenge's {WIDTH} columns, not shape {values.shape}."
        )
    return values
