"""The cache of compiled code is never stale, and never fatal."""

import os

import pytest

from tests.conftest import process

CALLER = """
import helper
from sepsiscast.compiled import compiled

@compiled
def answer(number):
    return helper.scale(helper.shift(number))

print(answer(3))
"""
HELPER = """
import numpy
from sepsiscast.compiled import kernel

FACTORS = numpy.array([1, 10])

@kernel
def shift(number):
    return number + 1

@kernel
def scale(number):
    return number * FACTORS[1]
"""


@pytest.fixture
def run(tmp_path):
    """Gives the answer, and whether it had to be compiled."""

    def run(helper=HELPER, **options):
        (tmp_path / "helper.py").write_text(helper)
        (tmp_path / "caller.py").write_text(CALLER)
        env = {"NUMBA_CACHE_DIR": str(tmp_path / "cache"), "PYTHONDONTWRITEBYTECODE": "1"}
        done = process(tmp_path / "caller.py", env=env, **options)
        assert done.returncode == 0, done.stderr
        return int(done.stdout), "Compiling" in done.stderr

    return run


def test_a_change_in_another_file_is_compiled_and_a_comment_is_not(run):
    assert run() == (40, True)
    assert run("# A comment.\n" + HELPER) == (40, False)
    assert run(HELPER.replace("+ 1", "+ 2")) == (50, True)
    assert run(HELPER.replace("10]", "20]")) == (80, True)


def test_a_damaged_cache_is_rebuilt(run, tmp_path):
    run()
    for pattern, kept in (("*.nbi", 0), ("*.nbc", 500)):
        os.truncate(next(tmp_path.rglob(pattern)), kept)
        assert run() == (40, True)
    assert run() == (40, False)


def test_a_full_disk_costs_only_the_cache(run):
    resource = pytest.importorskip("resource")
    assert run(preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (300, 300))) == (40, True)
