"""Speed and memory, as ratios to yardsticks taken in the same run. Run it on an idle Linux machine."""

import argparse
import json
import os
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from pathlib import Path

import lightgbm
import numpy as np

from benchmarks.common import print_table
from get_sepsis_score import get_sepsis_score
from sepsiscast import load_model
from sepsiscast.schema.variables import NAMES
from sepsiscast.training.recipes import RECIPES

REPEATS = 3
# Peak memory is read in a small go-between, since a child's count starts from its parent's size.
MEASURE = (
    "import resource, subprocess, sys, time; start = time.perf_counter();"
    "subprocess.run(sys.argv[1:], check=True, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL);"
    "print(time.perf_counter() - start, resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss / 1024)"
)
LOADTXT = """import numpy, pathlib, sys
for path in pathlib.Path(sys.argv[1]).iterdir():
    numpy.loadtxt(path, delimiter="|", skiprows=1)"""


def python(
    *arguments: object, repeats: int = REPEATS, clear: Path | None = None, feed: Path | None = None, **env: str
) -> tuple[float, float]:
    """The median seconds and megabytes of a whole process."""
    runs = []
    for _ in range(repeats):
        if clear:
            shutil.rmtree(clear, ignore_errors=True)
        os.sync()
        command = [sys.executable, "-c", MEASURE, sys.executable, *map(str, arguments)]
        with open(feed or os.devnull) as lines:
            runs.append(list(map(float, subprocess.check_output(command, stdin=lines, env=os.environ | env).split())))
    seconds, megabytes = np.median(runs, axis=0)
    return seconds, megabytes


def microseconds(call: Callable[[], object], before: Callable[[], object] = lambda: None) -> float:
    times = []
    for _ in range(500):
        before()
        start = time.perf_counter()
        call()
        times.append(time.perf_counter() - start)
    return 1e6 * statistics.median(times)


def read(path: Path) -> np.ndarray:
    return np.loadtxt(path, delimiter="|", skiprows=1)[:, :-1]


def linked(folder: Path, files: list[Path], copies: int = 1) -> Path:
    folder.mkdir()
    for copy in range(copies):
        for path in files:
            (folder / f"{copy}{path.name}").hardlink_to(path)
    return folder


def folder_rows(whole: Path, scratch: Path) -> Iterator[list[object]]:
    out, (baseline, _) = scratch / "out", python("-c", LOADTXT, whole)
    yield ["read baseline: `numpy.loadtxt` on each file", f"{baseline:.1f} s", ""]
    for name in RECIPES:
        seconds, megabytes = python("driver.py", whole, out, "--model", name, clear=out)
        yield [
            f"`driver.py`, `{name}`",
            f"{seconds:.1f} s, {megabytes:.0f} MB",
            f"{seconds / baseline:.2f}x the baseline",
        ]
    for command, target in (("evaluate", out), ("report", scratch / "report.html")):
        seconds, _ = python("-m", "sepsiscast", command, whole, target)
        size = f", page {target.stat().st_size / 1e6:.1f} MB" if command == "report" else ""
        yield [f"`{command}`", f"{seconds:.1f} s{size}", f"{seconds / baseline:.2f}x the baseline"]


def hour_rows(files: list[Path]) -> Iterator[list[object]]:
    stay = read(max(files, key=lambda path: path.stat().st_size))
    random = np.random.default_rng(0)
    rows = random.normal(size=(5000, 349))
    settings = {"objective": "binary", "max_depth": 7, "verbosity": -1, "feature_fraction": 0.15, "max_bin": 63}
    booster = lightgbm.train(settings, lightgbm.Dataset(rows, rows[:, 0] + random.normal(size=5000) > 0), 400)
    yardstick = microseconds(lambda: booster.predict(rows[:1]))
    yield ["`Booster.predict`, one row, 400 trees", f"{yardstick:.0f} us", ""]
    for name in RECIPES:
        model = load_model(name)
        early, late = (
            microseconds(
                lambda hour=hour, model=model: get_sepsis_score(stay[:hour], model),
                lambda hour=hour, model=model: get_sepsis_score(stay[: hour - 1], model),
            )
            for hour in (10, 300)
        )
        ratios = f"{early / yardstick:.2f}x and {late / yardstick:.2f}x that"
        yield [f"`get_sepsis_score`, `{name}`, hours 10 and 300", f"{early:.0f} and {late:.0f} us", ratios]


def start_rows(files: list[Path], scratch: Path) -> Iterator[list[object]]:
    one, out = linked(scratch / "one", files[:1]), scratch / "out"
    yardstick, second = (
        python("-c", "import numba", repeats=9)[0],
        python("driver.py", one, out, repeats=9, clear=out)[0],
    )
    yield ["`driver.py` on one file", f"{second:.2f} s", f"{second / yardstick:.1f}x `import numba`"]
    first, _ = python("driver.py", one, out, repeats=1, NUMBA_CACHE_DIR=str(scratch / "empty"))
    yield ["the same, first run after install", f"{first:.1f} s", ""]


def scaling_rows(files: list[Path], whole: Path, scratch: Path) -> Iterator[list[object]]:
    out, some, longer = scratch / "out", files[::10], scratch / "longer"
    vouch = "--unit", "Glucose=mg/dL"  # Repeating a stay can make one mistyped value look like a unit.
    longer.mkdir()
    for path in some:
        header, *lines = path.read_text().splitlines()
        rows = (f"{line.rsplit('|', 2)[0]}|{hour}|0\n" for hour, line in enumerate(lines * 10, 1))
        (longer / path.name).write_text(f"{header}\n{''.join(rows)}")
    for title, small, large in (
        ("ten times the stays", whole, linked(scratch / "tenfold", files, 10)),
        ("a tenth of the stays, ten times as long", linked(scratch / "tenth", some), longer),
    ):
        (before, _), (after, megabytes) = (
            python("driver.py", each, out, *vouch, repeats=1, clear=out) for each in (small, large)
        )
        yield [title, f"{after:.1f} s, {megabytes:.0f} MB", f"{after / before:.1f}x the time"]


def stream_rows(files: list[Path], scratch: Path) -> Iterator[list[object]]:
    stays, feed = [read(path)[:8] for path in files[:10_000]], scratch / "feed.jsonl"
    lines = [
        {"patient": f"p{number}"}
        | {name: value for name, value in zip(NAMES, stay[hour], strict=True) if value == value}
        for hour in range(8)
        for number, stay in enumerate(stays)
    ]
    feed.write_text("".join(json.dumps(line) + "\n" for line in lines))
    seconds, megabytes = python("-m", "sepsiscast", "stream", feed=feed)
    yield [
        f"`stream`, {len(stays):,} patients interleaved",
        f"{len(lines) / seconds:,.0f} lines/s, {megabytes:.0f} MB",
        "",
    ]


def training_rows(folders: list[Path], models: Path) -> Iterator[list[object]]:
    for name in reversed(RECIPES):  # The last one trained is the folder's default.
        seconds, megabytes = python("train_model.py", *folders, models, "--recipe", name, repeats=1)
        yield [f"`train_model.py`, `{name}`", f"{seconds:.0f} s, {megabytes:,.0f} MB", ""]
    seconds, megabytes = python("-m", "sepsiscast", "crossval", *folders, repeats=1)
    yield ["`crossval`, with its stress tests", f"{seconds:.0f} s, {megabytes:,.0f} MB", ""]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", nargs="+", type=Path, help="folders of the challenge's files")
    parser.add_argument("--train-into", type=Path, metavar="MODEL_DIR", help="time training instead")
    options = parser.parse_args()
    if options.train_into:
        return print_table(["Work", "Measured", "Ratio"], training_rows(options.data, options.train_into))
    with tempfile.TemporaryDirectory() as name:
        scratch, whole = Path(name), Path(name) / "whole"
        for folder in options.data:
            shutil.copytree(folder, whole, dirs_exist_ok=True)
        files = sorted(whole.iterdir())
        parts = (
            start_rows(files, scratch),
            hour_rows(files),
            folder_rows(whole, scratch),
            stream_rows(files, scratch),
            scaling_rows(files, whole, scratch),
        )
        print_table(["Work", "Measured", "Ratio"], (row for part in parts for row in part))


if __name__ == "__main__":
    main()
