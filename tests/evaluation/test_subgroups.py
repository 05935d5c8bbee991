from dataclasses import replace

import numpy as np
import pytest

from sepsiscast.evaluation.patients import patient_table
from sepsiscast.evaluation.profile import profile
from sepsiscast.evaluation.subgroups import onset_bands, subgroups
from tests.helpers import blank_stay, cohort_of


@pytest.fixture(scope="module")
def forty():
    """Aged 40 to 79. The ten oldest are septic, and the 15 youngest male."""
    stays = [
        blank_stay(
            4, 4 if number >= 30 else None, Age=40 + number, Gender=number < 15, HR=[60.5 + number] + [np.nan] * 3
        )
        for number in range(40)
    ]
    return cohort_of(stays)


def sizes(cohort, kind, texts=None):
    cohort = replace(cohort, details={} if texts is None else {kind: np.array(texts)})
    return {name: int(stays.sum()) for each, name, stays in subgroups(cohort, [kind] * (kind != "Age")) if each == kind}


def test_a_group_of_few_people_is_not_named(forty):
    assert sizes(forty, "Age") == {"45 to 64": 20, "65 to 79": 15, "other or unknown": 5}
    assert sizes(forty, "mrn", [f"MRN{number}" for number in range(40)]) == {"other or unknown": 40}
    assert sizes(forty, "mrn", np.arange(1000.0, 1040)) == {"other or unknown": 40}
    regulars = replace(forty, subjects=np.repeat(["a", "b"], 20))
    assert sizes(regulars, "name", ["one"] * 20 + ["two"] * 20) == {"other or unknown": 40}


def test_text_codes_dates_and_amounts_each_split_their_own_way(forty):
    assert sizes(forty, "ward", ["b"] * 12 + ["007"] * 10 + ["", None] * 9) == {
        "007": 10,
        "b": 12,
        "other or unknown": 18,
    }
    assert sizes(forty, "hospital_id", [73.0] * 20 + [*range(20)]) == {"73": 20, "other or unknown": 20}
    assert sizes(forty, "Hospital", [73.0] * 20 + [*range(20)]) == {"73": 20, "other or unknown": 20}
    assert sizes(forty, "seen", ["2021-03-01 10:00", "2022-01-09"] * 20) == {"2021": 20, "2022": 20}
    quarters = {"up to 70": 10, "over 70, up to 80": 10, "over 80, up to 90": 10, "over 90": 10}
    assert sizes(forty, "HR") == sizes(forty, "uric_acid", np.arange(60.5, 100)) == quarters


def test_small_bands_of_onset_join_their_neighbours():
    onsets = [12] * 10 + [13] * 4 + [48] * 6 + [49] * 10 + [130] * 3
    bands = onset_bands(cohort_of([blank_stay(onset, onset - 6) for onset in onsets]))
    assert {name: stays.sum() for name, stays in bands.items()} == {"1 to 12": 10, "13 to 48": 10, "after 48": 13}


def test_the_table_of_patients_and_the_profile(forty):
    table = patient_table(forty)
    assert table["Septic"]["age"] == [72.25, 74.5, 76.75] and table["Septic"]["onset_hour"] == [10, 10, 10]
    assert (table["All"]["female"], table["Non-septic"]["female"], table["All"]["medical"]) == (25 / 40, 0.5, None)
    assert patient_table(forty.pick(np.arange(40) < 39))["Septic"]["age"] is None
    assert profile(forty)["variables"]["HR"] == {"quartiles": [70.25, 80, 89.75], "per_day": 6}
