from datetime import timedelta

import meds
import numpy as np
import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

import sepsiscast
from sepsiscast.errors import SepsiscastError
from tests.events.helpers import START, load, measured

SUBJECTS = {
    "train/0": (1, [(0, "ICU_ADMISSION//MICU"), (1, "pulse", 80), (2, "LAB//temp//K", 309.75), (3, "ICU_DISCHARGE")]),
    "train/1": (
        2,
        [(0, "ICU_ADMISSION"), (1, "pulse", 90), (48, "ICU_ADMISSION"), (50, "pulse", 70), (50, "ICU_DISCHARGE")],
    ),
    "held_out/0": (
        3,
        [
            *((hour, code) for hour, code in ((-5, "HOSPITAL_ADMISSION"), (0, "ICU_ADMISSION"), (9, "BloodCulture"))),
            *((hour, "777-3", value) for hour, value in ((1, 200), (10, 40))),
            (1, "pulse", 100),
            (12, "ICU_DISCHARGE"),
            *((hour, "Antibiotic") for hour in range(10, 90, 12)),
        ],
    ),
}


@pytest.fixture
def dataset(tmp_path):
    """Valid by the standard's own package."""
    root = tmp_path / "meds"
    for shard, (subject, events) in SUBJECTS.items():
        rows = [(None, "GENDER//M", None), (START - timedelta(days=50 * 366), meds.birth_code, None)]
        rows += [(START + timedelta(hours=hour), code, *(value or [None])) for hour, code, *value in sorted(events)]
        columns = dict(zip(("time", "code", "numeric_value"), zip(*rows, strict=True), strict=True))
        path = root / meds.data_subdirectory / f"{shard}.parquet"
        path.parent.mkdir(parents=True, exist_ok=True)
        pq.write_table(meds.DataSchema.align(pa.table({"subject_id": [subject] * len(rows)} | columns)), path)
    parents = {
        "code": ["pulse", "LAB//temp//K"],
        "parent_codes": [["SNOMED/364075005", "LOINC/8867-4"], ["LOINC/8310-5"]],
    }
    (root / "metadata").mkdir()
    pq.write_table(meds.CodeMetadataSchema.align(pa.table(parents)), root / meds.code_metadata_filepath)
    return root


def test_shards_and_parent_codes_need_no_mapping(dataset):
    cohort = load(dataset)
    stays = dict(zip(cohort.ids, cohort.lengths.tolist(), strict=True))
    assert stays == {"3-1": 12, "1-1": 3, "2-1": 1, "2-2": 2}
    first = cohort.pick(cohort.ids == "1-1")
    assert measured(first, "HR") == {1: 80} and measured(first, "Temp") == {2: 36.6}
    assert [first.column(name)[0] for name in ("Age", "Gender", "Unit1")] == [50, 1, 1]
    assert cohort.column("HospAdmTime")[0] == -5 and cohort.onsets[0] == 9


def test_a_dataset_with_other_codes_for_its_stays_is_told_so(dataset):
    with pytest.raises(SepsiscastError, match=r"\[meds\]"):
        load(dataset, meds={"admitted": "^VISIT"})


def test_predictions_extend_the_standards_label_schema(dataset, tmp_path, cli):
    for _ in range(2):
        assert cli("predict", dataset, tmp_path / "out.parquet", "--meds").status == 0
    table = pq.read_table(tmp_path / "out.parquet")
    predicted = {"predicted_boolean_value": pa.bool_(), "predicted_boolean_probability": pa.float32()}
    meds.LabelSchema.validate(table.drop_columns(list(predicted)))
    assert {name: table.schema.field(name).type for name in predicted} == predicted
    frame = pl.from_arrow(table)
    np.testing.assert_allclose(
        frame["predicted_boolean_probability"], sepsiscast.predict(dataset).probability, rtol=1e-6
    )
    positive = frame.filter("boolean_value")
    assert set(positive["subject_id"]) == {3} and positive["prediction_time"].min() == START + timedelta(hours=3)


def test_predictions_never_replace_a_shard(dataset, cli):
    shard = dataset / "data/train/0.parquet"
    before = shard.read_bytes()
    assert cli("predict", dataset, shard, "--meds").status and shard.read_bytes() == before


def test_mimic_without_its_mapping_is_told_which(external):
    with pytest.raises(SepsiscastError, match='mapping = "mimic-iv-meds"'):
        load(external / "mimic-iv-meds")


def test_a_pattern_that_polars_cannot_run_is_named(dataset):
    with pytest.raises(SepsiscastError, match="admitted: this pattern cannot look ahead"):
        load(dataset, meds={"admitted": "^ICU_ADMISSION(?!//NEURO)"})


def test_a_refusal_removes_meds_predictions_only_if_it_was_to_write_them(dataset, cli, tmp_path):
    target = tmp_path / "out.parquet"
    assert cli("predict", dataset, target, "--meds").status == 0
    (tmp_path / "bad.csv").write_text("a,b\n1,2\n")
    assert cli("predict", tmp_path / "bad.csv", target).status == 1 and target.exists()
    (tmp_path / "site.toml").write_text('[meds]\nadmitted = "^NOWHERE"')
    assert cli("predict", dataset, target, "--meds", "--mapping", tmp_path / "site.toml").status == 1
    assert not target.exists()
