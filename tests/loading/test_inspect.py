import numpy as np
import pytest

import sepsiscast
from sepsiscast.schema.mapping import resolve_mapping
from tests.conftest import ROOT
from tests.helpers import blank_stay, frame_of
from tests.records.helpers import written


@pytest.fixture
def awkward(stays):
    frame = frame_of(stays, Sodium=140)
    frame = frame.assign(Creatinine=frame.Creatinine * 88.42, ICULOS=frame.ICULOS * 60, Hgb=frame.Hgb * 10)
    return frame.rename(columns={"HR": "Pulse", "ICULOS": "time", "Temp": "temperature"})


def test_one_look_lists_every_problem_and_its_draft_mends_them(cli, awkward, stays, tmp_path):
    awkward.to_csv(export := tmp_path / "export.csv", index=False)
    run = cli("inspect", export, "--draft", tmp_path / "site.toml")
    for part in (
        "Pulse=HR",
        "time=ICULOS",
        "ICULOS=min",
        "Creatinine=umol/L",
        "Hgb=g/L",
        "temperature as Temp",
        "Sodium",
    ):
        assert part in run.out
    found = sepsiscast.predict(export, mapping=tmp_path / "site.toml")
    np.testing.assert_allclose(found.probability, sepsiscast.predict(frame_of(stays)).probability)
    assert sepsiscast.inspect(export, mapping=tmp_path / "site.toml").problems == []


def test_it_sets_each_variable_beside_the_training_data(awkward, stays, model):
    clean = frame_of(stays)
    found = sepsiscast.inspect(awkward, model).to_frame().rows_by_key("name", named=True, unique=True)["Creatinine"]
    trained = model.provenance["profile"]["variables"]["Creatinine"]
    assert (found["source_unit"], found["training_median"]) == ("umol/L", trained["quartiles"][1])
    assert found["median"] == pytest.approx(clean.Creatinine.median())
    assert found["per_day"] == pytest.approx(24 * clean.Creatinine.count() / len(clean))


def test_it_goes_on_past_bad_cells_rows_and_files(awkward, folder):
    awkward = awkward.rename(columns={"BUN": "urea"}).astype({"WBC": object, "Glucose": object})
    awkward.loc[3, "WBC"], awkward.loc[5, "Glucose"], awkward.loc[8, "time"] = "clotted", "HIGH", 60
    listed = "\n".join(map(str, sepsiscast.inspect(awkward).problems))
    for part in ("'urea' needs its unit", "'clotted'", "'HIGH'", "is also at row 1", "Hgb looks like g/L"):
        assert part in listed
    written(folder, "ICULOS|HR\n1|x\n", "bad.psv")
    found = sepsiscast.inspect(folder)
    assert found.stays == 12 and "bad.psv: line 2" in str(found.problems[0])


def test_it_asks_about_a_unit_that_no_run_can_tell(stays):
    frame = frame_of(stays)
    assert not any("Is it in" in note for note in sepsiscast.inspect(frame).notes)
    assert "Is it in mmol/L?" in sepsiscast.inspect(frame.assign(Hgb=frame.Hgb / 1.611)).notes[-1]


def test_a_draft_never_replaces_an_edited_mapping(cli, folder, tmp_path):
    site = written(tmp_path, "# mine\n", "site.toml")
    assert cli("inspect", folder, "--draft", site).status == 1 and site.read_text() == "# mine\n"


def test_events_show_their_unmapped_codes_and_a_draft_builds_on_their_mapping(tmp_path):
    export = ROOT / "examples/warehouse"
    assert "HR" in [code.suggestion for code in sepsiscast.inspect(export).unmapped]
    found = sepsiscast.inspect(export, mapping=export / "site.toml", draft=tmp_path / "next.toml")
    assert found.septic and sepsiscast.inspect(export, mapping=tmp_path / "next.toml").variables == found.variables


@pytest.mark.parametrize(("units", "scale", "is_doubted"), [({}, 1, True), ({"Hgb": "g/L"}, 10, False)])
def test_a_report_doubts_the_units_that_inspect_does(units, scale, is_doubted):
    frame = frame_of([blank_stay(3, HR=70 + number, Hgb=(6.2 + number / 50) * scale) for number in range(12)])
    mapping = sepsiscast.Mapping(units=units)
    for said in (
        sepsiscast.inspect(frame, mapping=mapping).notes,
        sepsiscast.report(frame, mapping=mapping).numbers["problems"],
    ):
        assert ("Is it in mmol/L?" in " ".join(said)) == is_doubted


def test_a_draft_keeps_an_override_of_its_parents_definition(folder, tmp_path):
    (tmp_path / "site.toml").write_text('sepsis = "mimic-code"\ntime_zone = "UTC"')
    declared = sepsiscast.Mapping(sepsis="challenge")
    sepsiscast.inspect(folder, mapping=tmp_path / "site.toml", declared=declared, draft=tmp_path / "draft.toml")
    assert resolve_mapping(tmp_path / "draft.toml").sepsis == "challenge"


def test_a_log_beside_patients_files_does_not_make_them_fhir(stays, tmp_path):
    frame_of(stays[:1]).drop(columns="patient").to_csv(tmp_path / "p1.csv", index=False)
    (tmp_path / "log.ndjson").write_text('{"exported": 1}\n')
    assert sepsiscast.inspect(tmp_path).stays == 1
