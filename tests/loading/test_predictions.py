import numpy as np
import polars as pl
import pytest

import sepsiscast
from tests.helpers import frame_of


@pytest.fixture(scope="module")
def records(stays):
    return frame_of(stays)


def test_alerts_follow_the_threshold_and_the_snooze_in_python_and_in_tables(cli, records, tmp_path):
    loud, quiet = (sepsiscast.predict(records, threshold=1e-4, snooze=snooze) for snooze in (1, 48))
    assert loud.alarm.all() and 0 < quiet.alert.sum() < loud.alert.sum()
    records.to_csv(tmp_path / "in.csv", index=False)
    cli("predict", tmp_path / "in.csv", tmp_path / "out.parquet", "--threshold", 1e-4, "--snooze", 48)
    assert pl.read_parquet(tmp_path / "out.parquet").equals(quiet.to_frame())
    assert len(tuple(quiet)) == 4


def test_another_teams_file_needs_only_probabilities(records):
    ours = sepsiscast.predict(records, threshold=0.02)
    theirs = pl.DataFrame({"who": ours.patient.tolist(), "hour": ours.hour, "risk": ours.probability}).reverse().lazy()
    mapping = sepsiscast.Mapping({"hour": "ICULOS"}, patient_column="who")
    named = records.rename(columns={"patient": "who", "ICULOS": "hour"})
    expected = sepsiscast.evaluate(named, ours, mapping=mapping)
    assert sepsiscast.evaluate(named, theirs, mapping=mapping, threshold=0.02) == expected
    with pytest.raises(sepsiscast.SepsiscastError, match="no PredictedLabel column"):
        sepsiscast.evaluate(named, theirs, mapping=mapping)


def test_rows_that_an_unmapped_clock_shows_to_be_out_of_order_are_refused(records):
    theirs = sepsiscast.predict(records).to_frame().rename({"ICULOS": "hour"}).reverse()
    with pytest.raises(sepsiscast.SepsiscastError, match=r"column hour: .* out of order"):
        sepsiscast.evaluate(records, theirs)


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        (lambda frame: frame.filter(pl.col("patient") != "003"), "no prediction for '003'"),
        (lambda frame: frame[1:], "Each hour needs one prediction"),
        (lambda frame: frame.with_columns(pl.col("ICULOS") + 1), "other hours"),
        (lambda frame: frame.with_columns(PredictedProbability=np.nan), "from 0 to 1"),
    ],
)
def test_predictions_that_do_not_pair_are_refused(change, cause, records):
    with pytest.raises(sepsiscast.SepsiscastError, match=cause):
        sepsiscast.evaluate(records, change(sepsiscast.predict(records).to_frame()))


def test_a_repeated_option_is_never_dropped_silently(cli, folder, tmp_path):
    run = cli("predict", folder, tmp_path / "out", "--model", "robust", "--model", "paper")
    assert run.status == 1 and "more than once" in run.err
    with pytest.raises(SystemExit):
        cli("predict", folder, tmp_path / "out", "--mapping", "a.toml", "--mapping", "b.toml")


def test_a_bare_array_answers_the_rows_in_the_order_given(records):
    shuffled = records.sample(frac=1, random_state=0)
    ours = sepsiscast.predict(shuffled, threshold=0.02)
    assert sepsiscast.evaluate(shuffled, ours.probability, threshold=0.02) == sepsiscast.evaluate(shuffled, ours)
    with pytest.raises(sepsiscast.SepsiscastError, match="probabilities for"):
        sepsiscast.evaluate(shuffled, ours.probability[1:], threshold=0.02)


def test_the_table_that_predict_writes_into_a_folder_is_found_there(cli, records, tmp_path):
    records.to_csv(export := tmp_path / "export.csv", index=False)
    cli("predict", export, tmp_path / "out")
    assert sepsiscast.evaluate(export, tmp_path / "out") == sepsiscast.evaluate(export, sepsiscast.predict(export))
