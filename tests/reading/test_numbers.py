import contextlib
import math

import numpy as np
import pandas as pd
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from sepsiscast import SepsiscastError
from sepsiscast.reading import tables
from sepsiscast.reading.numbers import NumberRule, read_number, read_series
from tests.records.helpers import read, refusal_of, written

CELLS = st.sampled_from(["", "12", "1,5", "1.5", "4,125", "1.200", "0,125", "1.200,5", "1 200", "<4,125"])


@pytest.mark.parametrize(
    ("cell", "value"),
    [
        *{"1,5": 1.5, "0,125": 0.125, "1.200,5": 1200.5, "1,200.5": 1200.5, "1'200": 1200, "1 200": 1200}.items(),
        *{"\N{MINUS SIGN}3": -3, " 1E2 ": 100, "<0.01": 0.01, ">= 89": 89, "90+": 90, "N/A": math.nan}.items(),
    ],
)
def test_usual_spellings(cell, value):
    np.testing.assert_equal(read_number(cell, NumberRule())[0], value)


@given(st.lists(st.text("0123456789.,-+e <", max_size=7) | CELLS, min_size=1), st.sampled_from(["", ".", ",", "?"]))
def test_a_column_is_read_as_each_of_its_cells_would_be(cells, mark):
    column = read_series(pl.Series(cells), NumberRule(), pl.Series([mark] * len(cells)))
    for at, cell in enumerate(cells):
        try:
            expected = (*read_number(cell, NumberRule(), mark), False)
        except ValueError:
            expected = (math.nan, False, True)
        np.testing.assert_equal((column.values[at], column.bounded[at], column.unreadable[at]), expected)


def table(rows, separator="|"):
    lines = [("ICULOS", "HR", "Lactate", "AST"), *((str(hour), "80", *row) for hour, row in enumerate(rows, 1))]
    return "".join(separator.join(line) + "\n" for line in lines)


@given(st.lists(st.tuples(CELLS, CELLS), min_size=2, max_size=5), st.sampled_from("|;"), CELLS)
def test_a_reading_depends_on_no_later_row_and_no_other_file(tmp_path_factory, rows, separator, neighbour):
    folder, readings = tmp_path_factory.mktemp("marks"), []
    for count in range(1, len(rows) + 1):
        with contextlib.suppress(SepsiscastError):
            readings.append(read(written(folder, table(rows[:count], separator), "b.psv")).values)
    for values in readings:
        np.testing.assert_array_equal(values, readings[-1][: len(values)])
    written(folder, table([(neighbour.replace("4,125", "4"), "7")], separator), "a.psv")
    if readings and len(readings[-1]) == len(rows):
        np.testing.assert_array_equal(read(folder).values[1:], readings[-1])
    else:
        refusal_of(folder, "b.psv")


@pytest.mark.parametrize(
    ("rows", "separator", "settings", "value"),
    [
        ([("1,5", ""), ("", "4,125")], "|", {}, 4.125),
        ([("1.5", ""), ("", "4,125")], "|", {}, 4125),
        ([("", "1.200")], "|", {}, 1.2),
        ([("", "1.200")], ";", {"decimal": ","}, 1200),
        ([("", "4,125")], ";", {"decimal": ","}, 4.125),
        ([("", "4,125")], "|", {"decimal": "."}, 4125),
        ([("", "4,125"), ("1,5", "")], "|", {}, None),
        ([("", "4,125"), ("1.5", "")], "|", {}, None),
        ([("", "1.200"), ("1,5", "")], "|", {}, None),
        ([("1,5", "1.200")], "|", {}, None),
        ([("", "1.200")], ";", {}, None),
    ],
)
def test_a_doubtful_cell_is_settled_by_what_came_before_or_refused(rows, separator, settings, value, tmp_path):
    path = written(tmp_path, table(rows, separator))
    if value is None:
        refusal_of(path, "could be a decimal or hold a thousands separator. Declare the decimal mark")
    else:
        assert read(path, **settings).column("AST")[-1] == value
        assert read(pd.read_csv(path, sep=separator, dtype=str), **settings).column("AST")[-1] == value


def test_a_variable_that_never_reaches_thousands_is_never_in_doubt(tmp_path):
    assert read(written(tmp_path, "ICULOS;HR;pH\n1;80;7,385\n")).column("pH")[0] == 7.385


@pytest.mark.parametrize(("shown", "value"), [("1,5", 4.125), ("1.5", 4125)])
def test_a_mark_holds_in_later_pieces(shown, value, tmp_path, monkeypatch):
    monkeypatch.setattr(tables, "PIECE_BYTES", 1024)
    path = written(tmp_path, table([(shown, ""), *[("", "")] * 300, ("", "4,125")]))
    assert read(path).column("AST")[-1] == value
