"""These run when SEPSISCAST_DATA names the folder that holds the challenge's training sets."""

import numpy as np
import pytest

import sepsiscast
from get_sepsis_score import get_sepsis_score


@pytest.mark.parametrize(("name", "least"), [("leaderboard", 0.38), ("robust", 0.3)])
def test_each_hospital_is_scored_whole_and_usefully(name, least, real_data, cli, tmp_path):
    for folder in real_data:
        assert cli("predict", folder, tmp_path / folder.name, "--model", name).status == 0
        # The model has seen these stays, so this catches a broken pipeline and measures nothing.
        assert sepsiscast.evaluate(folder, tmp_path / folder.name).utility > least


def test_the_challenges_function_equals_batch_scoring(real_data, each_model):
    for path in sorted(real_data[0].glob("*.psv"))[:40]:
        data = np.loadtxt(path, delimiter="|", skiprows=1)[:, :-1]
        live = [get_sepsis_score(data[: hour + 1], each_model)[0] for hour in range(len(data))]
        assert live == sepsiscast.predict(path, each_model).probability.tolist()
