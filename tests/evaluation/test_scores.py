import json
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.metrics import average_precision_score, roc_auc_score

import sepsiscast
from sepsiscast.evaluation.metrics import areas
from tests.helpers import frame_of

CASES = [json.loads(line) for line in Path(__file__).with_name("scoring-cases.jsonl").read_text().splitlines()]


def write_case(root, patients):
    for name in ("labels", "predictions"):
        (root / name).mkdir()
    for number, patient in enumerate(patients):
        (root / f"labels/p{number}.psv").write_text("SepsisLabel\n" + "".join(f"{one}\n" for one in patient["labels"]))
        rows = "".join(
            f"{risk}|{alarm}\n" for risk, alarm in zip(patient["probabilities"], patient["predictions"], strict=True)
        )
        (root / f"predictions/p{number}.psv").write_text("PredictedProbability|PredictedLabel\n" + rows)
    return root / "labels", root / "predictions"


@pytest.mark.parametrize("case", CASES, ids=[case["name"] for case in CASES])
def test_the_official_scores(case, cli, tmp_path):
    names, values = (line.split("|") for line in cli("evaluate", *write_case(tmp_path, case["patients"])).out.split())
    assert names == ["AUROC", "AUPRC", "Accuracy", "F-measure", "Utility"]
    assert dict(zip(names, map(float, values), strict=True)) == pytest.approx(case["expected"], abs=1e-9)


@given(st.lists(st.tuples(st.booleans(), st.integers(0, 6)), max_size=40))
def test_the_areas_equal_scikit_learns_under_ties(pairs):
    labels, risks = map(np.array, zip((True, 3), (False, 2), *pairs, strict=True))
    assert areas(labels, risks / 6) == pytest.approx(
        (roc_auc_score(labels, risks), average_precision_score(labels, risks))
    )


def test_what_cannot_be_scored_is_explained(cli, tmp_path):
    patient = {"labels": [0, 0], "probabilities": [0.1, 0.2], "predictions": [0, 0]}
    labels, predictions = write_case(tmp_path, [patient, patient])
    assert "No patient in this cohort is septic" in cli("evaluate", labels, predictions).err
    (labels / "p1.psv").write_text("SepsisLabel\n0\n1\n1\n")
    assert "'p1' has 3 rows" in cli("evaluate", labels, predictions).err
    (predictions / "p1.psv").rename(predictions / "p2.psv")
    assert "no prediction for 'p1'" in cli("evaluate", labels, predictions).err


def test_folders_tables_and_frames_give_the_same_scores(cli, folder, stays, model, tmp_path):
    frame = frame_of(stays)
    expected = sepsiscast.evaluate(frame, sepsiscast.predict(frame, model))
    for target in ("out", "out.csv"):
        cli("predict", folder, tmp_path / target)
        # The official files keep six digits, which can tie two risks.
        assert sepsiscast.evaluate(folder, tmp_path / target) == pytest.approx(expected, abs=1e-4)
    alone = sepsiscast.predict(stays[0], model)
    assert sepsiscast.evaluate(stays[0], alone).auroc == pytest.approx(
        roc_auc_score(stays[0][:, -1], alone.probability)
    )


def test_the_utility_can_be_set(cli, tmp_path):
    patients = [
        {"labels": [1], "probabilities": [0.9], "predictions": [1]},
        {"labels": [0], "probabilities": [0.8], "predictions": [1]},
    ]
    run = cli("evaluate", *write_case(tmp_path, patients), "--utility", "false_alarm=-0.25")
    assert run.out.endswith("|0.75\n")
