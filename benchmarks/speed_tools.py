"""What the speed benchmarks share: timing a whole process, and printing the parts that were asked for."""

import argparse
import os
import subprocess
import sys
from collections.abc import Callable, Iterable, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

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


def options_for(description: str | None, parts: Sequence[str], usual: Sequence[str]) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("data", nargs="+", type=lambda text: Path(text).absolute(), help="the challenge's folders")
    parser.add_argument("--only", nargs="+", choices=parts, default=usual, help=f"default: {' '.join(usual)}")
    return parser
