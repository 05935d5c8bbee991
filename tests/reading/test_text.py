"""A file as people save it reads like a clean one, or is refused with the cause."""

import gzip
import resource

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from examples.synthetic import COLUMNS, as_text, make_stay
from sepsiscast.reading import tables
from tests.conftest import ROOT, contents, process
from tests.helpers import frame_of
from tests.records.helpers import assert_same, read, refusal_of, written


@given(
    seed=st.integers(0, 99),
    hours=st.sampled_from([1, 9, 400]),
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


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "empty"),
        ("ICULOS|HR\n", "no rows"),
        ("1|80\n2|82\n", "no header"),
        ("K\x14\x0e|\x01\n", "no header"),
        ("ICULOS|HR|Temp\n1|80|37\n2|80\n", "line 3 has 2 cells"),
        ("ICULOS|HR\n1|80|37\n", "line 2 has 3 cells"),
        ("ICULOS|HR|Temp\n1|80\n2|80|37|5\n", "line 2 has 2 cells"),
        ("ICULOS,HR,AST,Temp\n1,80,900,\n2,80,1,200,\n", "line 3 has 5 cells"),
        ("ICULOS,SBP,HR,\n1,120,80,\n2,80,\n", "line 3 has 3 cells"),
        ("Stunde;Puls\n1;80\n", "no ICULOS column"),
        ("ICULOS|HR\n2024-01-01 10:00|80\n", "as timestamped events"),
        ("title\n\nICULOS|HR\n\n1|eighty\n", "line 5, column HR: 'eighty' is not a number"),
        ('ICULOS,HR,note\n1,80,"a\nb"\n2,x,\n', "line 4, column HR"),
        ('ICULOS,HR,note\n1,80,"5 tall\n2,90,ok\n', "line 2 opens a quote"),
        ('ICULOS,HR,note\n1,80,"5 tall\n2,90,ok\n3,95,6 tall"\n', "line 2 opens a quote"),
    ],
)
@pytest.mark.parametrize("in_folder", [False, True])
def test_doubtful_text_is_refused_with_its_line(text, cause, in_folder, tmp_path):
    path = written(tmp_path, text)
    written(tmp_path, text.partition("\n")[0] + "\n" if "title" in text else "ICULOS|HR\n1|80\n", "a.psv")
    refusal_of(tmp_path if in_folder else path, f"p.psv: .*{cause}")


@pytest.mark.parametrize(
    "text",
    [
        "ICULOS  HR note\n 1   80 a \n2 90   b\n",
        "ICULOS,HR,\n1,80\n2,90\n",
        "ICULOS,HR\n1,80,,\n  \n,\n2,90,\n",
        "ICULOS,HR\n1,80\nICULOS,HR\n2,90",
        'ICULOS, HR, note\n1, 80, "calm, asleep"\n2, 90 , "said ""no"""\n',
        'ICULOS,note,HR\n1,5" tall,80\n2,6" tall,90\n',
        'ICULOS,note,HR\n1,"first line\nsecond, line",80\n2,"a" b,90\n',
        "sep=;\nHR export;by ward\nICULOS;HR\n1;80\n2;90\n",
    ],
)
def test_untidy_text_loses_no_row(text, tmp_path):
    cohort = read(written(tmp_path, text, "p.csv"))
    assert (cohort.hours.tolist(), cohort.column("HR").tolist()) == ([1, 2], [80, 90])


@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r"])
def test_where_a_table_is_cut_into_pieces_makes_no_difference(line_end, stays, tmp_path, monkeypatch):
    text = frame_of(stays, note='one, "two"\nthré').to_csv(index=False).replace("\n", line_end)
    path = written(tmp_path, text, "table.csv")
    faulty = written(tmp_path, text + "x" + line_end, "faulty.csv")
    expected = read(frame_of(stays))
    for size in (7000, 9001, 1 << 22):
        monkeypatch.setattr(tables, "PIECE_BYTES", size)
        assert_same(read(path), expected)
        refusal_of(faulty, f"line {2 * len(expected.values) + 2} has 1 cells")


def test_gzip_is_read_alone_and_in_a_folder_and_answered_under_the_plain_name(cli, folder, tmp_path):
    for path in folder.iterdir():
        packed = written(tmp_path / "packed", gzip.compress(path.read_bytes()), f"{path.name}.gz")
    assert_same(read(packed), read(path))
    assert cli("predict", folder, tmp_path / "a").status == cli("predict", packed.parent, tmp_path / "b").status == 0
    assert contents(tmp_path / "a") == contents(tmp_path / "b")
    refusal_of(written(tmp_path, packed.read_bytes()[:-20], "cut.csv.gz"), "not a whole gzip file")


@pytest.mark.parametrize("row", ["1e9|80", "1|" + "8" * 50_000_000], ids=["clock", "line"])
def test_input_past_a_limit_is_refused_under_a_memory_cap(row, tmp_path):
    def cap():
        resource.setrlimit(resource.RLIMIT_DATA, (1 << 30, 1 << 30))

    run = process(ROOT / "driver.py", written(tmp_path, f"ICULOS|HR\n{row}\n"), tmp_path / "out", preexec_fn=cap)
    assert run.returncode == 1 and "limit" in run.stderr and "Traceback" not in run.stderr
