"""The command, and the library, in processes that are not set up as usual."""

import os
import subprocess
import sys

import pytest

from tests.conftest import ROOT, contents, process

NO_OPENMP = """
import ctypes
from sepsiscast import cli
def load(name, usual=ctypes.cdll.LoadLibrary):
    if "lightgbm" in name:
        raise OSError("libgomp.so.1: cannot open shared object file: No such file or directory")
    return usual(name)
ctypes.cdll.LoadLibrary = load
cli.run()
"""
FORKS = """
import multiprocessing, sys, numpy, polars, sepsiscast
def score(data):
    try:
        return len(sepsiscast.predict(data).hour) > 0
    except sepsiscast.SepsiscastError as error:
        return error
def score_in_child(data):
    with multiprocessing.get_context("fork").Pool(1) as pool:
        print(pool.apply_async(score, [data]).get(60))
score_in_child(sys.argv[1])
polars.read_csv(b"a,b\\n1,2")
score_in_child(sys.argv[1])
score(sys.argv[1])
score_in_child(numpy.append(numpy.full(39, numpy.nan), 1)[None])
"""


@pytest.mark.parametrize("closed", [(0, 1), (2,)])
def test_closed_streams_give_no_traceback_and_spoil_no_output(closed, cli, folder, tmp_path):
    def close():
        for descriptor in closed:
            os.close(descriptor)

    cli("predict", folder, tmp_path / "usual")
    for command in (["predict", folder, "out"], ["evaluate", folder, "out"], ["stream"]):
        run = process("-m", "sepsiscast", *command, cwd=tmp_path, stdin=subprocess.DEVNULL, preexec_fn=close)
        assert run.returncode == 0 and "Traceback" not in run.stderr + run.stdout
    assert contents(tmp_path / "out") == contents(tmp_path / "usual")


@pytest.mark.parametrize("command", ["--help", "info"])
def test_a_reader_that_has_gone_gives_no_traceback(command):
    reading, writing = os.pipe()
    os.close(reading)
    run = subprocess.run(
        [sys.executable, "-m", "sepsiscast", command], cwd=ROOT, stdout=writing, stderr=subprocess.PIPE
    )
    os.close(writing)
    assert b"Error" not in run.stderr


def test_without_openmp_scoring_works_and_training_names_the_package(ward, folder, tmp_path):
    assert process("-c", NO_OPENMP, "predict", folder, tmp_path / "out").returncode == 0
    run = process("-c", NO_OPENMP, "train", ward, tmp_path / "models")
    assert run.returncode == 1 and "install libgomp1" in run.stderr and "Traceback" not in run.stderr


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux tells whether Polars has started its threads")
def test_a_forked_child_scores_or_says_why_it_cannot(folder):
    before_polars_ran, after, for_an_array = process("-c", FORKS, folder).stdout.splitlines()
    assert before_polars_ran == for_an_array == "True" and "spawn" in after
