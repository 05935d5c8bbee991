import numpy as np
import polars as pl
import pytest
from sklearn.metrics import roc_auc_score

import sepsiscast
from examples.synthetic import make_stays
from tests.helpers import frame_of


@pytest.fixture(scope="module")
def frame():
    return frame_of(make_stays(80, seed=12, septic_every=4))


@pytest.fixture(scope="module")
def oracle(frame):
    """Probabilities that know the label, in no order."""
    risks = (frame.SepsisLabel + 1.2 * np.random.default_rng(0).random(len(frame))) / 2.2
    return frame[["patient", "ICULOS"]].assign(PredictedProbability=risks).sample(frac=1, random_state=0)


def test_ones_own_probabilities_are_held_against_a_model_at_its_load(frame, oracle):
    comparison = sepsiscast.compare(frame, "robust", predictions={"mine": oracle})
    ours, mine = sepsiscast.predict(frame, "robust").probability, oracle.sort_index().PredictedProbability
    gain = comparison.difference("auroc", "mine", "robust")
    assert gain.value == pytest.approx(roc_auc_score(frame.SepsisLabel, mine) - roc_auc_score(frame.SepsisLabel, ours))
    assert gain.shown and comparison.difference("load", "mine", "robust").value == pytest.approx(0, abs=1)
    assert "nearest to the load of robust" in str(comparison)


def test_a_bare_array_answers_the_rows_in_the_order_given(frame, oracle):
    risks = oracle.PredictedProbability.to_numpy()
    comparison = sepsiscast.compare(frame.loc[oracle.index], predictions={"array": risks, "frame": oracle})
    assert comparison.difference("auroc", "array", "frame") == (0, 0, 0, False)
    with pytest.raises(sepsiscast.SepsiscastError, match="short: there are 9 probabilities for"):
        sepsiscast.compare(frame, "robust", predictions={"short": risks[:9]})


def test_files_and_frames_give_one_comparison_and_none_is_dropped(cli, frame, oracle, tmp_path):
    frame.to_csv(tmp_path / "in.csv", index=False)
    oracle.to_csv(tmp_path / "a=b.csv", index=False)
    path = tmp_path / "a=b.csv"
    run = cli(
        "compare", tmp_path / "in.csv", "--predictions", path, "--predictions", path, "--predictions", f"x={path}"
    )
    comparison = sepsiscast.compare(frame, predictions=[oracle, pl.from_pandas(oracle).lazy(), {"x": oracle}])
    assert run.out == f"{comparison}\n" and list(comparison.figures) == ["predictions", "predictions 2", "x"]
    assert comparison.figures["x"]["load"].value == pytest.approx(20, abs=1)


def test_a_models_own_predictions_differ_from_it_in_nothing(frame, model):
    quick = model.with_policy(snooze=5, threshold=0.01)
    comparison = sepsiscast.compare(frame, ["paper", {"quick": quick}], predictions=sepsiscast.predict(frame, quick))
    for figure in ("utility", "auroc", "load", "sensitivity"):
        assert comparison.difference(figure, "predictions", "quick") == (0, 0, 0, False)


def test_alerts_that_come_with_no_alarms_are_judged_as_given(frame):
    theirs = frame[["patient", "ICULOS"]].assign(PredictedProbability=frame.ICULOS / 1000, Alert=frame.ICULOS == 2)
    load = sepsiscast.compare(frame, "robust", predictions=theirs).figures["predictions"]["load"].value
    assert load == pytest.approx(2400 * theirs.Alert.mean())


def test_probabilities_of_0_and_1_are_not_judged_as_silence(frame):
    theirs = frame[["patient", "ICULOS"]].assign(PredictedProbability=frame.SepsisLabel)
    quiet = sepsiscast.load_model().with_policy(threshold=0.06)
    ours, oracle = sepsiscast.compare(frame, quiet, predictions=theirs).figures.values()
    assert 0 < ours["load"].value < oracle["load"].value / 2 and oracle["sensitivity"].value == 1


def test_a_threshold_snooze_or_budget_applies_to_all(frame, oracle):
    def loads(**terms):
        comparison = sepsiscast.compare(frame, "robust", predictions=oracle, **terms)
        return [figures["load"].value for figures in comparison.figures.values()]

    assert loads(alerts_per_100_days=12) == pytest.approx([12, 12], abs=1)
    assert min(loads(threshold=1e-7, snooze=0)) > 2200 and max(loads(threshold=1e-7, snooze=500)) < 400


@pytest.mark.parametrize(
    ("options", "words"),
    [
        (["--model", "robust"], "two or more"),
        (["--model", "robust", "--model", "paper", "--threshold", 0.1, "--alerts-per-100-days", 9], "not both"),
        (["--predictions", "a", "--predictions", "b", "--threshold", 5], "is a risk"),
        (["--model", "robust", "--model", "paper", "--window", 9999], "--window must be"),
        (["--model", "robust", "--model", "paper", "--labels", "x.csv"], "service's database"),
        (["--model", "robust", "--model", "\t=paper"], "cannot be the name"),
    ],
)
def test_what_cannot_be_compared_is_explained(options, words, cli, folder):
    run = cli("compare", folder, *options)
    assert run.status == 1 and words in run.err
