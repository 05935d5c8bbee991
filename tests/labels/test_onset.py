import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.events.helpers import event, export, load, notes, stay


def course(start, hours=72, code="Antibiotic", every=12):
    return [event(start + after, code) for after in range(0, hours + 1, every)]


def onset(*events, damage=100, sepsis="challenge"):
    measured = [event(1, "HR", 80), event(1, "Platelets", 200), event(damage, "Platelets", 90, available=damage + 20)]
    others = [event(1, code, stay="other") for code in ("HR", "BloodCulture", "Antibiotic")]
    source = export([*measured, *events, *others], [stay(discharged=160), stay("other")])
    found = load(source, sepsis).onsets[0]
    return None if np.isnan(found) else found


@pytest.mark.parametrize(
    ("culture", "antibiotic", "expected"),
    [(95.5, 99, 96), (95, 167, 95), (95, 167.1, None), (119, 95, 95), (119.1, 95, None), (110, 111, 100)],
)
def test_cultures_and_antibiotics_must_be_close_and_the_earliest_event_is_the_onset(culture, antibiotic, expected):
    assert onset(event(culture, "BloodCulture"), *course(antibiotic)) == expected


@pytest.mark.parametrize(
    ("sepsis", "damage", "expected"),
    [
        *(("challenge", *case) for case in [(75, None), (76, 76), (112, 100), (113, None)]),
        *(("mimic-code", *case) for case in [(28, None), (29, 52), (124, 100), (125, None)]),
    ],
)
def test_damage_must_be_close_to_suspicion(sepsis, damage, expected):
    assert onset(event(100, "BloodCulture"), *course(100), damage=damage, sepsis=sepsis) == expected


@pytest.mark.parametrize(
    ("treatment", "challenge"),
    [
        ([event(98, "BloodCulture"), event(99, "Antibiotic", end=171)], 98),
        ([event(98, "BloodCulture"), *course(99, every=24)], 98),
        ([event(98, "BloodCulture"), *course(99, hours=60)], None),
        ([event(98, "BloodCulture"), *course(99, hours=96, every=48)], None),
        ([event(98, "BloodCulture"), *course(99, code="OtherAntibiotic")], None),
        ([event(98, "OtherCulture"), *course(99)], None),
        ([event(98, "BloodCulture"), event(99, "Levofloxacin", end=200, route="PO")], None),
        ([event(98, "BloodCulture"), event(99, "Levofloxacin", end=200, route="IVPB")], 98),
    ],
)
def test_the_challenge_wants_blood_cultures_and_three_days_intravenously_and_mimic_code_does_not(treatment, challenge):
    assert (onset(*treatment), onset(*treatment, sepsis="mimic-code")) == (challenge, 98)


def test_eye_drops_are_no_antibiotic():
    assert onset(event(98, "BloodCulture"), event(99, "Ofloxacin", route="BOTH EYES"), sepsis="mimic-code") is None


def test_only_a_new_drug_raises_suspicion_in_a_patient_who_is_on_antibiotics():
    running = [event(98, "BloodCulture"), *(event(hour, "Cefazolin", route="IV") for hour in range(10, 200, 8))]
    assert onset(*running) is None
    assert onset(*running, event(99, "Meropenem", route="IV")) == 98


def test_a_culture_with_only_a_date_counts_for_the_whole_day():
    assert onset(event("2024-05-24", "BloodCulture"), *course(183), damage=90) == 88


@pytest.mark.parametrize(("timed", "expected"), [(95, 95), (100, 88)])
def test_a_dated_culture_gives_way_to_a_timed_one_of_that_day_before_the_drug(timed, expected):
    assert onset(event("2024-05-24", "BloodCulture"), event(timed, "BloodCulture"), *course(99), damage=98) == expected


def test_sepsis_on_arrival_has_an_onset_before_admission():
    assert onset(event(-5, "BloodCulture"), *course(-4), damage=2) == -5


@pytest.mark.parametrize("present", ["BloodCulture", "Antibiotic"])
def test_an_export_that_lacks_cultures_or_antibiotics_is_unlabelled(present):
    cohort = load(export([event(1, "HR", 80), event(1, present)]))
    assert not cohort.labelled and "No labels" in notes(cohort)


def test_organs_that_cannot_be_scored_are_named():
    events = [event(1, "MAP", 80), event(1, "Creatinine", 1), event(1, "BloodCulture"), event(1, "Antibiotic")]
    said = notes(load(export(events)))
    assert "scored for respiration, coagulation, liver, cns," in said
    assert "without vasopressors (cardiovascular), urine (renal)" in said
    assert "last 72 hours" in said


def test_a_site_that_sent_no_cultures_is_not_taken_for_one_without_sepsis():
    stays = [stay(site="north"), *(stay(f"s{number}", site="south") for number in range(50))]
    events = [event(1, code, 80) for code in ("HR", "BloodCulture", "Antibiotic")] + [event(1, "Antibiotic", stay="s1")]
    assert "BloodCulture, from every site" in notes(load(export(events, stays)))
    assert load(export([*events, event(1, "BloodCulture", stay="s1")], stays)).labelled


def test_mimic_code_counts_only_damage_and_antibiotics_in_the_icu():
    assert onset(event(5, "BloodCulture"), event(6, "Antibiotic"), damage=-10, sepsis="mimic-code") == 1
    assert onset(event(5, "BloodCulture"), event(-1, "Antibiotic", end=90), damage=5, sepsis="mimic-code") is None


def test_mimic_code_scores_no_result_that_the_export_ties_to_no_admission():
    treated = [event(1, code, 80, hadm=7) for code in ("HR", "BloodCulture", "Antibiotic")]
    for hadm, expected in ((7, 1), (None, np.nan)):
        source = export([*treated, event(-2, "Platelets", 40, hadm=hadm)])
        cohort = load(source, "mimic-code", events={"admission": "hadm"})
        np.testing.assert_equal([cohort.onsets[0], cohort.column("Platelets")[0]], [expected, 40])


def onset_by_the_challenges_words(platelets, cultures, courses):
    def points(hour):
        """Of the last 24 hours, or else of the last hour that had a result so near."""
        recent = [value for time, value in platelets if hour - 24 < math.ceil(time) <= hour]
        if recent:
            return sum(min(recent) < limit for limit in (150, 100, 50, 20))
        return points(hour - 1) if any(time < hour for time, _ in platelets) else 0

    sofa = {hour: points(hour) for hour in range(-30, 161)}
    rises = [h for h in range(1, 161) if sofa[h] > sofa[h - 1] and sofa[h] - min(map(sofa.get, range(h - 24, h))) >= 2]
    pairs = [(drug, culture) for drug, hours in courses if hours >= 72 for culture in sorted(cultures)]
    for suspicion in sorted(min(pair) for pair in pairs if -24 <= pair[0] - pair[1] <= 72)[:1]:
        for damage in (hour for hour in rises if suspicion - 24 <= hour <= suspicion + 12):
            return min(math.ceil(suspicion), damage)
    return None


half_hours = st.integers(80, 220).map(lambda halves: halves / 2)


@given(
    st.lists(st.tuples(half_hours, st.sampled_from([200, 120, 90, 40])), min_size=2, max_size=6),
    st.lists(half_hours, min_size=1, max_size=3),
    st.tuples(half_hours, st.sampled_from([60, 72, 96])),
)
def test_the_challenges_onset_is_that_of_its_words_written_out_plainly(platelets, cultures, treatment):
    events = [event(time, "Platelets", value) for time, value in platelets]
    events += [event(1, "HR", 80), *(event(time, "BloodCulture") for time in cultures), *course(*treatment)]
    expected = onset_by_the_challenges_words(platelets, cultures, [treatment])
    np.testing.assert_equal(load(export(events, [stay(discharged=160)])).onsets[0], expected or np.nan)
