import pytest

import sepsiscast
from sepsiscast.loading.narrowing import load_patient
from sepsiscast.reading import folders
from tests.helpers import frame_of


@pytest.fixture(autouse=True)
def small_sample(monkeypatch):
    monkeypatch.setattr(folders, "_SAMPLED_FILES", 5)


def test_a_patient_outside_the_sample_is_read_as_alone_whatever_another_file_holds(folder):
    first, own = sorted(folder.iterdir())[:2]
    first.write_text("junk")
    stay, alone = (load_patient(data, own.stem, sepsiscast.Mapping()) for data in (folder, own))
    assert stay.values.tobytes() == alone.values.tobytes() and stay.labelled
    with pytest.raises(sepsiscast.SepsiscastError, match="no header"):
        load_patient(folder, first.stem, sepsiscast.Mapping())


def test_an_unknown_patient_is_told_what_identifiers_look_like(folder, stays):
    for data in (folder, frame_of(stays)):
        with pytest.raises(sepsiscast.SepsiscastError, match=r"no patient 'x'\. Its first is '"):
            load_patient(data, "x", sepsiscast.Mapping())
