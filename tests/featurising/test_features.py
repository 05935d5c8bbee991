import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from examples.synthetic import make_stay
from sepsiscast import SepsiscastError, Variable
from sepsiscast.featurising.featureset import FeatureSet
from sepsiscast.schema.variables import CHALLENGE
from tests.featurising import oracle
from tests.helpers import blank_stay, forward_filled

STAND_INS = np.arange(1.0, 41)
NAN = np.nan
ALL, DISTINCT = FeatureSet.where(), FeatureSet.where(is_distinct=True)
feature_sets = st.sampled_from([ALL, DISTINCT, FeatureSet.where(window=20), FeatureSet.where(window=1)])
seeds = st.integers(0, 999)
# Whole numbers and tenths across every edge of the bedside scores, so that values land on the edges themselves.
SPANS = {"HR": (35, 135), "O2Sat": (88, 99), "SBP": (85, 225), "MAP": (62, 74), "Resp": (6, 28), "PaCO2": (29, 35)}
SPANS |= {"WBC": (2, 14), "Platelets": (10, 160)}
TENTHS = {"Temp": (345, 395), "FiO2": (2, 6), "Creatinine": (8, 55), "Bilirubin_total": (8, 125)}


def extract(features, stay, stand_ins=STAND_INS):
    rows = np.ascontiguousarray(stay[:, : len(features.schema)])
    return features.extract(stand_ins, features.new_state(), rows, np.arange(len(rows)) == 0)


def last_hour(features, stay, stand_ins=STAND_INS):
    return dict(zip(features.names, extract(features, stay, stand_ins)[-1].tolist(), strict=True))


def erratic_stay(seed, hours):
    random = np.random.default_rng(seed)
    stay = random.integers(1, 99, (hours, 40)).astype(float)
    for spans, unit in ((SPANS, 1), (TENTHS, 10)):
        for name, span in spans.items():
            stay[:, CHALLENGE.index(name)] = random.integers(*span, hours) / unit
    stay[
        random.random(stay.shape) > random.choice([0, 0.05, 0.5, 1], 40) * random.choice([0, 0.5, 1, 1], (hours, 1))
    ] = NAN
    stay[:, -1] = np.arange(hours) + random.integers(1, 30)
    return stay


@settings(max_examples=60)
@given(seeds, st.integers(1, 50))
def test_every_feature_is_what_the_whole_history_gives(seed, hours):
    stay = erratic_stay(seed, hours)
    assert last_hour(ALL, stay) == pytest.approx(oracle.last_hour(stay, STAND_INS), rel=1e-5, abs=1e-4)


@pytest.mark.parametrize("name", [*SPANS, *TENTHS])
def test_every_edge_of_the_scores_and_events(name):
    values = np.arange(*SPANS[name]) if name in SPANS else np.arange(*TENTHS[name]) / 10
    edges = {edge + step for edge, _ in oracle.NEWS_CHART.get(name, []) for step in (0, 1)} | {19, 20, 49, 50, 149, 150}
    scores = FeatureSet.where(lambda feature: feature.group in ("bedside", "events"))
    stand_ins = pd.Series(STAND_INS, CHALLENGE.names)
    stand_ins[["Resp", "PaCO2"]] = 16, 40
    for value in (
        values if len(values) < 60 else [one for one in values if one in edges or one < 13 or one in (99, 100)]
    ):
        stay = pd.DataFrame(blank_stay(1, **{name: value})[:, :40], columns=CHALLENGE.names)
        expected = oracle.of_bedside(stay, stand_ins) | oracle.of_care(stay, stand_ins)
        found = last_hour(scores, stay.to_numpy(copy=True), stand_ins.to_numpy(copy=True))
        assert found == pytest.approx({key: expected[key] for key in found}, rel=1e-5), value


def test_the_window_is_the_papers_imputation_and_padding():
    window = extract(FeatureSet.where(window=20), blank_stay(4, HR=[NAN, 80.5, NAN, NAN]))[-1].reshape(20, 2, 40)
    assert not window[:16].any()
    assert window[16:, 0, 0].tolist() == [STAND_INS[0], 80.5, 80.5, 80.5]
    assert window[16:, 1, 0].tolist() == [1, 0, 1, 2]


def test_the_window_slides():
    window = extract(FeatureSet.where(window=3), blank_stay(8, HR=np.arange(61, 69)))[-1].reshape(3, 2, 40)
    assert window[:, 0, 0].tolist() == [66, 67, 68]


def test_a_distinct_value_counts_only_when_it_changes():
    found = last_hour(DISTINCT, blank_stay(6, Lactate=[2, 2, 3.5, NAN, 3.5, 3.5], WBC=[9, NAN, 9, 9, 9, 9]))
    assert [found[f"distinct_Lactate{kind}"] for kind in ("", "_recency", "_count")] == [3.5, 3, 1]
    assert [found[f"distinct_WBC{kind}"] for kind in ("", "_recency", "_count")] == [9, 25, 0]


@given(seeds, st.integers(1, 50))
def test_forward_filling_moves_no_distinct_feature(seed, hours):
    stay = erratic_stay(seed, hours)
    np.testing.assert_array_equal(extract(DISTINCT, forward_filled(stay)), extract(DISTINCT, stay))


def test_a_return_to_the_filler_is_no_test_but_a_return_to_a_real_value_is():
    measured = blank_stay(3, Lactate=[1.5, 6, 1.5])
    filled = np.where(np.isnan(measured), 7, measured)
    assert [last_hour(DISTINCT, stay)["distinct_Lactate"] for stay in (measured, filled)] == [1.5, 6]


@pytest.mark.parametrize("count", [1, 45])
def test_a_sites_own_variable_gets_the_features_of_a_laboratory_value(count):
    names = [*map(str, range(count - 1)), "NEWS"]
    features = FeatureSet.where(schema=CHALLENGE.plus(map(Variable, names)))
    stay = erratic_stay(3, 30)
    copied = next(name for name in oracle.LABS if 3 < np.isfinite(stay[:, CHALLENGE.index(name)]).sum() < 25)
    columns = [*range(40), *[0] * (count - 1), CHALLENGE.index(copied)]
    found = last_hour(features, stay[:, columns], STAND_INS[columns])
    own = {name.replace("[NEWS]", copied): value for name, value in found.items() if name.startswith("[NEWS]")}
    assert len(own) == 10 and own.items() <= last_hour(ALL, stay).items() <= found.items()


def test_a_model_takes_the_features_that_it_names_in_its_order():
    stay, names = erratic_stay(1, 9), ("NEWS", "Temp_drift", "HR")
    assert extract(FeatureSet(names), stay)[-1].tolist() == [last_hour(ALL, stay)[name] for name in names]
    with pytest.raises(SepsiscastError, match="does not compute"):
        FeatureSet(("HR", "distinct_HR"))


def test_names_are_distinct_and_state_is_small():
    for features in (ALL, FeatureSet.where(window=20)):
        assert len(set(features.names)) == features.size
        assert features.new_state().nbytes < 20_000
    assert FeatureSet.where(window=20).size == 1600


@given(feature_sets, seeds, st.integers(1, 40))
def test_no_feature_sees_the_future_or_the_last_patient(features, seed, hours):
    random = np.random.default_rng(seed)
    before, stay = make_stay(random, 30, septic=True), make_stay(random, 40, septic=True)
    rows = np.concatenate([before, stay])[:, :40].copy()
    together = features.extract(STAND_INS, features.new_state(), rows, np.isin(np.arange(70), [0, 30]))
    np.testing.assert_array_equal(together[30 : 30 + hours], extract(features, stay[:hours]))
    assert np.isfinite(together).all()


@given(feature_sets, seeds)
def test_a_skipped_hour_is_an_hour_with_nothing_measured(features, seed):
    random = np.random.default_rng(seed)
    stay = make_stay(random, 40, septic=False)
    skipped = np.append(False, random.random(39) < 0.4)
    stay[skipped, : CHALLENGE.index("ICULOS")] = NAN
    np.testing.assert_array_equal(extract(features, stay[~skipped]), extract(features, stay)[~skipped])
