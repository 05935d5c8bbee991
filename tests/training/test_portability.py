"""What lets `robust` help at a hospital that it has never seen."""

from dataclasses import replace

import numpy as np
import pytest

import sepsiscast
from examples.synthetic import make_stays
from sepsiscast.schema.variables import CHALLENGE
from sepsiscast.scoring.batch import tree_scores
from sepsiscast.training import stand_ins
from sepsiscast.training.crossval import cross_validate
from sepsiscast.training.cutoff import undistorted_rows
from sepsiscast.training.degrading import degraded
from tests.helpers import blank_stay, cohort_of, forward_filled, frame_of, quick_trainer

POTASSIUM = CHALLENGE.index("Potassium")  # It says nothing of sepsis in the synthetic stays.


def leaning_on_potassium(cohort, *, is_portable):
    """How far the trees' score moves with potassium."""
    trainer = quick_trainer(cohort, is_portable=is_portable, degrades=False, is_distinct=False)
    trainer = replace(trainer, recipe=trainer.recipe.with_settings(feature_fraction=1, extra_trees=False))
    model = trainer.fit_each([np.ones(len(cohort), dtype=bool)])[0].model
    low, high = (
        replace(cohort, values=np.where(np.arange(40) == POTASSIUM, level, cohort.values)) for level in (3.0, 6.0)
    )
    return (tree_scores(model, high) - tree_scores(model, low)).mean()


@pytest.mark.parametrize("tells", ["hour", "site"])
def test_trees_gain_nothing_from_a_variable_that_only_tells_the(tells):
    cohort, chance = cohort_of(make_stays(1000, seed=1, septic_every=10**6)), np.random.default_rng(0).random(1000)
    if tells == "hour":
        is_high, is_septic = cohort.hours > 36, chance < np.where(cohort.lengths > 50, 0.6, 0.03)
    else:
        cohort = replace(cohort, sites=np.repeat(["rare", "common"], 500).astype(object))
        is_high, is_septic = cohort.stay_of_row >= 500, chance < np.repeat([0.05, 0.5], 500)
    cohort = replace(cohort, onsets=np.where(is_septic, cohort.lengths - 3, np.nan))  # Nothing else tells.
    cohort.values[:, POTASSIUM] = np.where(is_high, 6.0, 3.0)
    plain, portable = (leaning_on_potassium(cohort, is_portable=choice) for choice in (False, True))
    assert plain > 1 and abs(portable) < plain / 3


def test_degrading_drops_and_fills_but_never_alters_a_value_or_the_clock():
    cohort = cohort_of(make_stays(300, seed=1))
    fillers = np.full((2, 40), -7.0)
    values = degraded(cohort, CHALLENGE, fillers, np.random.default_rng(0))
    was, now = ~np.isnan(cohort.values), ~np.isnan(values) & (values != -7)
    np.testing.assert_array_equal(values[now], cohort.values[now])
    assert now[:, -1].all() and 0.5 < now[:, 0].sum() / was[:, 0].sum() < 0.85
    assert 0.05 < (cohort.per_stay(now[:, 0]) == 0).mean() < 0.15
    filled_hours = cohort.per_stay(values[:, CHALLENGE.index("AST")] == -7)
    assert 0.1 < (filled_hours == cohort.lengths).mean() < 0.2 < (filled_hours == 1).mean() < 0.3


def test_the_sickest_patients_many_tests_do_not_move_a_stand_in():
    cohort = cohort_of(
        [blank_stay(2, Creatinine=0.8), blank_stay(2, Creatinine=[0.9, 1.1]), blank_stay(16, Creatinine=6)] * 4
    )
    found = (kind(cohort, np.ones(12, dtype=bool), CHALLENGE) for kind in (stand_ins.medians, stand_ins.means))
    assert [each[CHALLENGE.index("Creatinine")] for each in found] == pytest.approx([1.0, 4.98])


@pytest.mark.parametrize("name", ["robust", "leaderboard"])
def test_a_well_patient_with_no_laboratory_values_has_no_sofa_points(name):
    found = sepsiscast.features(blank_stay(3, HR=72, MAP=85, Age=50), name)
    assert found.select("^(distinct_)?SOFA$").to_series().to_list() == [0, 0, 0]


def test_forward_filling_changes_no_score_of_robust(model):
    stays = make_stays(40, seed=2)
    clean, filled = (sepsiscast.predict(frame_of(each), model) for each in (stays, map(forward_filled, stays)))
    np.testing.assert_array_equal(filled.probability, clean.probability)


def test_robust_reads_no_clock_and_its_stay_term_never_rises(model):
    stay = make_stays(1, seed=3)[0]
    later = stay + 100 * (np.arange(41) == CHALLENGE.index("ICULOS"))
    np.testing.assert_array_equal(*(tree_scores(model, cohort_of([each])) for each in (stay, later)))
    assert (np.diff(model.calibration.stay_term(np.arange(400))) <= 0).all()


def test_a_folder_of_cases_and_a_folder_of_controls_are_one_site():
    cohort = cohort_of(make_stays(200, seed=4, cut_off=True))
    apart = replace(cohort, sites=np.where(cohort.septic, "cases", "controls").astype(object))
    everyone = np.ones(200, dtype=bool)
    assert len({quick_trainer(each).fit_each([everyone])[0].model.boosters for each in (cohort, apart)}) == 1
    np.testing.assert_array_equal(undistorted_rows(apart, everyone), undistorted_rows(cohort, everyone))


def test_controls_that_end_before_any_sepsis_are_refused():
    stays = [stay if stay[-1, -1] else stay[:6] for stay in make_stays(300, seed=4) if len(stay) > 25]
    with pytest.raises(sepsiscast.SepsiscastError, match="cut off from hour 6"):
        cross_validate(quick_trainer(cohort_of(stays)))


def test_a_variable_that_training_saw_in_few_stays_stands_in_as_normal():
    found = stand_ins.medians(cohort_of([blank_stay(2, HR=70, Platelets=20)]), np.ones(1, dtype=bool), CHALLENGE)
    assert 150 <= found[CHALLENGE.index("Platelets")] <= 450
