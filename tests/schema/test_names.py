import pytest

from sepsiscast.schema.names import lookalike, match_name
from sepsiscast.schema.plain import plain
from sepsiscast.schema.variables import BUILT_IN


def test_no_name_or_code_has_two_meanings():
    words = [word for each in BUILT_IN for word in (plain(each.name), *each.synonyms, *each.loinc)]
    words += [hint for each in BUILT_IN if each.name != "PredictedLabel" for hint in each.hints]
    assert len(words) == len(set(words))


@pytest.mark.parametrize(
    ("column", "name", "unit"),
    [
        (" Heart Rate ", "HR", None),
        ("bili_dir", "Bilirubin_direct", None),
        ("Temp (°F)", "Temp", "F"),
        ("temperature_f", "Temp", "F"),
        ("creatinine_umol_l", "Creatinine", "umol/L"),
        ("Glucose [mmol/L]", "Glucose", "mmol/L"),
        ("FiO2 %", "FiO2", "%"),
    ],
)
def test_an_unmistakable_name_is_read_with_its_unit(column, name, unit):
    match = match_name(column, BUILT_IN)
    assert (match.variable.name, match.unit) == (name, unit)


@pytest.mark.parametrize(
    ("column", "name"),
    {
        "Pulse": "HR",
        "HR_min": "HR",
        "lab_lactate": "Lactate",
        "Plateltes": "Platelets",
        "K (mmol/L)": "Potassium",
    }.items(),
)
def test_a_likely_name_is_only_offered(column, name):
    assert match_name(column, BUILT_IN) is None and lookalike(column, BUILT_IN).name == name


@pytest.mark.parametrize(
    "column",
    "PaO2 po2 SvO2 ScvO2 pvCO2 TroponinT troponin_t tnt hsTroponinT CreatineKinase creatine creatinine_clearance "
    "urine_creatinine lactate_dehydrogenase lactase HbA1c hgb_a1c methb calcium_ionized cai ALT PT bili_indirect "
    "indirect_bilirubin urine_ph csf_glucose fbg time_zone sepsis_note gcs_motor vitamin_k".split(),
)
def test_another_analyte_is_neither_read_nor_offered(column):
    assert match_name(column, BUILT_IN) is None and lookalike(column, BUILT_IN) is None
