"""Each door's default model."""

import numpy as np
import pytest

from examples.synthetic import make_stay, write_folder
from sepsiscast.cli import main
from sepsiscast.cli.entry import choose_model
from sepsiscast.schema.mapping import Mapping
from sepsiscast.scoring.challenge_likeness import why_not_the_challenges
from tests.conftest import ROOT, process
from tests.helpers import frame_of


def stays_of(short=0, long=0, septic=0):
    random = np.random.default_rng(0)
    kinds = [(60, False)] * short + [(61, False)] * long + [(90, True)] * septic
    return [make_stay(random, hours, septic=is_septic) for hours, is_septic in kinds]


def filled(stays):
    return frame_of(stays).groupby("patient").ffill().join(frame_of(stays).patient)


@pytest.fixture
def driver(capsys, tmp_path):
    def run(data, *options):
        status = main(["predict", str(data), str(tmp_path / "out.csv"), *options], choose_model)
        return status, capsys.readouterr().err

    return run


@pytest.mark.parametrize(
    ("counts", "model"),
    [
        ({"short": 42, "long": 8}, "robust"),
        ({"short": 51, "long": 9}, "leaderboard"),  # Just 15%.
        ({"long": 49, "septic": 5}, "leaderboard"),  # Too few.
        ({"short": 50, "septic": 30}, "leaderboard"),
    ],
)
def test_long_stays_that_are_not_septic_choose_robust(counts, model, driver, tmp_path):
    status, said = driver(write_folder(tmp_path / "in", stays_of(**counts)))
    assert status == 0 and f"Loaded model {model}" in said
    assert ("16% of the stays not labelled septic pass 60 hours" in said) == (model == "robust")


def test_a_large_folder_is_sampled_to_its_end(tmp_path):
    folder = write_folder(tmp_path / "in", [stay[:5] for stay in stays_of(short=1) * 700] + stays_of(long=1) * 200)
    assert "22%" in why_not_the_challenges(folder, Mapping())


def test_filled_gaps_choose_robust_in_a_folder_and_in_a_table(driver, tmp_path):
    table = filled(stays_of(short=20))
    table.to_csv(tmp_path / "in.csv", index=False)
    write_folder(tmp_path / "in", [stay.to_numpy(float)[:, :-1] for _, stay in table.groupby("patient")])
    for data in ("in", "in.csv"):
        status, said = driver(tmp_path / data)
        assert status == 0 and "their gaps were filled" in said and "Loaded model robust" in said


def test_an_export_of_events_is_looked_over_and_its_notes_come_once(driver):
    status, said = driver(ROOT / "examples/warehouse", "--mapping", str(ROOT / "examples/warehouse/site.toml"))
    assert status == 0 and "Using robust" in said and said.count("Not found") == 1


def test_a_chosen_model_always_wins(driver, tmp_path, monkeypatch):
    folder = write_folder(tmp_path / "in", stays_of(long=50))
    assert "Loaded model leaderboard" in driver(folder, "--model", "leaderboard")[1]
    monkeypatch.setenv("SEPSISCAST_MODEL", "paper")
    assert "Loaded model paper" in driver(folder)[1]


def test_a_bad_file_does_not_stop_the_look_over(driver, tmp_path):
    folder = write_folder(tmp_path / "in", stays_of(long=50))
    (folder / "bad.psv").write_text("notes")
    status, said = driver(folder)
    assert status == 1 and "Loaded model robust" in said and "of 50 stay(s)" in said and said.count("bad.psv") == 1


def test_the_entry_defaults_to_leaderboard_and_the_command_to_robust(cli, folder, ward, tmp_path):
    assert "Loaded model robust" in cli("predict", folder, tmp_path / "out").err
    assert "Loaded model leaderboard" in process(ROOT / "driver.py", folder, tmp_path / "out").stderr
    assert process("-c", "import get_sepsis_score as e; print(e.load_sepsis_model().name)").stdout == "leaderboard\n"
    process(ROOT / "train_model.py", ward, tmp_path / "models")
    assert (tmp_path / "models/default.txt").read_text() == "leaderboard.sepsiscast\n"


def test_samples_of_the_public_data_never_set_it_off(real_data, tmp_path):
    random = np.random.default_rng(0)
    for folder in real_data:
        assert why_not_the_challenges(folder, Mapping()) is None
        paths = sorted(folder.iterdir())
        for number, size in enumerate([1, 5, 20, 55, 60, 100] * 3):
            sample = tmp_path / f"{folder.name}-{number}"
            sample.mkdir()
            for path in random.choice(paths, size, replace=False):
                (sample / path.name).symlink_to(path)
            assert why_not_the_challenges(sample, Mapping()) is None
