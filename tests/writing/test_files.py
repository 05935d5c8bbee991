import os
import stat
from pathlib import Path

import pytest

from sepsiscast import SepsiscastError
from sepsiscast.writing.files import replacing, write_together, write_whole
from tests.conftest import contents, process

# Kills itself at the given rename or removal of an output.
KILLED = """
import itertools, os, pathlib, sys
from sepsiscast.writing.files import write_together
steps = itertools.count()
def watch(event, arguments):
    if event in ("os.rename", "os.remove") and next(steps) == int(sys.argv[1]):
        os.kill(os.getpid(), 9)
sys.addaudithook(watch)
write_together({pathlib.Path("a.html"): b"new", pathlib.Path("a.json"): b"new"})
"""


@pytest.mark.parametrize("step", range(3))
def test_a_kill_never_leaves_an_old_file_beside_a_new_one(step, tmp_path):
    pair = [tmp_path / "a.html", tmp_path / "a.json"]
    write_together(dict.fromkeys(pair, b"old"))
    assert process("-c", KILLED, step, cwd=tmp_path).returncode == -9
    assert len({path.read_bytes() for path in pair if path.exists()}) == 1
    write_together(dict.fromkeys(pair, b"again"))
    assert contents(tmp_path) == {"a.html": b"again", "a.json": b"again"}


def test_an_interrupt_between_two_files_finishes_both(tmp_path, monkeypatch):
    pair, replace = [tmp_path / "a.html", tmp_path / "a.json"], Path.replace
    write_together(dict.fromkeys(pair, b"old"))

    def replace_then_stop(draft, path):
        monkeypatch.undo()
        replace(draft, path)
        raise KeyboardInterrupt

    monkeypatch.setattr(Path, "replace", replace_then_stop)
    with pytest.raises(KeyboardInterrupt):
        write_together(dict.fromkeys(pair, b"new"))
    assert contents(tmp_path) == {"a.html": b"new", "a.json": b"new"}


def test_a_second_writer_is_refused_and_the_first_goes_on(tmp_path):
    with replacing(tmp_path / "a") as draft:
        draft.write_bytes(b"first")
        with pytest.raises(SepsiscastError, match="Another run is writing"):
            write_whole(tmp_path / "a", b"second")
    assert contents(tmp_path) == {"a": b"first"}


def test_a_failed_write_names_its_output_and_leaves_no_folder(tmp_path):
    path = tmp_path / "new/a.csv"
    with pytest.raises(OSError) as raised, replacing(path):
        raise OSError(28, "No space left on device")
    assert raised.value.filename == str(path) and os.listdir(tmp_path) == []


def test_a_private_file_is_its_owners_alone(tmp_path):
    write_together({tmp_path / "a": b"1"}, private=[tmp_path / "a"])
    assert stat.S_IMODE((tmp_path / "a").stat().st_mode) == 0o600
