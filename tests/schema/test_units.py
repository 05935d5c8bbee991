import pytest

from sepsiscast import Mapping, SepsiscastError
from sepsiscast.schema.units import conversion
from sepsiscast.schema.variables import CHALLENGE

H, C, N, O, P, MG, CA = 1.008, 12.011, 14.007, 15.999, 30.974, 24.305, 40.078  # noqa: E741 (atomic weights)
UREA = C + 4 * H + 2 * N + O
KPA = 1000 / 133.322  # A millimetre of mercury is 133.322 Pa.


def from_millimoles(weight):
    """Milligrams in a decilitre, at one millimole a litre."""
    return weight / 10


FACTORS = {
    ("SBP MAP DBP EtCO2 PaCO2", "kPa"): KPA,
    ("O2Sat SaO2 Hct", "fraction"): 100,
    ("FiO2", "%"): 1 / 100,
    ("BaseExcess HCO3 Chloride Potassium Lactate", "mEq/L"): 1,
    ("AST Alkalinephos", "ukat/L"): 60,  # A micromole a second, against one a minute.
    ("BUN", "mmol/L"): from_millimoles(2 * N),
    ("BUN", "mg/dL urea"): 2 * N / UREA,
    ("BUN", "g/L urea"): 1000 / 10 * 2 * N / UREA,
    ("Calcium", "mmol/L"): from_millimoles(CA),
    ("Calcium", "mEq/L"): from_millimoles(CA / 2),
    ("Magnesium", "mmol/L"): from_millimoles(MG),
    ("Magnesium", "mEq/L"): from_millimoles(MG / 2),
    ("Phosphate", "mmol/L"): from_millimoles(P),
    ("Creatinine", "umol/L"): from_millimoles(4 * C + 7 * H + 3 * N + O) / 1000,
    ("Bilirubin_direct Bilirubin_total", "umol/L"): from_millimoles(33 * C + 36 * H + 4 * N + 6 * O) / 1000,
    ("Creatinine", "mmol/L"): from_millimoles(4 * C + 7 * H + 3 * N + O),
    ("Calcium Creatinine Bilirubin_direct Bilirubin_total", "mg/L"): 1 / 10,
    ("Glucose", "mmol/L"): from_millimoles(6 * C + 12 * H + 6 * O),
    ("Glucose Fibrinogen", "g/L"): 1000 / 10,
    ("Lactate", "mg/dL"): 1 / from_millimoles(3 * C + 6 * H + 3 * O),
    ("TroponinI", "ng/L"): 1 / 1000,
    ("TroponinI", "pg/mL"): 1 / 1000,
    ("TroponinI", "ug/L"): 1,
    ("Hgb", "g/L"): 1 / 10,
    ("Hgb", "mmol/L"): from_millimoles(64_458 / 4) / 1000,  # Each of its four haems is counted.
    ("WBC Platelets", "10^9/L"): 1e9 / 1e6 / 1e3,
    ("WBC Platelets", "G/L"): 1e9 / 1e6 / 1e3,
    ("WBC Platelets", "/nL"): 1e3 / 1e3,
    ("WBC Platelets", "/uL"): 1 / 1e3,
    ("HospAdmTime ICULOS", "min"): 1 / 60,
    ("HospAdmTime ICULOS", "d"): 24,
    ("ICULOS", "s"): 1 / 3600,
    ("HospAdmTime", "h-before"): -1,
    ("HospAdmTime", "min-before"): -1 / 60,
    ("HospAdmTime", "d-before"): -24,
}


def test_every_factor_is_what_weights_and_definitions_give():
    expected = {(name, unit): factor for (names, unit), factor in FACTORS.items() for name in names.split()}
    found = {(each.name, unit): scale for each in CHALLENGE for unit, scale, offset in each.conversions if not offset}
    assert found == pytest.approx(expected, rel=2e-3)


@pytest.mark.parametrize(("unit", "freezing", "boiling"), [("[degF]", 32, 212), ("K", 273.15, 373.15), ("Cel", 0, 100)])
def test_temperatures(unit, freezing, boiling):
    scale, offset = conversion(CHALLENGE["Temp"], unit)
    assert [freezing * scale + offset, boiling * scale + offset] == pytest.approx([0, 100])


@pytest.mark.parametrize(
    ("name", "spellings"),
    [
        ("Temp", "Cel|°C|degC|deg C|celsius|℃"),
        ("SBP", "mm[Hg]|mm Hg|torr"),
        ("HR", "bpm|/min|{beats}/min|1/min"),
        ("Potassium", "mEq/L|meq/l|mmol/l"),
        ("AST", "U/L|[IU]/L|units/L"),
        ("WBC", "K/uL|10*3/uL|x10E3/µL|10³/mm3|10*9/L|×10⁹/L|K/mcL"),  # noqa: RUF001
        ("pH", "[pH]|units|"),
    ],
)
def test_ucum_and_everyday_spellings(name, spellings):
    assert {conversion(CHALLENGE[name], unit) for unit in spellings.split("|")} == {(1, 0)}


def test_an_unknown_unit_lists_the_known_ones():
    with pytest.raises(SepsiscastError, match="mg/dL, umol/L"):
        Mapping(units={"Creatinine": "nmol/L"})
