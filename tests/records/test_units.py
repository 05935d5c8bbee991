import numpy as np
import pytest

import sepsiscast
from examples.synthetic import COLUMNS, write_folder
from sepsiscast import Declarations
from sepsiscast.schema.variables import NAMES
from tests.helpers import blank_stay, frame_of
from tests.records.test_reading import read


def test_single_values_are_converted_or_dropped_and_counted(caplog):
    cohort = read(blank_stay(3, Temp=[98.6, 37, 370], FiO2=[40, 0.4, -50], HR=[80, 0, np.inf]))
    columns = [NAMES.index(name) for name in ("Temp", "FiO2", "HR")]
    np.testing.assert_allclose(cohort.values[:, columns], [[37, 0.4, 80], [37, 0.4, np.nan], [np.nan] * 3])
    assert "not measured: HR 2, Temp 1, FiO2 1" in caplog.text


@pytest.mark.parametrize(
    ("name", "unit", "factor"), [("Creatinine", "umol/L", 88.42), ("Glucose", "mmol/L", 1 / 18.016), ("Hgb", "g/L", 10)]
)
def test_a_column_in_other_units_stops_the_run_until_declared(name, unit, factor, cli, stays, tmp_path):
    foreign = [stay * np.where(np.array(COLUMNS) == name, factor, 1) for stay in stays]
    run = cli("predict", write_folder(tmp_path / "in", foreign), tmp_path / "out")
    assert run.status == 1 and f"--unit {name}={unit}" in run.err
    assert not (tmp_path / "out").exists()
    converted = read(frame_of(foreign), units={name: unit})
    np.testing.assert_allclose(converted.values, read(frame_of(stays)).values)


def test_a_very_ill_patient_is_not_refused():
    stay = blank_stay(400, HR=150, Creatinine=25, Lactate=22, Bilirubin_total=35, Hgb=3.5, WBC=300)
    np.testing.assert_array_equal(read(stay).values, stay[:, :40])


def test_an_unknown_unit_lists_the_known_ones():
    with pytest.raises(sepsiscast.SepsiscastError, match="mg/dL, umol/L"):
        Declarations(units={"Creatinine": "stones"})
