import json
import zipfile

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import sepsiscast
from sepsiscast import SepsiscastError
from sepsiscast.model import storage
from sepsiscast.model.catalog import SHIPPED, find_model
from sepsiscast.model.policy import printable_threshold

ROBUST = SHIPPED / "robust.sepsiscast"


def repacked(path, **changes):
    with zipfile.ZipFile(ROBUST) as old, zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as new:
        for name in old.namelist():
            content = old.read(name)
            new.writestr(name, json.dumps(json.loads(content) | changes) if name.endswith(".json") else content)
    return path


def test_a_saved_model_scores_the_same_and_is_small(each_model, stays, tmp_path):
    sepsiscast.save_model(each_model, tmp_path / "copy")
    copy = sepsiscast.load_model(tmp_path / "copy")
    np.testing.assert_array_equal(*(sepsiscast.predict(stays[0], one).probability for one in (copy, each_model)))
    assert (copy.provenance, copy.threshold) == (each_model.provenance, each_model.threshold)
    assert (tmp_path / "copy").stat().st_size < 5_000_000


def test_the_default_is_robust_and_the_flag_beats_the_variable(cli, monkeypatch):
    assert find_model() == ROBUST
    monkeypatch.setenv("SEPSISCAST_MODEL", "paper")
    assert "Loaded model paper" in cli("info").err
    assert json.loads(cli("info", "--model", "leaderboard").out)["recipe"]["name"] == "leaderboard"


@pytest.mark.parametrize(
    ("damage", "cause"),
    [
        (lambda good: good[: len(good) // 2], "cut short or corrupt"),
        (lambda good: good[:9000] + bytes(50) + good[9050:], "cut short or corrupt"),
        (lambda good: good.replace(b"\n", b"\r\n"), "cut short or corrupt"),
        (lambda good: b"tree\nversion=v4\n", "not a sepsiscast model"),
        (lambda good: b"", "not a sepsiscast model"),
    ],
)
def test_a_damaged_or_foreign_file_is_explained(damage, cause, tmp_path):
    (tmp_path / "bad").write_bytes(damage(ROBUST.read_bytes()))
    with pytest.raises(SepsiscastError, match=cause):
        sepsiscast.load_model(tmp_path / "bad")


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"format_version": 99}, "newer"),
        ({"policy": {"threshold": "high"}}, "corrupt"),
        ({"stand_ins": {}}, "corrupt"),
        ({"own_variables": [{"name": "CRP", "low": "none"}]}, "corrupt"),
        ({"window": 10**9}, "window"),
        ({"feature_names": ["other"]}, "features"),
    ],
)
def test_a_bad_manifest_is_explained(changes, cause, tmp_path):
    with pytest.raises(SepsiscastError, match=cause):
        sepsiscast.load_model(repacked(tmp_path / "bad", **changes))


def test_a_model_that_unpacks_too_large_is_refused(tmp_path):
    with pytest.raises(SepsiscastError, match="limit"):
        sepsiscast.load_model(repacked(tmp_path / "huge", padding=" " * storage.LARGEST_UNPACKED))


def test_a_failed_write_leaves_the_old_model_whole(model, tmp_path, monkeypatch):
    def full_disk(descriptor):
        raise OSError(28, "No space left on device")

    (tmp_path / "old").write_bytes(old := (SHIPPED / "paper.sepsiscast").read_bytes())
    monkeypatch.setattr("os.fsync", full_disk)
    with pytest.raises(OSError, match="No space"):
        sepsiscast.save_model(model, tmp_path / "old")
    assert [path.read_bytes() for path in tmp_path.iterdir()] == [old]


@given(st.floats(1e-8, 0.9999))
def test_an_alarm_always_prints_above_a_silence(threshold):
    threshold = printable_threshold(threshold)
    assert float(f"{np.nextafter(threshold, 1):g}") > float(f"{threshold:g}")
