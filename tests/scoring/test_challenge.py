import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import sepsiscast
from get_sepsis_score import get_sepsis_score
from sepsiscast import SepsiscastError
from sepsiscast.featurising.featureset import FeatureSet
from tests.conftest import ROOT, contents, process

# Does what the organisers' driver is documented to do.
HARNESS = """
import pathlib, sys, numpy
from get_sepsis_score import get_sepsis_score, load_sepsis_model
model, out = load_sepsis_model(), pathlib.Path(sys.argv[2])
out.mkdir()
for path in pathlib.Path(sys.argv[1]).iterdir():
    data = numpy.loadtxt(path, delimiter="|", skiprows=1)[:, :-1]
    lines = ["%g|%d\\n" % get_sepsis_score(data[: hour + 1], model) for hour in range(len(data))]
    (out / path.name).write_text("PredictedProbability|PredictedLabel\\n" + "".join(lines))
"""


def batch_answer(data, model):
    answers = sepsiscast.predict(data, model)
    return answers.probability[-1], answers.alarm[-1]


@pytest.mark.parametrize("name", ["robust", "paper"])
def test_the_driver_writes_what_the_organisers_loop_would(name, folder, tmp_path):
    env = {"SEPSISCAST_MODEL": name}
    theirs = process("-c", HARNESS, folder, "theirs", cwd=tmp_path, env=env)
    ours = process(ROOT / "driver.py", folder, "ours", cwd=tmp_path, env=env)
    assert all(f"Loaded model {name}" in run.stderr for run in (theirs, ours))
    assert len(contents(tmp_path / "ours")) == 12
    assert contents(tmp_path / "ours") == contents(tmp_path / "theirs")


@given(calls=st.lists(st.tuples(st.integers(0, 2), st.integers(1, 8)), max_size=12))
def test_the_answer_depends_on_the_data_alone(each_model, stays, calls):
    twin = np.concatenate([stays[0][:3], stays[1][3:]])  # Another patient with the same first rows.
    for patient, hours in calls:
        data = (stays[0], stays[1], twin)[patient][:hours, :40]
        assert get_sepsis_score(data, each_model) == batch_answer(data, each_model)


def test_an_array_edited_in_place_is_noticed_and_never_modified(model, stays):
    data = stays[0][:, :40].copy()
    get_sepsis_score(data[:5], model)
    data[4, 2] = 104  # Fahrenheit, which scoring converts.
    before = data.copy()
    assert get_sepsis_score(data[:6], model) == batch_answer(data[:6], model)
    np.testing.assert_array_equal(data, before)


def test_only_the_new_hour_is_processed(model, stays, monkeypatch):
    advance, rows_seen = FeatureSet.advance, []
    monkeypatch.setattr(FeatureSet, "advance", lambda *given: rows_seen.append(len(given[3])) or advance(*given))
    for hours in range(1, 9):
        get_sepsis_score(stays[2][:hours, :40], model)
    assert rows_seen == [1] * 8


@pytest.mark.parametrize("clock", [[1, 2, 2], [1, 3, 2], [1, 2, 1e9], [1, 2, 2.5]])
def test_a_bad_clock_raises(clock, model, stays):
    data = stays[0][:3, :40].copy()
    data[:, 39] = clock
    with pytest.raises(SepsiscastError, match="ICULOS"):
        get_sepsis_score(data, model)


def test_a_missing_clock_is_the_next_hour(model, stays):
    data = stays[0][:6, :40].copy()
    data[[0, 3, 5], 39] = np.nan
    assert get_sepsis_score(data, model) == get_sepsis_score(stays[0][:6, :40], model)


@given(row=st.lists(st.floats(), min_size=39, max_size=39))
def test_any_values_give_a_probability_strictly_inside_0_and_1(each_model, row):
    assert 0 < float(f"{get_sepsis_score(np.array([[*row, 1]]), each_model)[0]:g}") < 1
