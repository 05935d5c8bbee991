from dataclasses import replace

import numpy as np
import pytest

import sepsiscast
from examples.synthetic import make_stays, write_folder
from sepsiscast.loading.cohorts import load_cohort
from sepsiscast.scoring.batch import score_cohort
from sepsiscast.training import crossval, fitting, matrix
from sepsiscast.training.crossval import cross_validate, cross_validate_by_site
from sepsiscast.training.folds import draw_folds
from sepsiscast.training.matrix import thin
from sepsiscast.training.shared_cohort import SharedCohort
from sepsiscast.training.train import train_model
from sepsiscast.utility import normalised_utility
from sepsiscast.workers import Workers
from tests.helpers import cohort_of, frame_of, quick_trainer

SHORT = {"window": 2}


@pytest.fixture(scope="module")
def cohort():
    return cohort_of(make_stays(150, seed=5, septic_every=4))


@pytest.mark.parametrize(("name", "changes"), [("robust", {}), ("leaderboard", {}), ("paper", SHORT)])
def test_each_recipe_learns_and_is_reproducible_on_any_cores(name, changes, cohort, tmp_path):
    for jobs in (1, 4):
        model, held_out = train_model(quick_trainer(cohort, name, jobs=jobs, **changes))
        sepsiscast.save_model(model, tmp_path / str(jobs))
    assert (tmp_path / "1").read_bytes() == (tmp_path / "4").read_bytes()
    assert normalised_utility(held_out.scored.gamma, held_out.scored.alarms) > 0.4


@pytest.mark.parametrize(("name", "changes", "spare"), [("robust", {}, 1), ("robust", {}, 99), ("paper", SHORT, 1)])
def test_nothing_about_a_folds_model_comes_from_that_fold(name, changes, spare, cohort, monkeypatch):
    monkeypatch.setattr(crossval, "_SEPTIC_STAYS_TO_SPARE", spare)
    trainer = quick_trainer(cohort, name, **changes)
    first = cross_validate(trainer)
    values = cohort.values.copy()
    values[(first.folds == 0)[cohort.stay_of_row], :8] *= 1.1
    altered = replace(cohort, values=values, onsets=cohort.onsets - 2 * (first.folds == 0))
    second = cross_validate(replace(trainer, shared=SharedCohort(altered)))

    def learned(model):
        return model.boosters, model.stand_ins.tolist(), model.calibration, model.threshold

    assert learned(first.models[0]) == learned(second.models[0])
    assert learned(first.models[1]) != learned(second.models[1])


def test_the_paper_saves_its_best_folds_model(cohort):
    model, held_out = train_model(quick_trainer(cohort, "paper", **SHORT))
    assert model.boosters == held_out.models[np.argmax(held_out.fold_utilities)].boosters
    assert len(model.trained_on) == 120


def test_tuning_keeps_the_best_of_the_grid(cohort, caplog):
    caplog.set_level("INFO", "sepsiscast")
    model, _ = train_model(quick_trainer(cohort, "paper", **SHORT), tune=True)
    tried = [float(message.split()[-1]) for message in caplog.messages if message.startswith("L1")]
    assert len(set(tried)) > 1 and model.provenance["cross_validation"]["utility"] == max(tried)


def test_the_risk_is_calibrated_on_new_patients():
    trainer = quick_trainer(cohort_of(make_stays(400, seed=6)))
    model, _ = train_model(replace(trainer, recipe=trainer.recipe.with_settings(num_iterations=60)))
    fresh = cohort_of(make_stays(400, seed=7))
    assert score_cohort(model, fresh)[0].mean() == pytest.approx(fresh.labels.mean(), rel=0.2)


def test_a_site_is_scored_by_a_model_that_never_saw_it(cohort):
    two_sites = replace(cohort, sites=np.where(np.arange(150) < 75, "north", "south").astype(object))
    north, south = cross_validate_by_site(quick_trainer(two_sites)).models
    assert set(north.trained_on) == set(cohort.digests[75:])
    assert set(south.trained_on) == set(cohort.digests[:75])


def test_no_split_parts_a_persons_stays(cohort):
    sites = np.where(np.arange(150) < 75, "north", "south").astype(object)
    cohort = replace(cohort, sites=sites, subjects=np.r_[0:60, 0:15, 0:10, 60:125].astype(str).astype(object))
    folds = draw_folds(cohort, np.ones(150, dtype=bool), sepsiscast.Utility(), seed=0)
    assert len(set(zip(cohort.people, folds, strict=True))) == 125
    assert np.bincount(folds[cohort.septic]).min() >= 4
    for_north = cross_validate_by_site(quick_trainer(cohort)).models[0]
    assert set(for_north.trained_on) == set(cohort.digests[85:])


def test_a_model_holds_no_name_of_a_site_or_a_patient(cohort):
    named = replace(
        cohort, sites=np.full(150, "Secret-site", object), ids=np.char.add("Secret", cohort.ids.astype(str))
    )
    assert "Secret" not in repr(train_model(quick_trainer(named))[0].provenance)


def test_a_matrix_built_in_batches_gives_the_same_trees(cohort, monkeypatch):
    everyone = [np.ones(len(cohort), dtype=bool)]
    dense = quick_trainer(cohort).fit_each(everyone)[0].model
    monkeypatch.setattr(matrix, "LARGEST_DENSE_BYTES", 0)
    batched = quick_trainer(cohort).fit_each(everyone)[0].model
    np.testing.assert_allclose(score_cohort(batched, cohort)[0], score_cohort(dense, cohort)[0])


def test_a_matrix_built_in_batches_prints_nothing(cohort, monkeypatch, capfd):
    monkeypatch.setattr(matrix, "LARGEST_DENSE_BYTES", 0)
    monkeypatch.setitem(fitting._COMMON, "bin_construct_sample_cnt", 100)
    quick_trainer(cohort).fit_each([np.ones(len(cohort), dtype=bool)] * 2)
    assert capfd.readouterr().out == ""


def test_light_negative_hours_are_not_rounded_away(cohort):
    trainer, everyone = quick_trainer(cohort), [np.ones(len(cohort), dtype=bool)]
    exact = replace(trainer, recipe=trainer.recipe.with_settings(use_quantized_grad=False))
    assert trainer.fit_each(everyone)[0].model.boosters == exact.fit_each(everyone)[0].model.boosters


def test_thinning_keeps_every_positive_hour_and_the_total_weight(cohort):
    stands_for = thin(cohort, cohort.labels, 6, np.random.default_rng(0))
    assert (stands_for[cohort.labels] == 1).all() and (stands_for == 0).mean() > 0.7
    assert stands_for.sum() == pytest.approx(len(stands_for), rel=0.02)


def test_training_makes_the_new_model_the_folders_default(cli, ward, tmp_path):
    run = cli("train", ward, tmp_path, "--recipe", "paper", "--window", 2, "--keep-one-in", 1, "--utility", "miss=-3")
    assert "Utility of each fold" in run.out
    model = sepsiscast.load_model(tmp_path)
    assert (model.name, model.features.size, model.utility.miss) == ("paper", 160, -3)


def test_hours_long_after_onset_play_no_part(cli, tmp_path):
    stays = [stay for stay in make_stays(60, seed=8, septic_every=3) if not stay[0, -1]]
    tails = [stay[::-1] if stay[-1, -1] else stay[:0] for stay in map(np.copy, stays)]
    for tail in tails:
        tail[:, -2:] = np.column_stack([len(tail) + 1 + np.arange(len(tail)), np.ones(len(tail))])
    longer = [np.concatenate(pair) for pair in zip(stays, tails, strict=True)]
    short, long = (sepsiscast.train(frame_of(each), "paper", window=2) for each in (stays, longer))
    assert (short.boosters, short.threshold) == (long.boosters, long.threshold)


def test_data_that_cannot_be_trained_on_is_explained(cli, folder, ward, stays, tmp_path):
    frame_of(stays).drop(columns="SepsisLabel").to_csv(tmp_path / "unlabelled.csv")
    assert "has no labels" in cli("train", tmp_path / "unlabelled.csv", tmp_path / "m").err
    assert "last argument is the folder for the model" in cli("train", ward, folder).err
    assert "too few septic" in cli("train", folder, tmp_path / "m").err
    copy = write_folder(tmp_path / "copy", stays[:1], "renamed")
    assert "same patient is given twice" in cli("train", ward, folder, copy, tmp_path / "m").err
    (folder / "synthetic002.psv").write_text("nonsense")
    assert "synthetic002.psv" in cli("train", ward, folder, tmp_path / "m").err
    assert not (tmp_path / "m").exists()


@pytest.mark.parametrize("dropped", [[], ["Age"]])
def test_someone_in_two_exports_is_one_person_and_a_namesake_is_not(dropped):
    stays = make_stays(30, seed=1)
    sources = [
        frame_of(each).drop(columns=dropped) for each in (stays, make_stays(30, 2), [stay[:-1] for stay in stays])
    ]
    if not dropped:  # The age tells, even if the first row lacks it.
        sources[2].loc[~sources[2].patient.duplicated(), "Age"] = np.nan
        sources[2][["HR", "SBP", "MAP", "DBP", "Resp"]] += 1
    sources = [frame.assign(site=site) for frame, site in zip(sources, "abc", strict=True)]
    people = load_cohort(sources, sepsiscast.Mapping(), Workers(1), need_labels=True).people.reshape(3, 30)
    assert (people[0] == people[2]).all() and (people[0] == people[1]).sum() <= 3


def test_numpy_numbers_are_saved_and_a_bad_seed_is_explained(ward, tmp_path):
    utility, seed = sepsiscast.Utility(miss=np.int64(-3)), np.int64(1)
    sepsiscast.save_model(sepsiscast.train(ward, "paper", window=1, utility=utility, seed=seed), tmp_path / "ours")
    assert sepsiscast.load_model(tmp_path / "ours").provenance["seed"] == 1
    with pytest.raises(sepsiscast.SepsiscastError, match="seed` must be"):
        sepsiscast.train(ward, seed=None)
