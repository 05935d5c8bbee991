"""Threads, and a real Dask scheduler with two workers on loopback."""

import contextlib
import os
import socket
import subprocess
import sys
import time

import pytest
from distributed import Client

from sepsiscast import workers
from sepsiscast.loading import opening
from sepsiscast.workers import Workers
from tests.conftest import ROOT, contents

# Makes a worker kill itself as it starts its third batch.
DOOMED = """
import itertools, os
from sepsiscast.reading import folders
read, batches = folders.alike_files, itertools.count(1)
folders.alike_files = lambda *given: os.kill(os.getpid(), 9) if next(batches) == 3 else read(*given)
"""


def test_tasks_are_drawn_only_a_little_ahead_of_a_slow_caller():
    drawn = []
    tasks = (drawn.append(number) or number for number in range(40))
    for taken, result in enumerate(Workers(3).map(lambda number: -number, tasks, "Test")):
        time.sleep(0.002)
        assert result == -taken and len(drawn) <= taken + 7
    assert len(drawn) == 40


@pytest.mark.parametrize(
    ("files", "expected"),
    [
        ({}, 8),
        ({"cpu.max": "max 100000"}, 8),
        ({"cpu.max": "250000 100000"}, 3),
        ({"cpu/cpu.cfs_quota_us": "-1", "cpu/cpu.cfs_period_us": "100000"}, 8),
        ({"cpu/cpu.cfs_quota_us": "50000", "cpu/cpu.cfs_period_us": "100000"}, 1),
    ],
)
def test_a_containers_quota_limits_the_threads(files, expected, tmp_path, monkeypatch):
    (tmp_path / "cpu").mkdir()
    for name, text in files.items():
        (tmp_path / name).write_text(f"{text}\n")
    monkeypatch.setattr(workers, "_CGROUP", tmp_path)
    monkeypatch.setattr(os, "sched_getaffinity", lambda _: range(8), raising=False)
    assert Workers().threads == expected


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as server:
        return server.getsockname()[1]


@contextlib.contextmanager
def cluster(*first_workers_options):
    port, dask = free_port(), [sys.executable, "-m", "dask"]
    address, local = (
        f"tcp://127.0.0.1:{port}",
        ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"],
    )
    worker = [*dask, "worker", address, *local, "--nthreads", "1", "--no-nanny"]
    commands = [[*dask, "scheduler", "--port", str(port), *local], [*worker, *first_workers_options], worker]
    environment = os.environ | {"PYTHONPATH": str(ROOT)}
    running = [subprocess.Popen(command, env=environment, stderr=subprocess.DEVNULL) for command in commands]
    try:
        with Client(address, timeout=60) as client:
            client.wait_for_workers(2, timeout=60)
        yield address, running[1]
    finally:
        for each in running:
            each.kill()
            each.wait()


def test_a_cluster_gives_the_local_output_though_a_worker_is_killed(cli, ward, tmp_path, monkeypatch):
    monkeypatch.setattr(opening, "MOST_FILES_A_TASK", 2)
    cli("predict", ward, tmp_path / "local")
    (tmp_path / "doomed.py").write_text(DOOMED)
    with cluster("--preload", str(tmp_path / "doomed.py")) as (address, doomed):
        assert cli("predict", ward, tmp_path / "remote", "--scheduler", address).status == 0
        assert doomed.poll() == -9
    assert contents(tmp_path / "remote") == contents(tmp_path / "local")


def test_cross_validation_on_a_cluster_gives_the_local_result(cli, ward):
    command = ["crossval", ward, "--recipe", "paper", "--window", 2]
    with cluster() as (address, _):
        remote = cli(*command, "--scheduler", address)
    assert "Utility" in remote.out and remote.out == cli(*command).out


@pytest.mark.parametrize("name", ["out", "out.csv"])
def test_no_scheduler_is_a_clear_error_that_costs_no_old_result(name, cli, folder, tmp_path, monkeypatch):
    monkeypatch.setattr(workers, "_CONNECT_SECONDS", 0.2)
    cli("predict", folder, tmp_path / name)
    before = sorted(tmp_path.rglob("*"))
    run = cli("predict", folder, tmp_path / name, "--scheduler", f"127.0.0.1:{free_port()}")
    assert run.status == 1 and "No Dask scheduler answers" in run.err
    assert sorted(tmp_path.rglob("*")) == before
