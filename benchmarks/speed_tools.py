"""What the speed benchmarks share: timing a whole process, and laying out the challenge's files."""

import argparse
import compileall
import contextlib
import os
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
import polars as pl

Rows = Iterator[list[object]]

ROOT = Path(__file__).parents[1]
# Peak memory is read in a small go-between, since a child's count starts from its parent's size.
_MEASURE = (
    "import resource, subprocess, sys, time; start = time.perf_counter();"
    "subprocess.run(sys.argv[1:], check=True, stdout=subprocess.DEVNULL);"
    "used = resource.getrusage(resource.RUSAGE_CHILDREN);"
    "print(time.perf_counter() - start, used.ru_utime + used.ru_stime, used.ru_maxrss / 1024)"
)


class Cost(NamedTuple):
    seconds: float
    processor_seconds: float
    megabytes: float

    def __str__(self) -> str:
        return f"{self.seconds:.{2 if self.seconds < 10 else 0}f} s, {self.megabytes:,.0f} MB"


def python(*arguments: object, feed: Path | None = None, **env: str) -> Cost:
    """What one whole Python process costs."""
    os.sync()
    command = [sys.executable, "-c", _MEASURE, sys.executable, *map(str, arguments)]
    with open(feed or os.devnull) as lines:
        done = subprocess.run(command, stdin=lines, env=os.environ | env, cwd=ROOT, capture_output=True, text=True)
    if done.returncode:
        sys.exit(f"{' '.join(map(str, arguments))} failed:\n{done.stderr}")
    return Cost(*map(float, done.stdout.split()))


def medians(runs: Mapping[str, Callable[[int], Cost]], rounds: int) -> dict[str, Cost]:
    """Each run's middle cost. They take turns, so that a slow minute falls on all of them alike."""
    costs = [{name: run(turn) for name, run in runs.items()} for turn in range(rounds)]
    return {name: sorted(turn[name] for turn in costs)[rounds // 2] for name in runs}


def linked(folder: Path, files: Iterable[Path], copies: int = 1) -> Path:
    """A folder of these files, each under several names."""
    folder.mkdir()
    for path in files:
        for copy in range(copies):
            (folder / f"{copy or ''}{path.name}").hardlink_to(path)
    return folder


@contextlib.contextmanager
def gathered(folders: Sequence[Path]) -> Iterator[tuple[Path, Path]]:
    """All of the folders' files in one, and the scratch folder that holds it."""
    compileall.compile_dir(ROOT / "sepsiscast", quiet=1)  # As installing does, even where Python is told not to.
    with tempfile.TemporaryDirectory() as scratch:
        for folder in folders:
            shutil.copytree(folder, Path(scratch, "whole"), dirs_exist_ok=True)
        yield Path(scratch, "whole"), Path(scratch)


def as_frame(files: Sequence[Path]) -> pl.DataFrame:
    headers, rows = zip(*(path.read_bytes().rstrip().split(b"\n", 1) for path in files), strict=True)
    schema = dict.fromkeys(headers[0].decode().strip().split("|"), pl.Float64)
    frame = pl.read_csv(b"\n".join([headers[0], *rows]), separator="|", null_values="NaN", schema=schema)
    patients = np.repeat([path.stem for path in files], [text.count(b"\n") + 1 for text in rows])
    return frame.with_columns(patient=patients)


def as_table(files: Sequence[Path], table: Path) -> Path:
    as_frame(files).write_parquet(table)
    return table


def absolute(path: str) -> Path:
    return Path(path).absolute()


def options_for(description: str | None, parts: Sequence[str], usual: Sequence[str]) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("data", nargs="+", type=absolute, help="the challenge's folders")
    parser.add_argument("--only", nargs="+", choices=parts, default=usual, help=f"default: {' '.join(usual)}")
    return parser
