import pytest

from examples.synthetic import write_folder
from tests.helpers import frame_of
from tests.records.helpers import read, refusal_of


@pytest.mark.parametrize("kind", ["files", "tables", "folders"])
def test_records_given_one_by_one_are_one_site_that_names_nobody(kind, cli, stays, tmp_path):
    paths = [tmp_path / f"secret{number}.csv" for number in range(len(stays))]
    for path, stay in zip(paths, stays, strict=True):
        frame = frame_of([stay]).assign(patient=path.stem)
        if kind == "folders":
            write_folder(path, [stay], path.stem)
        else:
            frame.drop(columns=["patient"] * (kind == "files")).to_csv(path, index=False)
    assert read(paths).site_names == ["data"]
    assert cli("report", *paths, tmp_path / "report.html").status == 0
    text = (tmp_path / "report.html").read_text() + (tmp_path / "report.json").read_text()
    assert "secret" not in text and str(tmp_path) not in text


def test_folders_of_one_name_are_told_apart_without_their_paths(stays, tmp_path):
    folders = [write_folder(tmp_path / "a/train", stays[:6]), write_folder(tmp_path / "b/train", stays[6:])]
    assert read(folders).site_names == ["train", "train (2)"]


def test_a_site_column_that_identifies_patients_is_refused(stays):
    frame = frame_of(stays)
    refusal_of(frame.assign(hospital_id=frame.patient), "seems to identify patients")
    assert read(frame.assign(where=frame.patient.str[1]), site_column="where").site_names == ["0", "1"]


def test_the_same_patient_twice_is_refused(folder, stays):
    refusal_of([folder, frame_of(stays[:2])], "given twice")
    (folder / "synthetic001.csv").write_bytes((folder / "synthetic002.psv").read_bytes())
    refusal_of(folder, "synthetic001.csv and .*synthetic001.psv")
