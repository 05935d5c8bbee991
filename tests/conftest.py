import os
import subprocess
import sys
from pathlib import Path
from typing import NamedTuple

import pytest
from hypothesis import settings

import sepsiscast
from examples.synthetic import make_stays, write_folder
from sepsiscast.cli import main

ROOT = Path(__file__).parents[1]

settings.register_profile("quick", derandomize=True, deadline=None, max_examples=40, database=None)
settings.load_profile("quick")


class Run(NamedTuple):
    status: int
    out: str
    err: str


@pytest.fixture(autouse=True)
def no_chosen_model(monkeypatch):
    monkeypatch.delenv("SEPSISCAST_MODEL", raising=False)


@pytest.fixture
def cli(capsys):
    """Run a command in this process."""

    def run(*arguments):
        return Run(main([str(argument) for argument in arguments]), *capsys.readouterr())

    return run


def process(*arguments, env=(), **options):
    """Run Python as a process of its own, with the checkout importable."""
    environment = os.environ | {"PYTHONPATH": str(ROOT)} | dict(env)
    command = [sys.executable, *map(str, arguments)]
    return subprocess.run(command, env=environment, capture_output=True, text=True, timeout=300, **options)


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


@pytest.fixture(scope="session")
def model():
    return sepsiscast.load_model("robust")


@pytest.fixture(scope="session", params=["robust", "leaderboard", "paper"])
def each_model(request):
    return sepsiscast.load_model(request.param)


@pytest.fixture(scope="session")
def stays():
    return make_stays(12, seed=11, septic_every=3)


@pytest.fixture
def folder(tmp_path, stays):
    return write_folder(tmp_path / "in", stays)


@pytest.fixture(scope="session")
def ward(tmp_path_factory):
    """Enough labelled stays to train on, and to take the reader's fast path. Tests do not change it."""
    return write_folder(tmp_path_factory.mktemp("sites") / "ward", make_stays(80, seed=12, septic_every=4))


@pytest.fixture(scope="session")
def external():
    if "SEPSISCAST_EXTERNAL" not in os.environ:
        pytest.skip("SEPSISCAST_EXTERNAL does not point at the eICU and MIMIC-IV demos")
    return Path(os.environ["SEPSISCAST_EXTERNAL"])


@pytest.fixture(scope="session")
def real_data():
    if "SEPSISCAST_DATA" not in os.environ:
        pytest.skip("SEPSISCAST_DATA does not point at the challenge's training sets")
    return sorted(Path(os.environ["SEPSISCAST_DATA"]).glob("training_set*/"))
