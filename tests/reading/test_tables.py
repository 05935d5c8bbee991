"""Every kind of table gives the same cohort."""

import datetime
import decimal
import uuid

import numpy as np
import pandas as pd
import polars as pl
import pytest

import sepsiscast
from sepsiscast.loading.opening import open_source
from sepsiscast.reading import tables
from tests.conftest import ROOT, process
from tests.helpers import frame_of
from tests.records.helpers import assert_same, read, refusal_of, written

SOME_UUID = uuid.UUID("12345678-9abc-4def-8123-456789abcdef")


def test_every_kind_of_source_gives_the_same_cohort(folder, stays, tmp_path):
    frame = frame_of(stays)
    kaggle = frame.rename(columns={"patient": "Patient_ID"})
    kaggle.insert(0, "Hour", frame.ICULOS - 1)
    kaggle.to_csv(tmp_path / "kaggle.csv")
    frame.to_csv(tmp_path / "table.tsv", sep="\t", index=False)
    polars_frame = pl.DataFrame(frame.to_dict("list")).fill_nan(None)
    polars_frame.write_parquet(tmp_path / "table.parquet")
    (folder / ".DS_Store").write_bytes(b"\0\1")
    (folder / "index.html").write_text("<html>")
    expected, files = read(folder), [tmp_path / name for name in ("kaggle.csv", "table.tsv", "table.parquet")]
    frames = [frame, frame.convert_dtypes(), frame.astype(str), polars_frame, polars_frame.lazy()]
    for source in (*frames, *files, sorted(folder.glob("*.psv"))):
        assert_same(read(source), expected)
        np.testing.assert_array_equal(read(source).digests, expected.digests)
    np.testing.assert_array_equal(read(stays[0]).values, stays[0][:, :40])


@pytest.mark.parametrize("is_grouped", [True, False])
def test_a_table_is_held_whole_only_if_its_stays_are_interleaved(is_grouped, stays, monkeypatch):
    monkeypatch.setattr(tables, "PIECE_ROWS", 50)
    frame = frame_of(stays) if is_grouped else frame_of(stays).sort_values("ICULOS", kind="stable")
    assert (len(list(open_source(frame, sepsiscast.Mapping()).tasks(None))) > 3) == is_grouped
    assert_same(read(frame), read(frame_of(stays)))
    found = sepsiscast.predict(frame)
    assert (found.patient.tolist(), found.hour.tolist()) == (frame.patient.tolist(), frame.ICULOS.tolist())


@pytest.mark.parametrize(
    ("given", "text"),
    [
        (SOME_UUID.bytes, str(SOME_UUID)),
        (b"ab-1", "ab-1"),
        (b"\xff\0", "ff00"),
        (1234567890123456.0, "1234567890123456"),
    ],
)
def test_identifiers_come_back_so_that_they_join(given, text, tmp_path):
    columns = {"patient": [given] * 2, "ICULOS": [1, 2], "HR": [80, 90]}
    pl.DataFrame(columns).write_parquet(tmp_path / "table.parquet")
    for source in (tmp_path / "table.parquet", pd.DataFrame(columns)):
        assert sepsiscast.predict(source).patient.tolist() == [text] * 2


def test_an_unused_column_of_any_type_is_harmless(tmp_path):
    """Beside ICULOS and HR, the file has a time in the zone +05:30, a decimal256 and a map."""
    run = process("-m", "sepsiscast", "predict", ROOT / "tests/reading/odd-types.parquet", tmp_path / "out.csv")
    assert run.returncode == 0 and "panic" not in run.stderr


def test_nullable_booleans_decimals_and_durations_are_read():
    columns = {
        "ICULOS": [datetime.timedelta(hours=hour) for hour in (1, 2, 3)],
        "HR": [decimal.Decimal("80.5")] * 3,
        "Unit1": [True, None, False],
    }
    for frame in (pl.DataFrame(columns), pd.DataFrame(columns), pd.DataFrame(columns).astype({"Unit1": "boolean"})):
        cohort = read(frame, units={"ICULOS": "min"})
        assert (cohort.hours.tolist(), cohort.column("HR")[0]) == ([1, 2, 3], 80.5)
        np.testing.assert_array_equal(cohort.column("Unit1"), [1, np.nan, 0])


def test_what_is_no_table_is_refused(folder, tmp_path):
    refusal_of(written(tmp_path, "ICULOS|HR\n", "text.parquet"), "not a readable Parquet file")
    refusal_of(pl.DataFrame({"ICULOS": [1], "HR": [[80]]}), "(?s)row 1, column HR: .* is not a number")
    refusal_of(pl.DataFrame({"ICULOS": [1], "HR": [80]}).clear(), "no rows")
    refusal_of(folder.parent, f"There are some in {folder}")
