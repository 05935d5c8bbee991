import gzip
import os
import tempfile

import numpy as np
import polars as pl
import pytest

import sepsiscast
from benchmarks import labels
from examples.synthetic_events import make_export
from sepsiscast.errors import SepsiscastError
from sepsiscast.events import runs, scanning
from sepsiscast.events.code_draft import draft_codes
from sepsiscast.events.codebook import standard
from sepsiscast.events.plain_form import plain_tables
from sepsiscast.events.survey import survey
from sepsiscast.loading.cohorts import load_cohort
from sepsiscast.reading import tables
from sepsiscast.schema.mapping import Mapping, resolve_mapping
from sepsiscast.schema.variables import BUILT_IN
from sepsiscast.workers import Workers
from tests.conftest import ROOT
from tests.events.helpers import at, event, export, load, measured, notes, stay, write

SITE = ROOT / "examples/warehouse/site.toml"


@pytest.fixture(scope="module")
def warehouse():
    return make_export(15, seed=1)


@pytest.fixture(scope="module")
def hours(warehouse):
    return sepsiscast.prepare(warehouse, mapping=SITE).table


def test_the_generators_onsets_are_found(hours):
    stays = hours.group_by("patient", maintain_order=True).agg(pl.len(), pl.col("SepsisOnset").first())
    assert stays["SepsisOnset"].is_not_null().to_list() == [number % 5 == 0 for number in range(15)]
    assert (stays["len"] - stays["SepsisOnset"]).drop_nulls().to_list() == [3, 3, 3]


def test_neither_format_nor_order_nor_sharding_changes_the_table(warehouse, hours, tmp_path, monkeypatch):
    monkeypatch.setattr(tables, "PIECE_ROWS", 300)
    monkeypatch.setattr(scanning, "_BATCH_ROWS", 500)
    monkeypatch.setattr(scanning, "_PIECE_EVENTS", 500)
    monkeypatch.setattr(runs, "_EVENTS_AT_ONCE", 1000)
    shuffled = warehouse["events"].sample(fraction=1, shuffle=True, seed=0)
    first, second, third = shuffled.iter_slices(len(shuffled) // 3 + 1)
    (shards := tmp_path / "events").mkdir()
    first.write_csv(shards / "0.csv", separator=";")
    (shards / "1.csv.gz").write_bytes(gzip.compress(second.write_csv().encode()))
    third.with_columns(pl.col("time", "available").str.to_datetime()).write_parquet(shards / "2.parquet")
    warehouse["stays"].write_parquet(tmp_path / "Stays.parquet")
    assert sepsiscast.prepare(tmp_path, mapping=SITE, jobs=2).table.equals(hours)


def test_a_cluster_gives_the_same_table(warehouse, hours, tmp_path):
    distributed = pytest.importorskip("distributed")
    with distributed.LocalCluster(
        n_workers=1, processes=False, protocol="tcp", host="127.0.0.1", dashboard_address=None
    ) as cluster:
        prepared = sepsiscast.prepare(write(tmp_path, warehouse), mapping=SITE, scheduler=cluster.scheduler_address)
    assert prepared.table.equals(hours)


@pytest.mark.parametrize("name", ["hours.csv", "hours.parquet"])
def test_events_and_their_prepared_table_score_alike(warehouse, each_model, tmp_path, name):
    sepsiscast.prepare(warehouse, tmp_path / name, mapping=SITE)
    direct, prepared = (
        sepsiscast.predict(warehouse, each_model, mapping=SITE),
        sepsiscast.predict(tmp_path / name, each_model),
    )
    np.testing.assert_array_equal(direct.probability, prepared.probability)
    assert direct.patient.tolist() == prepared.patient.tolist()


def test_plain_tables_need_no_mapping(warehouse, hours):
    stays, events = plain_tables(warehouse, resolve_mapping(SITE))
    again = sepsiscast.prepare({"stays": stays, "events": events}).table
    assert again.drop("time").equals(hours.drop("time"))


def test_the_command_prints_the_flow_and_writes_the_evidence(tmp_path, cli):
    treated = [event(9.5, "BloodCulture"), event(10, "Antibiotic", end=90), event(13.5, "Platelets", 45)]
    source = write(tmp_path / "in", export([event(1, "HR", 80), *treated], [stay(discharged=20), stay("=b")]))
    for _ in range(2):
        run = cli("prepare", source, tmp_path / "hours.csv", "--evidence", tmp_path / "why.csv")
    assert "2  ICU stays in the export" in run.out and "1  with sepsis, by the challenge" in run.out
    [case] = pl.read_csv(tmp_path / "why.csv", try_parse_dates=True).to_dicts()
    assert [str(case[f"{name}_time"]) for name in ("onset", "antibiotic", "sofa")] == [at(9.5), at(10), at(14)]
    assert (case["SepsisOnset"], case["coagulation"], case["liver"], case["grounds"]) == (10, 3, None, "platelets 45")
    assert pl.read_csv(tmp_path / "hours.csv").columns[:5] == ["patient", "subject", "ICULOS", "time", "HR"]


def test_predictions_carry_their_time(tmp_path, cli):
    assert cli("predict", write(tmp_path / "in", export([event(1, "HR", 80)])), tmp_path / "risks.csv").status == 0
    times = pl.read_csv(tmp_path / "risks.csv", try_parse_dates=True)["time"]
    assert list(map(str, times)) == [at(hour) for hour in range(1, 7)]


def test_the_export_is_never_overwritten_and_no_scratch_is_left(tmp_path, cli, monkeypatch):
    (scratch := tmp_path / "scratch").mkdir()
    monkeypatch.setattr(tempfile, "tempdir", str(scratch))
    source = write(tmp_path / "in", export([event(1, "HR", 80)]))
    before = (source / "events.csv").read_bytes()
    assert cli("prepare", source, source / "events.csv").status and (source / "events.csv").read_bytes() == before
    assert "No labels" in cli("prepare", source, tmp_path / "out.csv", "--evidence", tmp_path / "why.csv").err
    assert sorted(os.listdir(tmp_path)) == ["in", "scratch"] and not os.listdir(scratch)


def test_a_mapping_describes_other_tables(tmp_path):
    found = {
        "visits": [{"visit": 7, "mrn": "x", "in": at(0), "out": at(3)}],
        "people": [{"MRN": "x", "sex": "F", "dob": "1970-01-01"}],
        "chart": [
            {"visit": "7", "day": "2024-05-20", "clock": "10:00", "Pulse": 75, "Temp (F)": 104, "ok": ok} for ok in "yn"
        ],
    }
    found["chart"][1]["Pulse"] = 175
    cohort = load(
        write(tmp_path, {name: pl.DataFrame(rows) for name, rows in found.items()}),
        stays={
            "file": "visits",
            "join": {"people": "mrn"},
            "stay": "visit",
            "admitted": "in",
            "discharged": "out",
            "born": "dob",
        },
        events=[
            {
                "file": "chart",
                "stay": "visit",
                "date": "day",
                "time": "clock",
                "wide": ["Pulse", "Temp (F)"],
                "skip": {"ok": "n"},
            }
        ],
        codes={"Pulse": "HR"},
    )
    assert measured(cohort, "HR") == {2: 75} and measured(cohort, "Temp") == pytest.approx({2: 40})
    assert (cohort.column("Age")[0], cohort.column("Gender")[0]) == (54, 0) and "1 row to skip" in notes(cohort)


@pytest.mark.parametrize(
    ("layout", "message"),
    [
        ({"stays": {"admited": "x"}}, "no setting 'admited'"),
        ({"stays": {"admitted": "x"}}, "no column 'x'"),
        ({"events": [{"file": "labs"}]}, "no table 'labs'"),
        ({"events": [{"time": 3}]}, "time must be text or a list"),
        ({"codes": {"x": "Lactat"}}, "Is it Lactate?"),
        ({"codes": {"HR": ""}}, "no vital sign"),
        ({"patterns": {"(": "HR"}}, "not a regular expression"),
        ({"time_zone": "EST5"}, "time_zone 'EST5' is unknown"),
    ],
)
def test_a_mistake_in_a_mapping_is_named(layout, message, tmp_path):
    with pytest.raises(SepsiscastError, match=message):
        load(write(tmp_path, export([event(1, "HR", 80)])), **layout)


def test_unmapped_codes_are_listed_and_their_drafts_read_them(warehouse, tmp_path):
    found = survey(warehouse, Mapping(), Workers(1))
    assert "no vital sign" in str(found.problems[0])
    assert [code.rows for code in found.unmapped] == sorted((code.rows for code in found.unmapped), reverse=True)
    assert set(next(code.units for code in found.unmapped if code.code == "LAB-66")) == {"mg/dL", "umol/L"}
    (tmp_path / "site.toml").write_text(draft_codes(found.unmapped).replace('\n# "', '\n"'))
    drafted, right = (resolve_mapping(path).layout.codes for path in (tmp_path / "site.toml", SITE))
    suggested = {code: entry for code, entry in drafted.items() if entry.variable}
    assert len(suggested) > 12 and suggested.items() <= right.items()


def test_yaibs_three_files_are_one_table(tmp_path):
    keys = pl.DataFrame({"stay_id": [5] * 9, "hour": range(9)}).select("stay_id", time=pl.duration(hours="hour"))
    keys.with_columns(hr=80.0, fio2=40.0, tnt=1.0, na=140.0).write_parquet(tmp_path / "dyn.parquet")
    keys.with_columns(label=pl.int_range(9) >= 2).reverse().write_parquet(tmp_path / "outc.parquet")
    pl.DataFrame({"stay_id": [5], "age": [70.0], "sex": ["Male"]}).write_parquet(tmp_path / "sta.parquet")
    cohort = load_cohort([tmp_path], resolve_mapping("yaib", Mapping(variables=["na"])), Workers(1), need_labels=True)
    assert cohort.hours.tolist() == list(range(1, 10)) and cohort.onsets.tolist() == [9]
    np.testing.assert_equal(
        [cohort.column(name)[0] for name in ("FiO2", "TroponinI", "na", "Gender")], [0.4, np.nan, 140, 1]
    )


def test_every_loinc_code_has_its_check_digit():
    codes = [*(code for variable in BUILT_IN for code in variable.loinc), *standard().codes]
    assert len(set(codes)) == len(codes) > 60
    for code in codes:
        digits = [int(digit) for digit in reversed(code.replace("-", ""))]
        assert sum(sum(divmod(digit * (1 + place % 2), 10)) for place, digit in enumerate(digits)) % 10 == 0, code


def test_each_mimic_item_is_what_its_comment_says(external):
    names = {}
    for path in ("icu/d_items", "hosp/d_labitems"):
        names |= dict(
            pl.read_csv(external / f"mimic-iv/{path}.csv.gz", infer_schema=False).select("itemid", "label").rows()
        )
    lines = (ROOT / "sepsiscast/schema/mappings/mimic-iv.toml").read_text().splitlines()
    commented = {line.split()[0]: line.rpartition("# ")[2] for line in lines if line[:1].isdigit()}
    assert commented == {item: names[item] for item in resolve_mapping("mimic-iv").layout.codes}


def test_mimic_agrees_with_the_reference_and_with_its_meds_copy(external):
    stays = labels.onsets(external)
    assert (stays["ours"].is_null() == stays["theirs"].is_null()).sum() >= 111
    assert ((stays["ours"] - stays["theirs"]).abs() <= 2).mean() >= 0.95
    assert labels.vital_signs(external, "mimic-iv").equals(labels.vital_signs(external, "mimic-iv-meds"))


def test_hourly_records_are_prepared_as_they_are(folder, tmp_path, cli):
    assert "12  stays with hourly rows" in cli("prepare", folder, tmp_path / "hours.csv").out
    np.testing.assert_array_equal(*(sepsiscast.predict(data).probability for data in (folder, tmp_path / "hours.csv")))
    assert cli("prepare", tmp_path / "hours.csv", tmp_path / "hours.csv").status


def test_numbered_files_are_shards(tmp_path):
    write(tmp_path, export([event(1, "HR", 80)]))
    for hour, name in enumerate(["events_2.csv", "events-part-03.psv", "events_old.csv"], 2):
        export([event(hour, "HR", 80)])["events"].write_csv(tmp_path / name)
    assert list(measured(load(tmp_path), "HR")) == [1, 2, 3]


def test_cultures_and_drugs_with_no_route_are_suggested_and_missed_ones_are_noted():
    likely = {"Blood Culture, Routine": "BloodCulture", "URINE CULTURE": "OtherCulture", "Vancomycin trough": None}
    likely |= {"Vancomycin 1 g": "Antibiotic", "Ciprofloxacin tablet": "OtherAntibiotic", "Levophed": "Norepinephrine"}
    events = [event(1, code, 80) for code in ("HR", "BloodCulture", "Antibiotic", *likely)]
    found = survey(export(events), Mapping(), Workers(1))
    assert {code.code: code.suggestion for code in found.unmapped} == likely
    assert "2 unmapped code(s) look like cultures or antibiotics" in " ".join(found.notes)


def test_swapped_pressures_stop_every_command(cli, tmp_path):
    events = [event(hour + 0.5, *pair, subject=1) for hour in range(6) for pair in (("SBP", 65 + hour), ("DBP", 120))]
    folder = write(tmp_path / "in", export(events, [stay(subject=1)]))
    for command, *options in (["predict"], ["predict", "--meds"], ["prepare"]):
        assert "seem to be swapped" in cli(command, folder, tmp_path / "out.parquet", *options).err
        assert not (tmp_path / "out.parquet").exists()
    assert "seem to be swapped" in cli("inspect", folder).out


def test_a_users_column_called_zone_makes_subgroups():
    stays = [stay(str(number), zone="NS"[number % 2]) for number in range(20)]
    tables = export([event(1, "HR", 60 + number, stay=str(number)) for number in range(20)], stays)
    groups = sepsiscast.report(tables, by="zone").numbers["subgroups"]
    assert [(group["name"], group["stays"]) for group in groups] == [("N", 10), ("S", 10)]


def test_a_point_among_decimal_commas_is_no_decimal_in_the_stays_or_in_text():
    stays = [stay("a", HospAdmTime="-2,5"), stay("b", HospAdmTime="-1.200")]
    cohort = load(export([event(1, "HR", 80, stay=name) for name in "ab"], stays))
    np.testing.assert_array_equal(cohort.first_values("HospAdmTime"), [-2.5, np.nan])
    tables = export([event(1, "HR", "80,5"), event(1, "AST", "1.200")])
    with pytest.raises(SepsiscastError, match="thousands separator"):
        load(tables | {"events": tables["events"].rename({"value": "text"})})


def test_a_unit_in_a_mapped_code_is_converted_if_it_is_known_and_never_taken_for_ours():
    events = [event(1, "HR", 80), event(1, "Magn (mmol/L)", 1), event(2, "Magn (mg/L)", 19)]
    cohort = load(export(events), patterns={"^Magn": "Magnesium"})
    assert measured(cohort, "Magnesium") == {1: pytest.approx(2.43, abs=0.01)} and "1 unknown unit" in notes(cohort)


def test_named_tables_may_be_psv_files(tmp_path):
    for name, frame in zip(("icu", "obs"), export([event(1, "HR", 80)]).values(), strict=True):
        frame.write_csv(tmp_path / f"{name}.psv", separator="|")
    assert measured(load(tmp_path, stays={"file": "icu"}, events={"file": "obs"}), "HR") == {1: 80}
    (tmp_path / "site.toml").write_text('[stays]\nfile = "icu"\n[[events]]\nfile = "obs"\n')
    assert len(sepsiscast.predict(tmp_path, mapping=tmp_path / "site.toml").hour) == 6


def test_split_files_join_on_a_number_that_one_saved_with_a_decimal(tmp_path):
    (tmp_path / "dyn.csv").write_text("stay_id,time,hr\n101,0,80\n")
    (tmp_path / "sta.csv").write_text("stay_id,age\n101.0,70\n")
    (tmp_path / "outc.csv").write_text("stay_id,time,label\n101,0,0\n")
    assert sepsiscast.prepare(tmp_path, mapping="yaib").table.select("patient", "Age").rows() == [("101", 70)]


def test_an_open_stay_ends_at_the_next_of_a_person_whose_number_gained_a_decimal():
    stays = [stay("a", 0, None, subject="101"), stay("b", 48, None, subject="101.0")]
    assert load(
        export([event(hour, "HR", 80, stay=None, subject="101") for hour in (2, 50)], stays)
    ).lengths.tolist() == [2, 2]


def test_a_codes_words_match_in_any_spacing_and_with_or_without_a_decimal():
    entry = {"variable": "FiO2", "values": {"2.0": 0.28, "Nasal cannula": 0.3}, "otherwise": 0.21}
    events = [event(hour, "O2", cell) for hour, cell in enumerate(["2.0", "2", "nasal  cannula", "air"], 1)]
    cohort = load(export([event(1, "HR", 80), *events]), codes={"O2": entry})
    assert measured(cohort, "FiO2") == {1: 0.28, 2: 0.28, 3: 0.3, 4: 0.21}
