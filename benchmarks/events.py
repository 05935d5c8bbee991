"""`prepare` on synthetic events, against Polars' scan of the same files. Run it on an idle Linux machine.

The events are the example warehouse's kind, so 96% of them are mapped, and all of those must be parsed and placed.
"""

import argparse
import tempfile
from pathlib import Path

import polars as pl

from benchmarks.common import print_table
from benchmarks.speed_tools import ROOT, python
from examples.synthetic_events import make_export

MAPPING = ROOT / "examples/warehouse/site.toml"
EVENTS_A_SHARD = 2_500_000
# Untyped, it is the least that Polars can do with every column: in CSV, even times and numbers stay text.
SCAN = """import polars as pl, sys
files, kind, is_typed = f"{sys.argv[1]}/events/*", sys.argv[2], sys.argv[3] == "typed"
types = {"time": pl.Datetime, "available": pl.Datetime} if is_typed else None
table = pl.scan_parquet(files) if kind == "parquet" else pl.scan_csv(files, infer_schema=False, schema_overrides=types)
for batch in table.collect_batches():
    pass"""


def write_export(folder: Path, events: int, kind: str) -> None:
    """A few hundred stays, repeated under new names and on other days."""
    base = make_export(500, seed=7)
    stays = base["stays"].with_columns(pl.col("admitted", "discharged", "hospital_admitted").str.to_datetime())
    rows = base["events"].with_columns(pl.col("time", "available").str.to_datetime())
    copies, each = -(-events // len(rows)), max(EVENTS_A_SHARD // len(rows), 1)

    def copied(frame: pl.DataFrame, copy: int) -> pl.DataFrame:
        later = pl.col(pl.Datetime) + pl.duration(weeks=52 * (copy % 10))
        return frame.with_columns(later, pl.col("^(stay|subject)$") + f"-{copy}")

    def write(frame: pl.DataFrame, name: str) -> None:
        path = folder / f"{name}.{kind}"
        frame.write_parquet(path) if kind == "parquet" else frame.write_csv(path, datetime_format="%Y-%m-%d %H:%M:%S")

    (folder / "events").mkdir(parents=True)
    write(pl.concat(copied(stays, copy) for copy in range(copies)), "stays")
    for first in range(0, copies, each):
        shard = pl.concat(copied(rows, copy) for copy in range(first, min(first + each, copies)))
        write(shard.head(events - first * len(rows)), f"events/{first:04}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--millions", type=float, nargs="+", default=[5, 50])
    parser.add_argument("--kinds", nargs="+", choices=["csv", "parquet"], default=["csv", "parquet"])
    options = parser.parse_args()

    def row(millions: float, kind: str) -> list[object]:
        with tempfile.TemporaryDirectory() as scratch:
            write_export(folder := Path(scratch) / "export", int(millions * 1e6), kind)
            scans = [python("-c", SCAN, folder, kind, how) for how in ("untyped", "typed")[: 1 + (kind == "csv")]]
            cost = python("-m", "sepsiscast", "prepare", folder, Path(scratch) / "hours.parquet", "--mapping", MAPPING)
        seconds = " or ".join(f"{scan.seconds:.1f} s" for scan in scans)
        ratios = (" or ".join(f"{cost[clock] / scan[clock]:.1f}" for scan in scans) for clock in (0, 1))
        return [f"{millions:g} million, {kind}", seconds, cost, *ratios]

    rows = (row(millions, kind) for kind in options.kinds for millions in options.millions)
    print_table(["Events", "Polars' scan, or with times parsed", "`prepare`", "Ratio", "In processor time"], rows)


if __name__ == "__main__":
    main()
