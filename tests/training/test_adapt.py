import shutil
from dataclasses import replace

import numpy as np
import pytest

import sepsiscast
from examples.synthetic import make_stays
from sepsiscast.evaluation.alarms import episode_rate
from sepsiscast.evaluation.alerts import alert_load, alerts_under
from sepsiscast.evaluation.summary import Scored
from sepsiscast.model.catalog import find_model
from sepsiscast.scoring.batch import score_cohort, tree_scores
from sepsiscast.training.calibrating import rescale_risk
from sepsiscast.training.recipes import ROBUST
from tests.conftest import ROOT
from tests.helpers import cohort_of, frame_of


def test_a_site_unlike_the_training_data_gains_on_its_other_patients(model, tmp_path):
    adaptation = sepsiscast.adapt(frame_of(make_stays(300, seed=1)), model)
    assert "Added trees" in adaptation.change and adaptation.gain.low > 0
    sepsiscast.save_model(adaptation.model, tmp_path / "ours")
    adapted, others = sepsiscast.load_model(tmp_path / "ours"), frame_of(make_stays(300, seed=2))
    before, after = (sepsiscast.evaluate(others, sepsiscast.predict(others, one)).utility for one in (model, adapted))
    assert after > before + 0.05
    assert "adaptations" not in model.provenance and len(adapted.provenance["adaptations"]) == 1


def test_too_little_data_keeps_the_base_models_behaviour(cli, folder, model, tmp_path):
    assert "Kept the base model" in cli("adapt", folder, tmp_path / "ours").out
    risks = [sepsiscast.predict(folder, one).probability for one in (model, sepsiscast.load_model(tmp_path / "ours"))]
    np.testing.assert_array_equal(*risks)


def test_refitting_the_calibration_alone_keeps_every_alarm(model):
    cohort = cohort_of(make_stays(100, seed=3))
    rescaled = rescale_risk(model, ROBUST, cohort, np.ones(100, dtype=bool), tree_scores(model, cohort))
    risks, alarms = score_cohort(rescaled, cohort)
    np.testing.assert_array_equal(alarms, score_cohort(model, cohort)[1])
    assert np.log(rescaled.policy.rise) / rescaled.calibration.slope == pytest.approx(
        np.log(3) / model.calibration.slope
    )
    assert risks.mean() == pytest.approx(cohort.labels.mean(), rel=0.02)


def test_a_budget_holds_on_other_patients_without_labels(model):
    unlabelled = frame_of(make_stays(2000, seed=1)).drop(columns="SepsisLabel")
    adapted, others = (
        sepsiscast.adapt(unlabelled, model, alarms_per_100_days=20).model,
        cohort_of(make_stays(2000, seed=2)),
    )
    assert episode_rate(Scored(others, *score_cohort(adapted, others), model.utility)) == pytest.approx(20, rel=0.15)
    with pytest.raises(sepsiscast.SepsiscastError, match="no labels"):
        sepsiscast.adapt(unlabelled, model)


def test_stays_that_the_base_has_seen_are_not_judged_on(model):
    data = frame_of(make_stays(100, seed=1))
    again = sepsiscast.adapt(data, sepsiscast.adapt(data, model).model)
    assert (again.already_seen, again.gain) == (100, None)


def test_the_base_is_never_replaced(cli, folder, tmp_path):
    base = shutil.copy(find_model(), tmp_path / "base")
    (tmp_path / "link").symlink_to(base)
    assert "model to start from" in cli("adapt", folder, tmp_path / "link", "--model", base).err
    assert base.read_bytes() == find_model().read_bytes()


def test_a_budget_of_alerts_holds_on_other_patients(cli, model, tmp_path):
    frame_of(make_stays(2000, seed=1)).drop(columns="SepsisLabel").to_parquet(tmp_path / "unlabelled.parquet")
    run = cli("adapt", tmp_path / "unlabelled.parquet", tmp_path / "ours", "--alerts-per-100-days", 6, "--snooze", 8)
    assert [line.split()[-1] for line in run.out.splitlines() if line.startswith("Alerts per")] == ["6.0"]
    adapted, others = sepsiscast.load_model(tmp_path / "ours"), cohort_of(make_stays(2000, seed=2))
    alerts = alerts_under(adapted.policy, others, score_cohort(adapted, others)[0])
    assert adapted.policy.snooze == 8 and alert_load(others, alerts) == pytest.approx(6, rel=0.15)
    with pytest.raises(sepsiscast.SepsiscastError, match="one budget"):
        sepsiscast.adapt(tmp_path / "unlabelled.parquet", model, alerts_per_100_days=5, alarms_per_100_days=5)


def test_it_prints_sensitivity_and_load_before_and_after(cli, ward, model, tmp_path):
    lines = cli("adapt", ward, tmp_path / "ours").out.splitlines()
    reported = sepsiscast.report(ward, None, model).numbers["alerts"]
    before = {line.split()[0]: line.split()[-2] for line in lines}
    assert before["Caught"] == f"{reported['sensitivity']['value']:.0%}"
    assert before["Alerts"] == f"{reported['load']['value']:.1f}"


def test_the_recipe_is_the_models_own_whatever_its_name(model):
    released = sepsiscast.load_model(ROOT / "tests/released/leaderboard-adapted.sepsiscast")
    assert released.recipe == "leaderboard"
    cut_off = frame_of(make_stays(250, seed=4, septic_every=5, cut_off=True))
    adapted = sepsiscast.adapt(cut_off, replace(model, name="leaderboard"))
    assert adapted.gain.value > 0
    assert (np.diff(adapted.model.calibration.stay_term(np.arange(12, 200))) <= 0).all()


def test_a_stay_of_someone_whom_the_base_has_seen_is_not_judged_on(model):
    cohort = cohort_of(stays := make_stays(60, seed=1))
    data = frame_of(stays).assign(subject=lambda frame: frame.patient.astype(int) // 2)
    assert sepsiscast.adapt(data, replace(model, trained_on=cohort.digests[:5])).already_seen == 6


def test_a_budget_counts_the_hours_long_after_onset_too(model, tmp_path):
    data = frame_of(make_stays(90, seed=1, septic_every=10)).drop(columns="SepsisLabel")
    labelled = data.assign(SepsisOnset=data.patient.map({"000": 2, "010": -1, "020": 3, "030": 2}))
    found = [sepsiscast.adapt(each, model, alerts_per_100_days=np.int64(10)).model for each in (data, labelled)]
    assert found[0].threshold == found[1].threshold
    sepsiscast.save_model(found[1], tmp_path / "ours")


def test_stays_that_were_all_septic_on_admission_keep_the_base(model, stays):
    data = frame_of(stays).drop(columns="SepsisLabel")
    data["SepsisOnset"] = -1 - data.patient.astype(int)
    assert "too few" in sepsiscast.adapt(data, model).change
