import pytest

from sepsiscast import SepsiscastError
from sepsiscast.loading.unfinished import check_finished
from sepsiscast.writing.folders import prediction_folder
from sepsiscast.writing.official import HEADER
from tests.conftest import contents

OLD, NEW = HEADER + b"\n0.123456|0\n0.234567|0\n", HEADER + b"\n0.5|1\n"


def write(path, names, text, *, interrupt_after=None):
    with prediction_folder(path, names) as folder:
        for name in names:
            folder.write([name], [text])
            if name == interrupt_after:
                raise KeyboardInterrupt


def test_a_second_run_is_refused_and_changes_nothing(tmp_path):
    with prediction_folder(tmp_path, ["a.psv"]) as folder:
        folder.write(["a.psv"], [OLD])
        with pytest.raises(SepsiscastError, match="Another run is writing"):
            write(tmp_path, ["a.psv"], NEW)
    assert contents(tmp_path) == {"a.psv": OLD}


def test_a_mixture_is_refused_until_all_of_it_is_written_again(tmp_path):
    write(tmp_path, ["a.psv", "b.psv"], OLD)
    with pytest.raises(KeyboardInterrupt):
        write(tmp_path, ["a.psv", "b.psv"], NEW, interrupt_after="a.psv")
    for names in (["c.psv"], ["a.psv", "b.psv"]):
        with pytest.raises(SepsiscastError, match="has not finished"):
            check_finished(tmp_path)
        write(tmp_path, names, NEW)
    check_finished(tmp_path)
    assert contents(tmp_path) == dict.fromkeys(["a.psv", "b.psv", "c.psv"], NEW)


def test_a_failure_before_any_writing_keeps_the_old_result(tmp_path):
    write(tmp_path, ["a.psv"], OLD)
    with pytest.raises(MemoryError), prediction_folder(tmp_path, ["a.psv"]):
        raise MemoryError
    assert contents(tmp_path) == {"a.psv": OLD}


@pytest.mark.parametrize("link", ["hardlink_to", "symlink_to"])
def test_a_linked_copy_of_old_predictions_is_kept(link, tmp_path):
    write(tmp_path / "kept", ["a.psv"], OLD)
    (tmp_path / "out").mkdir()
    getattr(tmp_path / "out/a.psv", link)(tmp_path / "kept/a.psv")
    write(tmp_path / "out", ["a.psv"], NEW)
    assert (contents(tmp_path / "kept"), contents(tmp_path / "out")) == ({"a.psv": OLD}, {"a.psv": NEW})
