"""Every command and API function on small input, on a usual amount and on ten times that. Run it on an idle machine.

The usual amount of hourly records is a tenth of the data, and events are synthetic. A command is timed as a whole
process. A function is timed on a frame, in a process that has called it once already on the small input.
"""

import contextlib
import functools
import json
import re
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl

from benchmarks.common import print_table
from benchmarks.speed_tools import ROOT, Cost, Rows, as_frame, as_table, gathered, linked, options_for, python
from examples.synthetic_events import make_export
from sepsiscast import load_model, save_model

SMALL = 300
FITTED_STAYS = (600, 6000)
EVENT_STAYS = (10, 100, 1000)
STREAMED_HOURS = 8
MAPPING = ROOT / "examples/warehouse/site.toml"

# The words in braces are attributes of `Inputs`, and `out` is a path of the run's own.
COMMANDS = {
    "predict": "predict {folder} {out}",
    "evaluate": "evaluate {folder} {predictions}",
    "inspect": "inspect {folder}",
    "explain": "explain {folder} --patient {patient}",
    "report": "report {folder} {out}.html",
    "compare": "compare {folder} --model robust --model leaderboard",
}
FITTING_COMMANDS = {
    "adapt": "adapt {folder} {out} --model {stranger}",
    "crossval": "crossval {folder}",
    "train": "train {folder} {out}",
}
FUNCTIONS = {
    "predict": "s.predict(data)",
    "evaluate": "s.evaluate(data, predictions)",
    "inspect": "s.inspect(data)",
    "explain": "s.explain(data, patient=data['patient'][0])",
    "features": "s.features(data)",
    "report": "s.report(data)",
    "compare": "s.compare(data, ['robust', 'leaderboard'])",
}
FITTING_FUNCTIONS = {"adapt": "s.adapt(data, stranger)", "crossval": "s.crossval(data)", "train": "s.train(data)"}
CALL = """import dataclasses, sys, time, pathlib, polars, sepsiscast as s
stranger = dataclasses.replace(model := s.load_model("robust"), trained_on=model.trained_on[:0])
for path in sys.argv[3:]:
    data = polars.read_parquet(path) if path.endswith(".parquet") else path
    predictions = s.predict(data) if "predictions" in sys.argv[1] else None
    began = time.perf_counter()
    eval(sys.argv[1])
pathlib.Path(sys.argv[2]).write_text(str(time.perf_counter() - began))"""


@dataclass
class Inputs:
    """One size of input, in each form. A form is made when it is first needed."""

    files: list[Path]
    event_stays: int
    scratch: Path

    @functools.cached_property
    def folder(self) -> Path:
        return linked(self.scratch / "stays", self.files)

    @functools.cached_property
    def table(self) -> Path:
        return as_table(self.files, self.scratch / "stays.parquet")

    @functools.cached_property
    def predictions(self) -> Path:
        python("-m", "sepsiscast", "predict", self.folder, self.scratch / "predictions")
        return self.scratch / "predictions"

    @functools.cached_property
    def feed(self) -> Path:
        """Each stay's first hours, with the stays interleaved."""
        hour, path = pl.int_range(pl.len()).over("patient"), self.scratch / "feed.jsonl"
        rows = as_frame(self.files).drop("SepsisLabel").filter(hour < STREAMED_HOURS).sort(hour, "patient")
        lines = ({name: cell for name, cell in row.items() if cell is not None} for row in rows.iter_rows(named=True))
        path.write_text("".join(json.dumps(line) + "\n" for line in lines))
        return path

    @functools.cached_property
    def events(self) -> Path:
        (folder := self.scratch / "events").mkdir()
        for name, frame in make_export(self.event_stays).items():
            frame.write_csv(folder / f"{name}.csv")
        return folder

    @functools.cached_property
    def stranger(self) -> Path:
        """`robust`, without its memory of these stays. `adapt` would otherwise leave them all out."""
        model, path = load_model("robust"), self.scratch / "stranger.sepsiscast"
        save_model(replace(model, trained_on=model.trained_on[:0]), path)
        return path

    @property
    def patient(self) -> str:
        return self.files[0].stem

    @property
    def out(self) -> Path:
        return self.scratch / f"out-{time.monotonic_ns()}"

    def sample(self, count: int, event_stays: int = 0) -> "Inputs":
        (own := self.out).mkdir()
        chosen = np.random.default_rng(0).permutation(len(self.files))[:count]
        return Inputs([self.files[index] for index in sorted(chosen)], event_stays, own)

    def __getitem__(self, name: str) -> Any:
        return getattr(self, name)


def command(line: str, inputs: Inputs, feed: Path | None = None) -> Cost:
    return python("-m", "sepsiscast", *(word.format_map(inputs) for word in line.split()), feed=feed)


def function(call: str, first: Path, inputs: Inputs, form: str = "table") -> Cost:
    seconds = inputs.out
    cost = python("-c", CALL, call, seconds, first, inputs[form])
    return cost._replace(seconds=float(seconds.read_text()))


def row(title: str, costs: list[Cost]) -> list[object]:
    return [
        title,
        *(f"{cost.seconds:.2f} s" for cost in costs[:2]),
        costs[2],
        f"{costs[2].seconds / costs[1].seconds:.1f}x",
    ]


def commands(lines: dict[str, str], sizes: list[Inputs]) -> Rows:
    for name, line in lines.items():
        command(line, sizes[0])  # Whatever it has to compile is not timed.
        yield row(f"`{name}`", [command(line, inputs) for inputs in sizes])


def functions(calls: dict[str, str], sizes: list[Inputs]) -> Rows:
    for name, call in calls.items():
        yield row(f"`{name}()`", [function(call, sizes[0].table, inputs) for inputs in sizes])


def fitting(part: Callable[[list[Inputs]], Rows], sizes: list[Inputs]) -> Rows:
    """On fewer stays, since a fit to all of them takes minutes. benchmarks/speed.py times that."""
    fewer = [sizes[0], *(sizes[2].sample(count) for count in FITTED_STAYS)]
    counts = "{:,}, {:,} and {:,} stays".format(*(len(inputs.files) for inputs in fewer))
    for title, *cells in part(fewer):
        yield [f"{title}, on {counts}", *cells]


def live(sizes: list[Inputs]) -> Rows:
    command("stream", sizes[0], sizes[0].feed)
    yield ["`info`", f"{command('info', sizes[0]).seconds:.2f} s", "", "", ""]
    yield row(f"`stream`, {STREAMED_HOURS} hours a stay", [command("stream", each, each.feed) for each in sizes])


def events(sizes: list[Inputs]) -> Rows:
    stays = "{:,}, {:,} and {:,} stays".format(*EVENT_STAYS)
    line, call = f"prepare {{events}} {{out}}.parquet --mapping {MAPPING}", f"s.prepare(data, mapping='{MAPPING}')"
    command(line, sizes[0])
    yield row(f"`prepare`, here and below on {stays}", [command(line, inputs) for inputs in sizes])
    yield row("`prepare()`", [function(call, sizes[0].events, inputs, "events") for inputs in sizes])
    costs = [service_costs(inputs) for inputs in sizes]
    yield from (row(title, [each[title] for each in costs]) for title in costs[0])


def service_costs(inputs: Inputs) -> dict[str, Cost]:
    database = inputs.scratch / "ward.db"
    with serving(database) as url:
        replay = command(f"replay {{events}} {url} --mapping {MAPPING} --token-file {database}.token", inputs)
    return {
        "`replay` into `serve`": replay,
        "`backup`": command(f"backup --db {database} {{out}}", inputs),
        "`purge`": command(f"purge --db {database} --older-than 1", inputs),
    }


@contextlib.contextmanager
def serving(database: Path) -> Iterator[str]:
    """The service, on a free port of this machine."""
    arguments = [sys.executable, "-m", "sepsiscast", "serve", "--db", str(database), "--port", "0"]
    with subprocess.Popen(arguments, cwd=ROOT, stderr=subprocess.PIPE, text=True) as server:
        try:
            yield next(found[0] for line in server.stderr or () if (found := re.search(r"http://\S+", line)))
        finally:
            server.terminate()


def scale(sizes: list[Inputs]) -> Rows:
    """The driver's memory and time as the whole data, or each stay, grows tenfold."""
    small, usual, whole = sizes
    vouch = "--unit Glucose=mg/dL"  # Repeating a stay can make one mistyped value look like a unit.
    (longer := usual.scratch / "longer").mkdir()
    for path in usual.files:
        header, *lines = path.read_text().splitlines()
        rows = (f"{line.rsplit('|', 2)[0]}|{hour}|0\n" for hour, line in enumerate(lines * 10, 1))
        (longer / path.name).write_text(f"{header}\n{''.join(rows)}")
    for title, folders in (
        ("`predict`, all the data and ten times that", [whole.folder, linked(whole.out, whole.files, 10)]),
        ("`predict`, stays ten times as long", [usual.folder, longer]),
    ):
        yield row(title, [command(f"predict {each} {{out}} {vouch}", whole) for each in (small.folder, *folders)])


PARTS = {
    "commands": functools.partial(commands, COMMANDS),
    "live": live,
    "functions": functools.partial(functions, FUNCTIONS),
    "fitting": functools.partial(fitting, functools.partial(commands, FITTING_COMMANDS)),
    "fitting-functions": functools.partial(fitting, functools.partial(functions, FITTING_FUNCTIONS)),
    "events": events,
    "scale": scale,
}


def main() -> None:
    options = options_for(__doc__, list(PARTS), usual=list(PARTS)).parse_args()
    with gathered(options.data) as (whole, scratch):
        files = sorted(whole.iterdir())
        sizes = list(map(Inputs(files, 0, scratch).sample, (SMALL, len(files) // 10, len(files)), EVENT_STAYS))
        header = ["Work", *(f"{len(inputs.files):,} stays" for inputs in sizes), "Growth"]
        print_table(header, (each for title, part in PARTS.items() if title in options.only for each in part(sizes)))


if __name__ == "__main__":
    main()
