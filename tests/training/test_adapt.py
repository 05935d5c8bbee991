import shutil

import numpy as np
import pytest

import sepsiscast
from examples.synthetic import make_stays
from sepsiscast.evaluation.alarms import episode_rate
from sepsiscast.evaluation.summary import Scored
from sepsiscast.model.catalog import find_model
from sepsiscast.scoring.batch import score_cohort, tree_scores
from sepsiscast.training.calibrating import rescale_risk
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
    rescaled = rescale_risk(model, cohort, np.ones(100, dtype=bool), tree_scores(model, cohort))
    risks, alarms = score_cohort(rescaled, cohort)
    np.testing.assert_array_equal(alarms, score_cohort(model, cohort)[1])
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
