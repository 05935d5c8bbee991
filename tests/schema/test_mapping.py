import numpy as np
import pytest

import sepsiscast
from sepsiscast import Mapping, SepsiscastError, Variable
from sepsiscast.records.number_rules import number_rule
from sepsiscast.schema.draft import draft_text
from sepsiscast.schema.mapping import resolve_mapping
from sepsiscast.schema.variables import BUILT_IN, NO_NEEDS
from tests.helpers import frame_of
from tests.records.helpers import written

SITE = """
patient_column = "who"
ignore = ["Pulse"]
missing = [-999, "n.d."]

[columns]
Herz = "HR"
minute = "ICULOS"

[units]
Creatinine = "umol/L"
ICULOS = "min"
HospAdmTime = "h-before"

[sex]
female = 2
male = [1, "H"]

[variables.CRP]
unit = "mg/L"
range = [0, 1000]
units = { "mg/dL" = 10 }
"""
OPTIONS = (
    "--patient-column who --ignore Pulse --missing=-999 --missing n.d. --column Herz=HR --column minute=ICULOS "
    "--unit Creatinine=umol/L --unit ICULOS=min --unit HospAdmTime=h-before --sex female=2 --sex male=1 "
    "--variable CRP:mg/L:0:1000"
).split()


@pytest.fixture
def export(stays, tmp_path):
    frame = frame_of(stays, CRP=5, Pulse=1)
    frame = frame.assign(Creatinine=frame.Creatinine * 88.42, ICULOS=frame.ICULOS * 60, HospAdmTime=-frame.HospAdmTime)
    frame = frame.assign(Gender=2 - frame.Gender, Lactate=frame.Lactate.fillna(-999))
    frame.rename(columns={"patient": "who", "HR": "Herz", "ICULOS": "minute"}).to_csv(
        tmp_path / "export.csv", index=False, na_rep="n.d."
    )
    return tmp_path / "export.csv"


def test_a_file_and_options_each_undo_all_that_an_export_does(cli, export, stays, tmp_path):
    site, expected = written(tmp_path, SITE, "site.toml"), sepsiscast.predict(frame_of(stays)).probability
    np.testing.assert_allclose(sepsiscast.predict(export, mapping=site).probability, expected)
    assert cli("predict", export, tmp_path / "a.csv", "--mapping", site).status == 0
    assert cli("predict", export, tmp_path / "b.csv", *OPTIONS).status == 0
    assert (tmp_path / "a.csv").read_text() == (tmp_path / "b.csv").read_text()


def test_options_override_the_file_and_leave_the_rest(tmp_path):
    site = written(tmp_path, 'sepsis = "mimic-code"' + SITE, "site.toml")
    mapping = resolve_mapping(site, Mapping({"Pulse": "HR"}, {"creatinine": "mg/dL"}, variables=["CRP"]))
    assert [mapping.meaning(name) for name in ("Pulse", "Herz", "minute")] == ["HR", None, "ICULOS"]
    assert (mapping.unit_of(BUILT_IN["Creatinine"]), mapping.variables[0].high) == ("mg/dL", 1000)
    assert (mapping.sepsis, resolve_mapping(site, Mapping(sepsis="challenge")).sepsis) == ("mimic-code", "challenge")


def test_a_file_extends_another_and_survives_being_drafted(tmp_path):
    written(tmp_path, SITE, "site.toml")
    child = resolve_mapping(written(tmp_path, 'extends = "site.toml"\n[units]\nHgb = "g/L"\n', "ward.toml"))
    assert child.units.keys() >= {"Hgb", "Creatinine"}
    child = child.overridden(Mapping({'a "b"\n[c]': "Temp"}))
    again = resolve_mapping(written(tmp_path, draft_text(child, ["one\ntwo"]), "draft.toml"))
    assert repr(again) == repr(child)


def test_a_file_is_laid_over_the_one_it_extends_as_options_are(tmp_path):
    written(tmp_path, SITE, "site.toml")
    text = 'extends = "site.toml"\nignore = ["y"]\nmissing = [-1]\n[columns]\nRate = "HR"\n'
    child = resolve_mapping(written(tmp_path, text, "ward.toml"))
    assert (child.ignore, child.missing) == (["Pulse", "y"], {"all": ["-999", "n.d.", "-1"]})
    assert child.columns == {"minute": "ICULOS", "Rate": "HR"}
    assert resolve_mapping(written(tmp_path, 'extends = "site.toml"\n[sex]\nmale = 3', "ward.toml")).sex == {
        "female": ["2"],
        "male": ["3"],
    }


@pytest.mark.parametrize("zero", [0, "0.00", "0,0"])
def test_zero_as_missing_spares_the_clock_and_the_flags(zero):
    spared = [each.name for each in BUILT_IN if not number_rule(each, Mapping(missing=[zero])).recoded]
    assert spared[:6] == ["Gender", "Unit1", "Unit2", "HospAdmTime", "ICULOS", "SepsisLabel"]


def test_a_missing_code_is_read_as_a_cell_is(tmp_path):
    path = written(tmp_path, "ICULOS;HR;Glucose\n1;80;110,5\n2;82;999,0\n", "p.csv")
    assert sepsiscast.prepare(path, mapping=Mapping(missing="999,0")).table["Glucose"].to_list() == [110.5, None]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("colums = 1", "no setting 'colums'"),
        ("[units]\nHgb = g/L", "not TOML"),
        ('[units]\nignore = ["a"]', "belongs to the last"),
        ('[units]\nHgbb = "g/L"', "not one of the variables"),
        ('[columns]\nHR = "Herz"', "Put your name first"),
        ("[sex]\nmale = 1", "a code for each sex"),
        ('[variables.CRP]\nrange = "wide"', "takes unit, range"),
        ('[variables.CRP]\nunits = { "mg/dL" = 0 }', "takes unit, range"),
        ('[variables.CRP]\nunits = { "mg/dL" = [1, 2, 3] }', "takes unit, range"),
        ("[variables.eGFR]\nnormal = [60, inf]", "a number at each end"),
        ('variables = ["sepsis_label"]', "must not learn from it"),
        ('[units]\npatient_column = "who"', "Move it to the top"),
        ('[codes]\ntime_zone = "UTC"', "Move it to the top"),
        ('[codes]\nFS8 = { unit = "bpm" }', "does not say what it is"),
        ('extends = "site.toml"', "extends itself"),
    ],
)
def test_a_mistake_is_named(text, cause, tmp_path):
    with pytest.raises(SepsiscastError, match=cause):
        resolve_mapping(written(tmp_path, text, "site.toml")).schema_for(NO_NEEDS)


def test_an_own_variable_must_be_in_the_models_unit():
    needs = NO_NEEDS._replace(schema=NO_NEEDS.schema.plus([Variable("CRP", "mg/L")]))
    with pytest.raises(SepsiscastError, match="takes CRP in mg/L"):
        Mapping(variables=[Variable("CRP", "mg/dL")]).schema_for(needs)
