"""Scoring on disk loses nothing."""

import os
import resource
import shutil
import signal

import polars as pl
import pytest

from sepsiscast.loading import sources
from sepsiscast.reading import folders, tables
from tests.conftest import ROOT, contents, process
from tests.helpers import frame_of

# Sends itself a signal once some files have been scored.
INTERRUPTED = """
import os, sys
from sepsiscast import cli
from sepsiscast.scoring import files
score, number = files._score_batch, int(sys.argv.pop())
def score_then_stop(*given, **named):
    score(*given, **named)
    os.kill(os.getpid(), number)
files._score_batch = score_then_stop
cli.run("predict")
"""


def test_output_is_the_same_for_any_jobs_and_batch_size(cli, ward, tmp_path, monkeypatch):
    cli("predict", ward, tmp_path / "one", "--jobs", 1)
    monkeypatch.setattr(sources, "MOST_FILES_A_TASK", 7)
    monkeypatch.setattr(folders, "PIECE_BYTES", 20_000)
    cli("predict", ward, tmp_path / "many", "--jobs", 3)
    assert len(contents(tmp_path / "one")) == 80
    assert contents(tmp_path / "one") == contents(tmp_path / "many")


@pytest.mark.parametrize("shuffled", [False, True])
def test_a_table_is_answered_in_its_own_order_for_any_block_size(shuffled, cli, stays, tmp_path, monkeypatch):
    table = frame_of(stays).sample(frac=1, random_state=0) if shuffled else frame_of(stays)
    table.to_csv(tmp_path / "in.csv", index=False)
    cli("predict", tmp_path / "in.csv", tmp_path / "whole.csv")
    monkeypatch.setattr(tables, "PIECE_BYTES", 3000)
    cli("predict", tmp_path / "in.csv", tmp_path / "blocks.parquet")
    whole = pl.read_csv(tmp_path / "whole.csv", schema_overrides={"patient": pl.String})
    assert whole.rows() == pl.read_parquet(tmp_path / "blocks.parquet").rows()
    assert whole.select("patient", "ICULOS").rows() == list(zip(table.patient, table.ICULOS, strict=True))


@pytest.mark.parametrize("how", ["same", "symlinked folder", "symlinked file", "other records"])
def test_records_are_never_overwritten(how, cli, folder, tmp_path):
    before, target = contents(folder), tmp_path / "out"
    if how == "same":
        target = folder
    elif how == "symlinked folder":
        target.symlink_to(folder)
    else:
        target.mkdir()
        if how == "symlinked file":
            (target / "synthetic001.psv").symlink_to(folder / "synthetic001.psv")
        else:
            (target / "another.psv").write_bytes(before["synthetic001.psv"])
    held = contents(target)
    run = cli("predict", folder, target)
    assert run.status == 1 and "not a prediction" in run.err
    assert (contents(folder), contents(target)) == (before, held)


@pytest.mark.parametrize(
    "command",
    [
        "predict IN x.csv",
        "evaluate IN out x.txt",
        "report IN x.html",
        "adapt IN x.sepsiscast",
        "explain IN --patient synthetic001 --plot x.png",
    ],
)
def test_no_command_overwrites_another_kind_of_file(command, cli, folder, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    cli("predict", folder, "out")
    arguments = [folder if word == "IN" else word for word in command.split()]
    assert [cli(*arguments).status for _ in range(2)] == [0, 0]  # Its own output, it does replace.
    (tmp_path / arguments[-1]).write_text("my notes")
    assert "left alone" in cli(*arguments).err
    assert (tmp_path / arguments[-1]).read_text() == "my notes"


def test_a_bad_file_is_named_and_the_rest_are_scored(cli, folder, tmp_path):
    cli("predict", folder, tmp_path / "out")
    expected, bad = contents(tmp_path / "out"), folder / "synthetic005.psv"
    lines = bad.read_text().splitlines()
    lines[3] = "fast" + lines[3][lines[3].index("|") :]
    bad.write_text("\n".join(lines))
    run = cli("predict", folder, tmp_path / "out")
    assert run.status == 1 and "synthetic005.psv: line 4, column HR: 'fast' is not a number" in run.err
    del expected[bad.name]
    assert contents(tmp_path / "out") == expected


@pytest.mark.parametrize("number", [signal.SIGKILL, signal.SIGINT, signal.SIGTERM])
def test_a_kill_leaves_nothing_partial_and_a_rerun_finishes(number, cli, folder, tmp_path):
    stopped = process("-c", INTERRUPTED, folder, tmp_path / "out", int(number))
    assert stopped.returncode and "Traceback" not in stopped.stderr
    assert (tmp_path / "out/UNFINISHED").exists() if number == signal.SIGKILL else not (tmp_path / "out").exists()
    assert cli("predict", folder, tmp_path / "out").status == 0
    assert sorted(os.listdir(tmp_path)) == ["in", "out"]
    assert sorted(os.listdir(tmp_path / "out")) == sorted(os.listdir(folder))


@pytest.mark.parametrize("target", ["out", "out.csv", "out.parquet"])
def test_a_full_disk_leaves_nothing_partial(target, folder, tmp_path):
    def small_disk():
        resource.setrlimit(resource.RLIMIT_FSIZE, (300, 300))

    run = process(ROOT / "driver.py", folder, tmp_path / target, preexec_fn=small_disk)
    assert run.returncode == 1 and "error:" in run.stderr and "Traceback" not in run.stderr
    assert os.listdir(tmp_path) == ["in"]


def test_an_identifier_is_neither_a_path_nor_a_formula(cli, stays, tmp_path):
    names = {"000": "../escape", "001": "=1+1", "002": "@cmd"}
    frame_of(stays[:3]).replace({"patient": names}).to_csv(tmp_path / "in.csv", index=False)
    cli("predict", tmp_path / "in.csv", tmp_path / "out")
    assert sorted(path.name for path in tmp_path.rglob("*")) == ["in.csv", "in.csv", "out"]
    assert set(pl.read_csv(tmp_path / "out/in.csv")["patient"]) == {"../escape", "'=1+1", "'@cmd"}
    assert cli("evaluate", tmp_path / "in.csv", tmp_path / "out/in.csv").status == 0


def test_scoring_works_with_nowhere_to_cache(folder, tmp_path):
    package = tmp_path / "site"
    shutil.copytree(ROOT / "sepsiscast", package / "sepsiscast", ignore=shutil.ignore_patterns("__pycache__"))
    for each in [package / "sepsiscast", *package.glob("sepsiscast/*/")]:
        (each / "__pycache__").touch()  # A file in the folder's place blocks even root.
    env = {"PYTHONPATH": str(package), "HOME": os.devnull, "XDG_CACHE_HOME": os.devnull, "NUMBA_CACHE_DIR": ""}
    run = process("-m", "sepsiscast", "predict", folder, "out", "--model", ROOT / "model", cwd=tmp_path, env=env)
    assert run.returncode == 0 and "Compiling" in run.stderr
    assert len(contents(tmp_path / "out")) == 12
