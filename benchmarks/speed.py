"""The entry's speed and memory, as ratios to yardsticks taken in the same run. Run it on an idle Linux machine."""

import argparse
import functools
import os
import statistics
import subprocess
import sys
import time
from collections.abc import Callable
from pathlib import Path

import numpy as np

from benchmarks.common import print_table
from benchmarks.speed_tools import ROOT, Cost, Rows, absolute, as_table, gathered, linked, medians, options_for, python
from get_sepsis_score import get_sepsis_score
from sepsiscast import load_model
from sepsiscast.openmp import lightgbm

MODELS = ("leaderboard", "robust", "paper")
LOADTXT = """import numpy, pathlib, sys
for path in pathlib.Path(sys.argv[1]).iterdir():
    numpy.loadtxt(path, delimiter="|", skiprows=1)"""
ORGANISERS_LOOP = """import numpy, sys, time
from get_sepsis_score import get_sepsis_score, load_sepsis_model
model, laps = load_sepsis_model(), []
stays = [numpy.loadtxt(path, delimiter="|", skiprows=1)[:, :-1] for path in sys.argv[1:]]
for _ in range(5):
    began = time.perf_counter()
    scores = [get_sepsis_score(stay[: hour + 1], model) for stay in stays for hour in range(len(stay))]
    laps.append((time.perf_counter() - began) / len(scores))
print(1e6 * min(laps))"""


def start(whole: Path, scratch: Path, options: argparse.Namespace) -> Rows:
    one = linked(scratch / "one", [min(whole.iterdir())])
    first = python("driver.py", one, scratch / "first", NUMBA_CACHE_DIR=str(scratch / "empty"))
    runs = {
        "yardstick": lambda _: python("-c", "import numba, polars"),
        "driver": lambda turn: python("driver.py", one, scratch / f"one-{turn}"),
    }
    yardstick, driver = medians(runs, 7).values()
    yield ["`driver.py` on one file", driver, f"{driver.seconds / yardstick.seconds:.1f}x `import numba, polars`"]
    yield ["the same, first run after install", first, ""]


def folder(whole: Path, scratch: Path, options: argparse.Namespace) -> Rows:
    """No output is deleted until the end: ext4 is slow to make files just after many were deleted."""
    table = as_table(sorted(whole.iterdir()), scratch / "stays.parquet")

    def driver(model: str, turn: int) -> Cost:
        return python("driver.py", whole, scratch / f"{model}-{turn}", *["--model", model] * (model != "leaderboard"))

    runs = {
        "`numpy.loadtxt` on each file": lambda _: python("-c", LOADTXT, whole),
        **{f"`driver.py`, `{model}`": functools.partial(driver, model) for model in MODELS},
        "existing": functools.partial(driver, "robust"),
        "one Parquet table, `robust`": lambda turn: python(
            "-m", "sepsiscast", "predict", table, scratch / f"{turn}.parquet"
        ),
    }
    costs = medians(runs, options.rounds)
    existing, new, baseline = costs.pop("existing"), costs["`driver.py`, `robust`"], next(iter(costs.values()))
    for title, cost in costs.items():
        wall, processor = cost.seconds / baseline.seconds, cost.processor_seconds / baseline.processor_seconds
        yield [title, cost, f"{wall:.2f}x `loadtxt`; {processor:.2f}x in processor time"]
        if cost is new:
            yield ["the same, into an existing folder", existing, f"{existing.seconds / new.seconds:.2f}x a new folder"]


def hour(whole: Path, scratch: Path, options: argparse.Namespace) -> Rows:
    stay = np.loadtxt(max(whole.iterdir(), key=lambda path: path.stat().st_size), delimiter="|", skiprows=1)[:, :-1]
    random = np.random.default_rng(0)
    rows = random.normal(size=(5000, 349))
    settings = {"objective": "binary", "max_depth": 7, "verbosity": -1, "feature_fraction": 0.15, "max_bin": 63}
    booster = lightgbm.train(settings, lightgbm.Dataset(rows, rows[:, 0] + random.normal(size=5000) > 0), 400)
    yardstick = microseconds(lambda: booster.predict(rows[:1]))
    yield ["`Booster.predict`, one row, 400 trees", f"{yardstick:.0f} us", ""]
    for name in MODELS:
        model = load_model(name)
        early, late = (
            microseconds(*(functools.partial(get_sepsis_score, stay[:hours], model) for hours in (last, last - 1)))
            for last in (10, 300)
        )
        ratios = f"{early / yardstick:.2f}x and {late / yardstick:.2f}x that"
        yield [f"`get_sepsis_score`, `{name}`, hours 10 and 300", f"{early:.0f} and {late:.0f} us", ratios]


def organisers(whole: Path, scratch: Path, options: argparse.Namespace) -> Rows:
    """`get_sepsis_score` with the default model, as the organisers' driver calls it. The checkouts take turns."""
    files, checkouts = sorted(whole.iterdir())[::100], [ROOT, *options.against]

    def an_hour(checkout: Path) -> float:
        env = os.environ | {"PYTHONPATH": str(checkout), "NUMBA_CACHE_DIR": str(scratch / "organisers")}
        command = [sys.executable, "-B", "-c", ORGANISERS_LOOP, *files]
        return float(subprocess.run(command, cwd=checkout, env=env, capture_output=True, check=True).stdout)

    ours, *others = np.median([list(map(an_hour, checkouts)) for _ in range(options.rounds)], axis=0)
    yield ["`get_sepsis_score` in the organisers' loop", f"{ours:.1f} us an hour", ""]
    for checkout, theirs in zip(options.against, others, strict=True):
        yield [f"the same in `{checkout.name}`", f"{theirs:.1f} us an hour", f"ours takes {ours / theirs:.2f}x that"]


def microseconds(call: Callable[[], object], before: Callable[[], object] = lambda: None) -> float:
    times = []
    for _ in range(500):
        before()
        began = time.perf_counter()
        call()
        times.append(time.perf_counter() - began)
    return 1e6 * statistics.median(times)


def training(name: str, whole: Path, scratch: Path, options: argparse.Namespace) -> Rows:
    models = options.train_into or scratch / "models"
    yield [f"`train_model.py`, `{name}`", python("train_model.py", *options.data, models, "--recipe", name), ""]


# The last model to be trained is its folder's default.
PARTS = {"start": start, "folder": folder, "hour": hour, "organisers": organisers}
PARTS |= {f"train-{name}": functools.partial(training, name) for name in reversed(MODELS)}


def main() -> None:
    parser = options_for(__doc__, list(PARTS), usual=["start", "folder", "hour", "organisers"])
    parser.add_argument("--rounds", type=int, default=3, help="whose median is given")
    parser.add_argument("--against", type=absolute, nargs="+", default=[], help="other checkouts, for `organisers`")
    parser.add_argument("--train-into", type=absolute, help="keep the trained models here")
    options = parser.parse_args()
    with gathered(options.data) as (whole, scratch):
        python("driver.py", "examples", scratch / "compiled")
        chosen = (part for title, part in PARTS.items() if title in options.only)
        print_table(["Work", "Measured", "Ratio"], (row for part in chosen for row in part(whole, scratch, options)))


if __name__ == "__main__":
    main()
