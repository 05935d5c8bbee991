"""Scoring on disk loses nothing."""

import os
import resource
import shutil
import signal

import polars as pl
import pytest

import sepsiscast
from examples.synthetic import write_folder
from sepsiscast.loading import opening
from sepsiscast.reading import folders, tables
from tests.conftest import ROOT, contents, process
from tests.helpers import frame_of

# Sends itself a signal once some files have been scored.
INTERRUPTED = """
import os, sys, time
from sepsiscast import cli
from sepsiscast.scoring import files
score, number = files._write_files, int(sys.argv.pop())
def score_then_stop(*given, **named):
    score(*given, **named)
    os.kill(os.getpid(), number)
    time.sleep(5)
files._write_files = score_then_stop
cli.run("predict")
"""


def test_output_is_the_same_for_any_jobs_and_batch_size(cli, ward, tmp_path, monkeypatch):
    cli("predict", ward, tmp_path / "one", "--jobs", 1)
    monkeypatch.setattr(opening, "MOST_FILES_A_TASK", 7)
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
    assert run.status == 1 and "Choose another output" in run.err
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


@pytest.mark.parametrize("target", ["risks.xlsx", "risks.csv.gz", "risks.psv", "-"])
def test_a_name_that_means_one_file_never_becomes_a_folder(target, cli, folder, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert ".csv or .parquet table" in cli("predict", folder, target).err
    assert not (tmp_path / target).exists()


def test_earlier_predictions_for_other_inputs_are_kept_and_counted(cli, folder, tmp_path):
    cli("predict", folder, tmp_path / "out")
    assert " keeps " not in cli("predict", folder, tmp_path / "out").err
    assert "keeps 11 earlier" in cli("predict", folder / "synthetic001.psv", tmp_path / "out", "--model", "paper").err
    assert len(contents(tmp_path / "out")) == 12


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


@pytest.mark.parametrize(
    ("data", "target"),
    [("in", "out"), ("in", "out.csv"), ("in.csv", "out.parquet"), ("in.csv", "out"), ("a.psv", "out")],
)
@pytest.mark.parametrize("fault", ["header", "clock"])
def test_no_old_prediction_outlives_a_refused_input(data, target, fault, cli, stays, tmp_path, monkeypatch):
    def save(stays, spoil=str):
        write_folder(tmp_path / "in", stays)
        frame_of(stays).to_csv("in.csv", index=False)
        shutil.copy("in/synthetic001.psv", "a.psv")
        for path in [*tmp_path.glob("in/*"), tmp_path / "in.csv", tmp_path / "a.psv"]:
            path.write_text(spoil(path.read_text()))

    def outputs():
        return [*tmp_path.glob("out.*"), *tmp_path.glob("out/*")]

    monkeypatch.chdir(tmp_path)
    save(stays)
    assert cli("predict", data, target).status == 0
    assert cli("predict", "mistyped", target).status == 1 and outputs()
    if fault == "header":
        save(stays, lambda text: text.replace("ICULOS", "x"))
    else:
        save([stay * [*[1] * 39, 60, 1] for stay in stays])  # In minutes, which is known only at the end.
    assert cli("predict", data, target).status == 1
    assert not outputs()


@pytest.mark.parametrize(("data", "target"), [("out", "out"), ("out/synthetic001.psv", "out"), ("a.csv", "a.csv")])
def test_predictions_given_as_the_input_are_kept(data, target, cli, folder, tmp_path):
    for each in ("out", "a.csv"):
        cli("predict", folder, tmp_path / each)
    before = sorted(tmp_path.rglob("*"))
    assert cli("predict", tmp_path / data, tmp_path / target).status == 1
    assert sorted(tmp_path.rglob("*")) == before


@pytest.mark.parametrize(("number", "is_new"), [(signal.SIGKILL, True), (signal.SIGINT, True), (signal.SIGTERM, False)])
def test_after_a_kill_nothing_is_evaluated_until_a_rerun_finishes(number, is_new, cli, folder, tmp_path):
    out = tmp_path / "out"
    if not is_new:
        cli("predict", folder, out, "--model", "paper")
    stopped = process("-c", INTERRUPTED, folder, out, int(number))
    assert stopped.returncode and "Traceback" not in stopped.stderr
    assert ("does not exist" if number == signal.SIGINT else "has not finished") in cli("evaluate", folder, out).err
    assert cli("predict", folder, out).status == cli("evaluate", folder, out).status == 0
    assert sorted(os.listdir(tmp_path)) == ["in", "out"]
    assert sorted(os.listdir(out)) == sorted(os.listdir(folder))


@pytest.mark.parametrize("target", ["out", "out.csv", "out.parquet"])
def test_a_full_disk_is_named_and_leaves_nothing_partial(target, folder, tmp_path):
    def small_disk():
        resource.setrlimit(resource.RLIMIT_FSIZE, (300, 300))

    run = process(ROOT / "driver.py", folder, tmp_path / target, preexec_fn=small_disk)
    assert run.returncode == 1 and f"error: {tmp_path / target}" in run.stderr and "Traceback" not in run.stderr
    assert os.listdir(tmp_path) == ["in"]


def test_a_table_has_the_alerts_that_the_api_gives(cli, ward, tmp_path):
    cli("predict", ward, tmp_path / "out.parquet")
    table = pl.read_parquet(tmp_path / "out.parquet")
    assert table.equals(sepsiscast.predict(ward).to_frame())
    assert 0 < table["Alert"].sum() < table["PredictedLabel"].sum()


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


def test_a_refused_folder_leaves_the_predictions_of_an_input_with_a_like_name(cli, stays, tmp_path):
    frame_of(stays).to_csv(tmp_path / "site.csv", index=False)
    (tmp_path / "site.2024").mkdir()
    assert cli("predict", tmp_path / "site.csv", tmp_path / "out").status == 0
    assert cli("predict", tmp_path / "site.2024", tmp_path / "out").status == 1
    assert (tmp_path / "out/site.csv").exists()
