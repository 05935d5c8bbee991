import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from examples.synthetic import make_stay
from sepsiscast.featurising.featureset import FeatureSet
from sepsiscast.schema.variables import CLOCK
from tests.helpers import blank_stay

MEANS = np.arange(1.0, 41)
NAN = np.nan
feature_sets = st.sampled_from([FeatureSet.where(), FeatureSet.where(window=20), FeatureSet.where(window=1)])


def extract(features, stay):
    rows = np.ascontiguousarray(stay[:, :40])
    return features.extract(MEANS, features.new_state(), rows, np.arange(len(rows)) == 0)


def last_hour(stay):
    return dict(zip(FeatureSet.where().names, extract(FeatureSet.where(), stay)[-1].tolist(), strict=True))


def test_the_window_is_the_papers_imputation_and_padding():
    window = extract(FeatureSet.where(window=20), blank_stay(4, HR=[NAN, 80.5, NAN, NAN]))[-1].reshape(20, 2, 40)
    assert not window[:16].any()
    assert window[16:, 0, 0].tolist() == [MEANS[0], 80.5, 80.5, 80.5]
    assert window[16:, 1, 0].tolist() == [1, 0, 1, 2]


def test_the_window_slides():
    window = extract(FeatureSet.where(window=3), blank_stay(8, HR=np.arange(61, 69)))[-1].reshape(3, 2, 40)
    assert window[:, 0, 0].tolist() == [66, 67, 68]


def test_trend_features_by_hand():
    heart_rates = [NAN, 60, 70, 80, 90, 100, 110, 120]
    found = last_hour(blank_stay(8, HR=heart_rates, SBP=100, Lactate=[1, NAN, NAN, 3.5, NAN, NAN, NAN, NAN]))
    assert (found["Lactate"], found["Lactate_recency"], found["Lactate_change"]) == (3.5, 4, 2.5)
    assert (found["HR_mean_6h"], found["HR_mean_20h"], found["HR_lowest_20h"]) == (95, 90, 60)
    assert found["HR_spread_6h"] == pytest.approx(np.std(heart_rates[2:]))
    assert found["shock_index"] == pytest.approx(1.2)
    assert found["AST"] == MEANS[14]


def test_a_rise_in_sofa_counts_from_the_days_lowest():
    stay = blank_stay(3, MAP=80, Bilirubin_total=0.5, Creatinine=[1.3, 1.3, 3.6], Platelets=[200, 200, 90])
    assert (last_hour(stay)["SOFA"], last_hour(stay)["SOFA_rise"]) == (5, 4)


def test_names_are_distinct_and_state_is_small():
    for features in (FeatureSet.where(), FeatureSet.where(window=20)):
        assert len(set(features.names)) == features.size
        assert features.new_state().nbytes < 20_000
    assert FeatureSet.where(window=20).size == 1600


@given(feature_sets, st.integers(0, 99), st.integers(1, 40))
def test_no_feature_sees_the_future_or_the_last_patient(features, seed, hours):
    random = np.random.default_rng(seed)
    before, stay = make_stay(random, 30, septic=True), make_stay(random, 40, septic=True)
    rows = np.concatenate([before, stay])[:, :40].copy()
    together = features.extract(MEANS, features.new_state(), rows, np.isin(np.arange(70), [0, 30]))
    np.testing.assert_array_equal(together[30 : 30 + hours], extract(features, stay[:hours]))
    assert np.isfinite(together).all()


@given(feature_sets, st.integers(0, 99))
def test_a_skipped_hour_is_an_hour_with_nothing_measured(features, seed):
    random = np.random.default_rng(seed)
    stay = make_stay(random, 40, septic=False)
    skipped = np.append(False, random.random(39) < 0.4)
    stay[skipped, :CLOCK] = NAN
    np.testing.assert_array_equal(extract(features, stay[~skipped]), extract(features, stay)[~skipped])
