import numpy as np
import pytest

from sepsiscast.labels.sofa import ORGANS, Sofa
from sepsiscast.records.timeline import HOUR, Events, Timeline
from sepsiscast.schema.concepts import LABEL_CONCEPTS
from sepsiscast.schema.variables import BUILT_IN

NAMES = BUILT_IN.plus(LABEL_CONCEPTS).names


def timeline(*stays, hours=100):
    """Each stay is a list of (hour, concept, value), to which an end and a tag may be added."""
    rows = [(stay, *event, *(event[0], 0)[len(event) - 3 :]) for stay, events in enumerate(stays) for event in events]
    stay, at, name, value, until, tag = map(np.array, zip(*rows, strict=True))
    at, until = (np.rint(times * HOUR).astype(np.int32) for times in (at, until))
    events = Events(stay, np.array(list(map(NAMES.index, name))), at, at, until, tag, value.astype(float))
    return Timeline(events, NAMES, np.full(len(stays), hours * HOUR))


def points(events, organ, hour, as_mimic_code=False):
    sofa = Sofa(timeline(events), as_mimic_code)
    return sofa.points[ORGANS.index(organ), sofa.row(0, hour)]


@pytest.mark.parametrize(
    ("organ", "concept", "expected"),
    [
        ("coagulation", "Platelets", {150: 0, 149: 1, 100: 1, 99: 2, 50: 2, 49: 3, 20: 3, 19: 4}),
        ("liver", "Bilirubin_total", {1.1: 0, 1.2: 1, 1.9: 1, 2: 2, 5.9: 2, 6: 3, 11.9: 3, 12: 4}),
        ("renal", "Creatinine", {1.1: 0, 1.2: 1, 1.9: 1, 2: 2, 3.4: 2, 3.5: 3, 4.9: 3, 5: 4}),
        ("cns", "GCS", {15: 0, 14: 1, 13: 1, 12: 2, 10: 2, 9: 3, 6: 3, 5: 4}),
        ("cardiovascular", "MAP", {70: 0, 69: 1}),
        ("cardiovascular", "Dobutamine", {0: -1, 20: 2}),
        ("cardiovascular", "Dopamine", {5: 2, 5.1: 3, 15: 3, 15.1: 4}),
        ("cardiovascular", "Epinephrine", {0.1: 3, 0.11: 4}),
        ("cardiovascular", "Norepinephrine", {0.1: 3, 0.11: 4}),
    ],
)
def test_each_side_of_each_limit(organ, concept, expected):
    assert {value: points([(2, concept, value)], organ, 2) for value in expected} == expected


def test_the_worst_value_counts_for_24_hours_and_is_then_not_carried_on():
    events = [(1.5, "Platelets", 40), (5, "Platelets", 120)]
    assert [points(events, "coagulation", hour) for hour in (1, 2, 25, 26, 28, 29)] == [-1, 3, 3, 1, 1, -1]


def test_one_stay_never_reaches_into_the_next():
    ill = [(9, "Platelets", 10), (9, "Norepinephrine", 1), (9.5, "FiO2", 1)]
    sofa = Sofa(timeline(ill, [(-23, "PaO2", 60), (1, "Norepinephrine", 0)], hours=10))
    assert sofa.total[sofa.stay == 0].max() == 8 and sofa.total[sofa.stay == 1].max() == 0
    assert not sofa.rises()[sofa.stay == 1].any()


@pytest.mark.parametrize(
    ("more", "expected"),
    [
        ([], -1),
        ([(5.9, "FiO2", 0.8)], -1),
        ([(6, "FiO2", 0.8)], 2),
        ([(6, "FiO2", 0.8), (9, "FiO2", 0.21)], 1),
        ([(9, "FiO2", 0.8), (2, "Ventilation", 1), (15, "Ventilation", 0)], 4),
        ([(9, "FiO2", 0.5), (2, "Ventilation", 1, 30)], 3),
        ([(9, "FiO2", 0.8), (2, "Ventilation", 1), (17, "Ventilation", 1)], 2),
        ([(9, "FiO2", 0.8), (2, "Ventilation", 1), (8, "Ventilation", 0), (11, "Ventilation", 1)], 2),
        ([(9, "FiO2", 0.8), (10, "ArterialSample", 0)], -1),
        ([(9, "FiO2", 0.8), (10, "ArterialSample", 1, 10, 0), (10, "ArterialSample", 0, 10, 7)], 2),
        ([(9, "FiO2", 0.8), (10, "ArterialSample", 0, 10, 0), (10, "ArterialSample", 1, 10, 7)], -1),
    ],
)
def test_oxygenation_needs_a_recent_fio2_arterial_blood_and_for_three_points_a_ventilator(more, expected):
    assert points([(10, "PaO2", 70), *more], "respiration", 10) == expected


def test_urine_is_scored_only_once_it_covers_a_day():
    def voids(volume):
        return [(hour, "Urine", volume) for hour in range(2, 30, 2)]

    assert [points(voids(40), "renal", hour) for hour in (20, 22)] == [-1, 3]
    assert [points(voids(volume), "renal", 28) for volume in (16, 17, 41, 42)] == [4, 3, 3, 0]
    assert points(voids(30) * 2, "renal", 28) == 3
    assert points([*voids(1030), *((hour, "Irrigant", 1000) for hour in range(2, 30, 2))], "renal", 28) == 3


def test_a_rate_holds_until_its_end_or_the_next_entry_and_is_divided_by_weight():
    assert points([(1, "Norepinephrine", 0.05), (60, "Norepinephrine", 0)], "cardiovascular", 50) == 3
    assert points([(1, "Norepinephrine", 0.05, 10), (60, "Norepinephrine", 0)], "cardiovascular", 50) == -1
    whole = (1, "Norepinephrine_total", 8)
    assert [points([whole, (0, "Weight", weight)], "cardiovascular", 1) for weight in (100, 60)] == [3, 4]
    assert points([whole], "cardiovascular", 1) == 3


def test_a_tube_leaves_consciousness_unscored_and_a_missing_part_costs_nothing():
    assert points([(1, "GCS_eye", 1), (1, "GCS_verbal", 0), (1, "GCS_motor", 1)], "cns", 1) == -1
    assert points([(1, "GCS_eye", 1), (1, "GCS_verbal", 1), (1, "GCS_motor", 3)], "cns", 1) == 4
    assert points([(1, "GCS_eye", 2)], "cns", 1) == 1


def test_a_test_that_is_repeated_late_is_no_new_damage():
    sofa = Sofa(timeline([(1, "Creatinine", 2.5), (40, "Creatinine", 2.5), (70, "Platelets", 90)]))
    assert sofa.hour[sofa.rises() >= 2].tolist() == [1, 70]


def test_a_tube_holds_for_parts_that_are_charted_without_speech():
    assert [points([(1, "GCS_verbal", 0), (hour, "GCS_eye", 2)], "cns", 9) for hour in (5, 8)] == [-1, 1]


def test_a_line_and_a_cuff_that_are_read_together_are_averaged():
    assert [points([(1, "MAP", 66), (hour, "MAP", 80)], "cardiovascular", 2) for hour in (1, 2)] == [0, 1]


@pytest.mark.parametrize("hours", [range(23, 60), [*range(1, 24), 48], [*range(1, 24), *range(48, 60)]])
def test_a_gap_in_charting_is_no_anuria_except_to_mimic_code(hours):
    voids, hour = [(hour, "Urine", 100) for hour in hours], 23 if hours[0] == 23 else 48
    assert [points(voids, "renal", hour, as_mimic_code) for as_mimic_code in (False, True)] == [-1, 4]


def test_urine_that_is_charted_once_a_day_is_scored():
    assert [points([(24, "Urine", 300), (48, "Urine", 100)], "renal", hour) for hour in (24, 48)] == [3, 4]
