"""The processor time of reading and checking records, in each form that they are saved in.

python -m benchmarks.reading data/training_setA
"""

import argparse
import gzip
import logging
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

import polars as pl

from sepsiscast.loading.opening import open_source
from sepsiscast.schema.mapping import Mapping
from sepsiscast.workers import Workers


def forms(files: list[Path], scratch: Path) -> Iterator[tuple[str, Path, str]]:
    """A name, the records, and the name of the clean form to hold it against."""
    for name, change in (("folder", {}), ("folder, decimal commas", str.maketrans("|.", ";,"))):
        (scratch / name).mkdir()
        for path in files:
            (scratch / name / path.name).write_text(path.read_text().translate(change))
        yield name, scratch / name, "folder"
    table = pl.read_csv(files, separator="|", infer_schema=False, null_values="NaN", include_file_paths="file")
    table = table.drop("file").cast(pl.Float64).with_columns(patient=table["file"].rle_id())
    for name, options in (
        ("table", {}),
        ("table, decimal commas", {"separator": ";", "decimal_comma": True}),
        ("table, NA for gaps", {"null_value": "NA"}),
        ("table, every cell quoted", {"quote_style": "always"}),
    ):
        table.write_csv(scratch / f"{name}.csv", **options)
        yield name, scratch / f"{name}.csv", "table"
    table.with_columns(pl.col("Gender").replace_strict({0: "F", 1: "M"})).write_csv(scratch / "letters.csv")
    yield "table, sex in letters", scratch / "letters.csv", "table"
    (scratch / "table.csv.gz").write_bytes(gzip.compress((scratch / "table.csv").read_bytes(), 1))
    yield "table, gzipped", scratch / "table.csv.gz", "table"
    table.write_parquet(scratch / "table.parquet")
    yield "Parquet", scratch / "table.parquet", "table"


def microseconds_an_hour(path: Path) -> float:
    start, source = time.process_time(), open_source(path, Mapping())
    hours = sum(batch.evidence.hours for task in source.tasks(Workers(1)) for batch in source.reader(task))
    return (time.process_time() - start) / hours * 1e6


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--stays", type=int, default=4000)
    options, times = parser.parse_args(), {}
    logging.disable(logging.WARNING)
    print("| Form | Microseconds an hour | Against clean text |\n| --- | --- | --- |")
    with tempfile.TemporaryDirectory() as scratch:
        for name, path, clean in forms(sorted(options.data.glob("*.psv"))[: options.stays], Path(scratch)):
            times[name] = min(microseconds_an_hour(path) for _ in range(3))
            print(f"| {name} | {times[name]:.2f} | {times[name] / times[clean]:.2f} |", flush=True)


if __name__ == "__main__":
    main()
