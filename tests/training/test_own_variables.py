import numpy as np
import pytest

import sepsiscast
from examples.synthetic import make_stays
from sepsiscast import Mapping, Variable
from sepsiscast.training.recipes import RECIPES
from tests.helpers import frame_of

CRP = Mapping(variables=[Variable("CRP", "mg/L", 0, 1000, normal=(0, 5), conversions=(("mg/dL", 10, 0),))])


def with_crp(count, seed):
    """Sepsis shows in CRP, and in nothing else."""
    random, frame = np.random.default_rng(seed), frame_of(make_stays(count, seed, septic_every=10**6)[1:])
    hours_left = frame.groupby("patient").ICULOS.transform("max") - frame.ICULOS
    is_septic = frame.patient.astype(int) % 4 == 0
    crp = (random.uniform(5, 60, len(frame)) + 100 * (is_septic & (hours_left < 14))).round()
    frame = frame.assign(SepsisLabel=(is_septic & (hours_left < 10)).astype(int), Sodium=140.0)
    return frame.assign(CRP=crp.where(random.random(len(frame)) < 0.4))


def utility(model, frame):
    return sepsiscast.evaluate(frame, sepsiscast.predict(frame, model)).utility


@pytest.mark.parametrize("fit", ["robust", "leaderboard", "paper", "adapt"])
def test_a_variable_is_learned_travels_in_the_model_and_explains(fit, tmp_path):
    data, fresh = with_crp(150, 1), with_crp(100, 2)
    if fit == "adapt":
        model = sepsiscast.adapt(data, mapping=CRP).model
    else:
        recipe = RECIPES[fit].with_settings(num_iterations=30, learning_rate=0.3, feature_fraction=0.5)
        model = sepsiscast.train(data, recipe, mapping=CRP, window=recipe.window and 3)
    sepsiscast.save_model(model, tmp_path / "ours")
    model = sepsiscast.load_model(tmp_path / "ours")
    assert model.schema["CRP"] == CRP.variables[0]
    assert utility(model, fresh) > 0.6 > 0.3 > utility(model, fresh.drop(columns="CRP"))
    stay = fresh[fresh.patient == "004"]
    assert sepsiscast.explain(stay, model, hour=int(stay.ICULOS.max())).drivers[0].variable == "CRP"


def test_a_fit_names_the_columns_that_it_leaves_unused(cli, tmp_path):
    with_crp(60, 1).to_csv(tmp_path / "export.csv", index=False)
    arguments = "adapt", tmp_path / "export.csv", tmp_path / "ours"
    assert "does not use 'Sodium', 'CRP'. Add one with --variable" in cli(*arguments).err
    assert "does not use 'Sodium'. " in cli(*arguments, "--variable", "CRP").err
    refused = cli(*arguments, "--variable", "Procalcitonin")
    assert refused.status != 0 and "Procalcitonin" in refused.err
    assert "identifies patients" in cli(*arguments, "--variable", "MRN").err


def test_a_variable_of_few_people_is_refused_however_many_stays_they_have():
    frame = with_crp(60, 1)
    has_crp = frame.patient.astype(int) < 12
    frame = frame.assign(CRP=frame.CRP.where(has_crp), subject=frame.patient.where(~has_crp, "one person"))
    with pytest.raises(sepsiscast.SepsiscastError, match="Under 10 people have a value of CRP"):
        sepsiscast.train(frame, mapping=CRP)


@pytest.fixture(scope="module")
def crp_model():
    recipe = RECIPES["robust"].with_settings(num_iterations=10, learning_rate=0.3, feature_fraction=1)
    return sepsiscast.train(with_crp(100, 1), recipe, mapping=Mapping(variables=[Variable("CRP", "mg/L")]))


def test_another_spelling_of_a_models_variable_is_the_same_variable(crp_model):
    frame, spelled = with_crp(30, 2), Mapping(variables=["crp"])
    expected = sepsiscast.predict(frame, crp_model).probability
    assert (expected != sepsiscast.predict(frame.drop(columns="CRP"), crp_model).probability).any()
    np.testing.assert_array_equal(sepsiscast.predict(frame, crp_model, mapping=spelled).probability, expected)
    monitors = [sepsiscast.Monitor(crp_model, mapping=mapping) for mapping in (None, spelled)]
    assert len({monitor.update("a", {"HR": 90, "CRP": 200}).probability for monitor in monitors}) == 1
    assert sepsiscast.adapt(with_crp(60, 3), crp_model, mapping=spelled).model.schema == crp_model.schema


def test_a_column_in_another_unit_is_refused_until_the_site_gives_its_factor(crp_model):
    frame = with_crp(30, 2)
    theirs, columns = frame.assign(CRP=frame.CRP / 10).rename(columns={"CRP": "CRP (mg/dL)"}), {"CRP (mg/dL)": "CRP"}
    with pytest.raises(sepsiscast.SepsiscastError, match=r"FACTOR . under .variables.CRP"):
        sepsiscast.predict(theirs, crp_model, mapping=Mapping(columns))
    mapping = Mapping(columns, variables=CRP.variables)
    np.testing.assert_allclose(
        sepsiscast.predict(theirs, crp_model, mapping=mapping).probability,
        sepsiscast.predict(frame, crp_model).probability,
    )
    assert sepsiscast.Monitor(crp_model, mapping=mapping).update("a", {"CRP (mg/dL)": 20}).converted == {"CRP": 200}


@pytest.mark.parametrize(("name", "code"), [("CRP", -999), ("CRP", 999), ("Glucose", 999)])
def test_nines_for_gaps_are_refused_even_where_they_are_possible(name, code, crp_model):
    frame = with_crp(30, 2)
    filled = frame.fillna({name: code})
    with pytest.raises(sepsiscast.SepsiscastError, match=f"most values of {name} are 999"):
        sepsiscast.predict(filled, crp_model)
    declared = sepsiscast.predict(filled, crp_model, mapping=Mapping(missing={name: code}))
    np.testing.assert_array_equal(declared.probability, sepsiscast.predict(frame, crp_model).probability)
