"""Model files from a release open in this one, whole, and give the risks that they gave."""

import json
import zipfile

import numpy as np
import polars as pl
import pytest

import sepsiscast
from tests.conftest import ROOT

RELEASED = ROOT / "tests/released"
NAMES = [
    f"{recipe}-{kind}" for recipe in ("robust", "leaderboard", "paper") for kind in ("trained", "adapted", "shipped")
]


@pytest.mark.parametrize("name", NAMES)
def test_a_format_1_file_keeps_its_risks_also_when_saved_again(name, tmp_path):
    expected, opened = pl.read_csv(RELEASED / "risks.csv"), sepsiscast.load_model(RELEASED / f"{name}.sepsiscast")
    sepsiscast.save_model(opened, tmp_path / "again")
    with zipfile.ZipFile(RELEASED / f"{name}.sepsiscast") as archive:
        manifest, digests = json.loads(archive.read("sepsiscast.json")), archive.read("stays.bin")
    assert manifest["format_version"] == 1
    for model in (opened, sepsiscast.load_model(tmp_path / "again")):
        found = sepsiscast.predict(RELEASED / "synthetic-stays.csv", model)
        np.testing.assert_allclose(found.probability, expected[name], rtol=1e-10)
        np.testing.assert_array_equal(found.alarm, expected[f"{name}-alarm"])
        assert (model.provenance, model.trained_on.tobytes()) == (manifest["provenance"], digests)
