import numpy as np
import polars as pl
import pytest
from sklearn.base import clone, is_classifier
from sklearn.dummy import DummyClassifier
from sklearn.model_selection import GroupKFold, cross_val_predict, cross_val_score

import sepsiscast
from examples.synthetic import make_stays
from sepsiscast import SepsiscastError, SepsisClassifier, utility_scorer
from sepsiscast.training.recipes import ROBUST
from tests.conftest import process
from tests.helpers import frame_of

QUICK = ROBUST.with_settings(num_iterations=10, learning_rate=0.3, min_data_in_leaf=20)


@pytest.fixture(scope="module")
def shuffled():
    return frame_of(make_stays(120, seed=1, septic_every=3)).sample(frac=1, random_state=0, ignore_index=True)


def test_features_are_named_in_the_inputs_order_and_are_what_the_trees_see(shuffled, each_model):
    found = sepsiscast.features(pl.from_dict(shuffled.to_dict("list")).lazy(), each_model.name)
    assert found.columns == ["patient", "hour", *each_model.features.names]
    assert found.select("patient", "hour").rows() == list(zip(shuffled.patient, shuffled.ICULOS, strict=True))
    scores = each_model.forest.predict(found.drop("patient", "hour").to_numpy(order="c", writable=True))
    risks = each_model.calibration.risk(scores, found["hour"].to_numpy(writable=True))
    np.testing.assert_array_equal(risks, sepsiscast.predict(shuffled, each_model).probability)


def test_the_command_writes_the_features_and_spares_other_files(cli, folder, tmp_path):
    for _ in range(2):
        assert cli("features", folder, tmp_path / "out.parquet").status == 0
    assert pl.read_parquet(tmp_path / "out.parquet").equals(sepsiscast.features(folder))
    (tmp_path / "export.csv").write_text("patient,hour,HR\n")
    assert "left alone" in cli("features", folder, tmp_path / "export.csv").err
    assert "must end in .csv" in cli("features", folder, tmp_path / "out.xlsx").err


def test_crossval_gives_every_row_the_prediction_that_it_was_judged_by(shuffled):
    onsets = shuffled.ICULOS.where(shuffled.SepsisLabel == 1).groupby(shuffled.patient).transform("min")
    data = shuffled.drop(columns="SepsisLabel").assign(SepsisOnset=(onsets - 1).where(shuffled.patient != "000", -2))
    result = sepsiscast.crossval(data, QUICK)
    frame = result.to_frame()
    assert len(result.held_out.scored.risks) < len(data)
    assert frame.select("patient", "ICULOS").rows() == list(zip(data.patient, data.ICULOS, strict=True))
    assert frame.select("patient", "fold").n_unique() == 120
    compared = sepsiscast.compare(data, "robust", predictions={"ours": frame})
    assert compared.figures["ours"]["auroc"].value == pytest.approx(result.summary().auroc.value)


def test_the_estimator_works_with_scikit_learn(shuffled):
    X, y, folds = shuffled.drop(columns="SepsisLabel"), shuffled.SepsisLabel, GroupKFold(2)
    estimator = clone(SepsisClassifier(QUICK).set_params(seed=3))
    assert is_classifier(estimator) and estimator.seed == 3
    risks = cross_val_predict(estimator, X, y, groups=X.patient, cv=folds, method="predict_proba")[:, 1]
    utilities = cross_val_score(estimator, X, y, groups=X.patient, cv=folds, scoring=utility_scorer)
    training, held = next(folds.split(X, y, X.patient))
    expected = sepsiscast.predict(X.iloc[held], sepsiscast.train(shuffled.iloc[training], QUICK, seed=3))
    np.testing.assert_array_equal(risks[held], expected.probability)
    assert utilities[0] == pytest.approx(sepsiscast.evaluate(shuffled.iloc[held], expected).utility)


def test_the_scorer_takes_any_classifier_and_a_polars_frame(shuffled):
    X, y = pl.from_dict(shuffled.drop(columns="SepsisLabel").to_dict("list")), shuffled.SepsisLabel.to_numpy()
    assert utility_scorer(DummyClassifier(strategy="constant", constant=0).fit(X, y), X, y) == 0
    always = shuffled[["patient", "ICULOS"]].assign(PredictedProbability=0.9, PredictedLabel=1)
    found = utility_scorer(DummyClassifier(strategy="constant", constant=1).fit(X, y), X, y)
    assert found == pytest.approx(sepsiscast.evaluate(shuffled, always).utility)


def test_misuse_of_the_estimator_is_explained(shuffled):
    with pytest.raises(SepsiscastError, match="Call fit first"):
        SepsisClassifier().predict(shuffled)
    with pytest.raises(SepsiscastError, match="frame"):
        SepsisClassifier().fit(shuffled.to_numpy(), shuffled.SepsisLabel)
    with pytest.raises(SepsiscastError, match="a label for each"):
        SepsisClassifier().fit(shuffled, [0, 1])


def test_the_estimator_does_not_need_scikit_learn():
    run = process(
        "-c", "import sys; sys.modules['sklearn'] = None; import sepsiscast; print(sepsiscast.SepsisClassifier())"
    )
    assert run.stdout.startswith("SepsisClassifier(recipe='robust'"), run.stderr


def test_a_lazy_frame_takes_labels_and_a_list_is_probabilities(shuffled):
    lazy, labels = pl.DataFrame(shuffled.drop(columns="SepsisLabel").to_dict("list")).lazy(), shuffled.SepsisLabel
    fitted = sepsiscast.SepsisClassifier(QUICK).fit(lazy, labels)
    risks = fitted.predict_proba(lazy)
    scores = sepsiscast.evaluate(shuffled, risks[:, 1].tolist(), threshold=fitted.model_.threshold)
    assert sepsiscast.utility_scorer(fitted, lazy, labels) == pytest.approx(scores.utility)
    with pytest.raises(sepsiscast.SepsiscastError, match="earns a reward"):
        sepsiscast.utility_scorer(fitted, lazy, labels * 0)
    with pytest.raises(sepsiscast.SepsiscastError, match="one probability for each row"):
        sepsiscast.evaluate(shuffled, risks, threshold=0.5)


def test_a_threshold_means_the_same_for_a_model_and_for_its_predictions(shuffled):
    for risk in np.unique(sepsiscast.predict(shuffled).probability)[::40]:
        threshold = float(f"{risk:.6g}")
        scored = sepsiscast.predict(shuffled, threshold=threshold)
        assert sepsiscast.evaluate(shuffled, scored, threshold=threshold) == sepsiscast.evaluate(shuffled, scored)


def test_a_frame_is_not_sent_to_a_cluster(shuffled):
    with pytest.raises(sepsiscast.SepsiscastError, match="give paths"):
        sepsiscast.crossval(shuffled, QUICK, scheduler="unused")
