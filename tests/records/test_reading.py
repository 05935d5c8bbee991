"""A file as people save it reads like a clean one, or is refused with the cause."""

import resource

import numpy as np
import pandas as pd
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

import sepsiscast
from examples.synthetic import COLUMNS, as_text, make_stay
from sepsiscast import Declarations, SepsiscastError
from sepsiscast.loading.cohorts import load_cohort
from sepsiscast.workers import Workers
from tests.conftest import ROOT, process
from tests.helpers import frame_of


def read(source, **declared):
    return load_cohort([source], Declarations(**declared), Workers(1), need_labels=False)


@pytest.fixture
def written(tmp_path):
    def write(text, name="p.psv"):
        (tmp_path / name).write_text(text)
        return tmp_path / name

    return write


@given(
    seed=st.integers(0, 99),
    hours=st.sampled_from([1, 9, 400]),  # The longest takes the fast path where it can.
    separator=st.sampled_from("|,;\t"),
    line_end=st.sampled_from(["\n", "\r\n", "\r"]),
    encoding=st.sampled_from(["utf-8", "utf-8-sig", "utf-16"]),
    missing=st.sampled_from(["", "NA", "null", "nan", "NaN"]),
    quirks=st.sets(st.sampled_from(["quotes", "commas", "title", "blank rows", "case", "shuffle", "letters"])),
    in_folder=st.booleans(),
)
def test_any_usual_spelling_reads_the_same(
    tmp_path_factory, seed, hours, separator, line_end, encoding, missing, quirks, in_folder
):
    random = np.random.default_rng(seed)
    stay = make_stay(random, hours, septic=False)
    cells = np.array([line.split("|") for line in as_text(stay).splitlines()], dtype=object)
    cells[cells == "NaN"] = missing
    if "letters" in quirks:
        cells[1:, COLUMNS.index("Gender")] = "FM"[int(stay[0, COLUMNS.index("Gender")])]
    if "case" in quirks:
        cells[0] = [f" {name.upper().replace('_', ' ')} " for name in cells[0]]
    if "shuffle" in quirks:
        cells = np.column_stack([cells, ["note"] + ["x"] * hours])
        cells = cells[np.append(0, 1 + random.permutation(hours))][:, random.permutation(42)]
    quote = '"' if "quotes" in quirks or ("commas" in quirks and separator == ",") else ""
    mark = "," if "commas" in quirks else "."
    lines = [separator.join(quote + cell.replace(".", mark) + quote for cell in row) for row in cells]
    if "blank rows" in quirks:
        lines[1:1] = ["", separator * 40]
    path = tmp_path_factory.mktemp("spelling") / "p.CSV"
    path.write_bytes(line_end.join(["ICU export, ward 3"] * ("title" in quirks) + lines).encode(encoding))
    np.testing.assert_array_equal(read(path.parent if in_folder else path).values, stay[:, :40])


def test_every_kind_of_source_gives_the_same_cohort(folder, stays, tmp_path):
    frame = frame_of(stays)
    kaggle = frame.rename(columns={"patient": "Patient_ID"})
    kaggle.insert(0, "Hour", frame.ICULOS - 1)
    kaggle.to_csv(tmp_path / "kaggle.csv")
    frame.to_csv(tmp_path / "table.tsv", sep="\t", index=False)
    polars_frame = pl.DataFrame(frame.to_dict("list"))
    polars_frame.write_parquet(tmp_path / "table.parquet")
    (folder / ".DS_Store").write_bytes(b"\0\1")
    (folder / "index.html").write_text("<html>")
    expected = read(folder)
    for source in (frame, polars_frame, *(tmp_path / name for name in ("kaggle.csv", "table.tsv", "table.parquet"))):
        np.testing.assert_array_equal(read(source).values, expected.values)
        np.testing.assert_array_equal(read(source).onsets, expected.onsets)
    np.testing.assert_array_equal(read(stays[0]).values, stays[0][:, :40])


def test_identifiers_stay_text_and_other_columns_can_be_named(written):
    path = written("who,where,ICULOS,HR\n007,north,1,80\n7,south,1,90\n", "t.csv")
    cohort = read(path, patient_column="who", site_column="where")
    assert (cohort.ids.tolist(), cohort.site_names) == (["007", "7"], ["north", "south"])


def test_rows_are_scored_in_time_order_and_answered_as_given(model, stays):
    order = np.random.default_rng(0).permutation(len(stays[0]))
    expected = sepsiscast.predict(stays[0], model).probability[order]
    np.testing.assert_array_equal(sepsiscast.predict(stays[0][order], model).probability, expected)


def test_a_lookalike_is_an_error_until_it_is_mapped_or_ignored(written):
    path = written("ICULOS|Temp|HeartRate\n1|37|80\n")
    with pytest.raises(SepsiscastError, match="--column HeartRate=HR"):
        read(path)
    assert read(path, columns={"HeartRate": "HR"}).values[0, 0] == 80
    assert np.isnan(read(path, ignore=["HeartRate"]).values[0, 0])


def test_an_absent_variable_is_reported_once(cli, written, tmp_path):
    for name in ("a.psv", "b.psv"):
        written("ICULOS|HR\n1|80\n", name)
    assert cli("predict", tmp_path, tmp_path / "out").err.count("Lactate") == 1


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "empty"),
        ("ICULOS|HR\n", "no rows"),
        ("1|80\n2|82\n", "no header"),
        ("K\x14\x0e|\x01\n", "no header"),
        ("HR|Temp\n80|37\n", "no ICULOS"),
        ("ICULOS|Age\n1|60\n", "no vital-sign"),
        ("ICULOS|HR|hr\n1|80|81\n", "HR is given twice"),
        ("ICULOS|HR|Lactat\n1|80|2\n", "looks like Lactate"),
        ("ICULOS|HR\n1|80\n1|82\n", "line 3, column ICULOS: hour 1 is also at line 2"),
        ("ICULOS|HR\n1.5|80\n", "whole number"),
        ("ICULOS|HR|Temp\n1|80|37\n2|80\n", "line 3 has 2 cells"),
        ("ICULOS|HR\n1|80|37\n", "line 2 has 3 cells"),
        ("ICULOS|HR|AST\n1|80|1,200\n", "thousands"),
        ("ICULOS|HR|Lactate\n1|80|<0.5\n", "column Lactate: '<0.5' is not a number"),
        ("ICULOS|HR|SepsisLabel\n1|80|2\n", "must be 0 or 1"),
        ("ICULOS|HR|SepsisLabel\n1|80|1\n2|80|0\n", "falls back to 0"),
        ("patient|ICULOS|HR\na|1|80\n|2|80\n", "patient is not named"),
    ],
)
def test_a_doubtful_file_is_refused_with_its_cause(text, cause, written):
    with pytest.raises(SepsiscastError, match=cause):
        read(written(text))


def test_a_folder_without_records_points_to_one_that_has_some(folder):
    with pytest.raises(SepsiscastError, match=f"There are some in {folder}"):
        read(folder.parent)


def test_the_onset_can_stand_for_the_label():
    frame = pd.DataFrame({"ICULOS": range(1, 31), "HR": 80, "SepsisOnset": 20})
    cohort = read(frame)
    assert cohort.hours[cohort.labels][0] == 14
    assert cohort.hours[cohort.counted_rows()][-1] == 23


@pytest.mark.parametrize("row", ["1e9|80", "1|" + "8" * 50_000_000], ids=["clock", "line"])
def test_input_past_a_limit_is_refused_under_a_memory_cap(row, written, tmp_path):
    def cap():
        resource.setrlimit(resource.RLIMIT_DATA, (1 << 30, 1 << 30))

    run = process(ROOT / "driver.py", written(f"ICULOS|HR\n{row}\n"), tmp_path / "out", preexec_fn=cap)
    assert run.returncode == 1 and "limit" in run.stderr and "Traceback" not in run.stderr
