"""Prediction files and tables: how they are written, and how they are told from records."""

import re
from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from sepsiscast.errors import SepsiscastError
from sepsiscast.records.folders import record_files
from sepsiscast.records.tables import PARQUET_SUFFIXES
from sepsiscast.schema.variables import ALARM, PROBABILITY
from sepsiscast.writing import outputs

if TYPE_CHECKING:
    import polars as pl

TABLE_SUFFIXES = (".csv", ".tsv", *PARQUET_SUFFIXES)
TABLE_COLUMNS = ["patient", "ICULOS", PROBABILITY, ALARM]
_HEADER = f"{PROBABILITY}|{ALARM}"
_FORMULA = r"^['=+\-@\t\r]"  # A leading apostrophe is escaped too, so that no two identifiers merge.


def official_texts(risks: np.ndarray, alarms: np.ndarray, offsets: np.ndarray) -> Iterable[bytes]:
    """Each stay's file in the challenge's format."""
    cells = np.column_stack([risks, alarms]).ravel().tolist()
    for start, end in zip(offsets[:-1].tolist(), offsets[1:].tolist(), strict=True):
        yield (f"{_HEADER}\n" + "%g|%d\n" * (end - start) % tuple(cells[2 * start : 2 * end])).encode()


def check_prediction_folder(folder: Path, names: set[str]) -> None:
    """Refuse a folder that holds records, or anything but a prediction under a name that we will write."""
    outputs.check_writable(folder)
    if not folder.is_dir():
        return
    folded = {name.casefold() for name in names}  # Some file systems ignore case.
    for entry in record_files(folder):
        start = outputs.head(entry.path) if entry.is_file() else b"?"
        if not start or start.startswith(_HEADER.encode()):
            continue
        holds_records = b"iculos" in start.lower() and PROBABILITY.encode() not in start
        if holds_records or entry.name.casefold() in folded:
            raise SepsiscastError(
                f"{folder} holds {entry.name}, which is not a prediction. Predictions take their inputs' "
                "names and could destroy records, so nothing was written. Choose another output folder."
            )
    for path in folder.iterdir():
        if path.name in names and path.is_dir():
            raise SepsiscastError(f"{path} is a folder, where a prediction belongs. Choose another output folder.")


def check_prediction_table(path: Path) -> None:
    outputs.check_replaceable(path, "a table of predictions", _is_prediction_table)


def _is_prediction_table(path: Path) -> bool:
    import polars as pl

    start = outputs.head(path)
    if not start.startswith(b"PAR1"):
        return re.split(r"[,\t]", start.decode(errors="replace").splitlines()[0]) == TABLE_COLUMNS
    try:
        return pl.scan_parquet(path.absolute(), glob=False).collect_schema().names() == TABLE_COLUMNS
    except pl.exceptions.PolarsError:
        return False


def prediction_frame(patients: np.ndarray, hours: np.ndarray, risks: np.ndarray, alarms: np.ndarray) -> "pl.DataFrame":
    import polars as pl

    columns = [pl.Series(patients.tolist(), dtype=pl.String), hours, risks, alarms.astype(np.int8)]
    return pl.DataFrame(dict(zip(TABLE_COLUMNS, columns, strict=True)))


def as_written(patient: str) -> str:
    """An identifier as a CSV holds it: behind an apostrophe, if a spreadsheet would run it as a formula."""
    return f"'{patient}" if re.match(_FORMULA, patient) else patient


def write_prediction_table(frames: Iterable["pl.DataFrame"], path: Path) -> None:
    """One frame is in memory at a time, and the table appears only once the last has come."""
    import polars as pl

    try:
        with outputs.replacing(path) as draft:
            (_write_parquet if path.suffix.lower() in PARQUET_SUFFIXES else _write_text)(frames, draft)
    except pl.exceptions.PolarsError as error:
        raise SepsiscastError(f"Cannot write {path}: {error}") from error


def _write_parquet(frames: Iterable["pl.DataFrame"], draft: Path) -> None:
    import polars as pl

    parts = []
    for index, frame in enumerate(frames):
        parts.append(draft.with_name(f"{draft.stem}-{index}.parquet"))
        frame.write_parquet(parts[-1])
    pl.scan_parquet(parts, glob=False).sink_parquet(draft)


def _write_text(frames: Iterable["pl.DataFrame"], draft: Path) -> None:
    separator = "\t" if draft.suffix.lower() == ".tsv" else ","
    with draft.open("wb") as file:
        for index, frame in enumerate(frames):
            frame = frame.with_columns(frame["patient"].str.replace(_FORMULA, "'$0"))
            file.write(frame.write_csv(include_header=index == 0, separator=separator).encode())
