from datetime import datetime

import numpy as np
import polars as pl
import pytest

from sepsiscast.errors import SepsiscastError
from sepsiscast.events.times import read_times
from sepsiscast.schema.layout import Layout
from tests.events.helpers import event, export, load, measured, notes, stay

SPELLINGS = [
    "2024-03-25 14:05:00",
    "2024-03-25T14:05",
    " 2024-03-25 14:05:00.0000000 ",
    "2024/3/25 14:05",
    "25/03/2024 14:05",
    "25.03.24 14:05:00",
    "25-03-2024 2:05 PM",
    "25/3/2024, 02:05:00pm",
    "25-Mar-2024 14:05",
    "25-MAR-24 02.05.00.000000 PM",
    "25MAR2024:14:05:00",
    "25 March 2024 14:05",
    "Mar 25, 2024 2:05 PM",
    "20240325140500",
    "202403251405",
    "20240325T140500",
    "Monday, March 25, 2024 at 2:05 p.m.",
    "2024-03-25-14.05.00.000000",
    "2024-Mar-25 14:05:00,000",
    "2024-03-25T14:05:00Z",
    "2024-03-25 14:05:00 UTC",
    "2024-03-25T19:35:00+05:30",
    "2024-03-25 09:05:00.000 -0500",
    "2024-03-25 15:05:00+01",
    "2024-03-25T15:05+01:00[Europe/Paris]",
]


def read(*texts, **layout):
    return read_times(pl.Series(texts, dtype=pl.String), Layout(**layout))


def instants(times):
    return times.micros.astype("datetime64[us]").tolist()


@pytest.mark.parametrize("first", range(len(SPELLINGS)), ids=SPELLINGS)
def test_common_spellings_are_read_whichever_comes_first(first):
    times = read(*SPELLINGS[first:], *SPELLINGS[:first], date_order="day-first")
    assert instants(times) == [datetime(2024, 3, 25, 14, 5)] * len(SPELLINGS)
    assert np.roll(times.zoned, first).tolist() == [False] * 19 + [True] * 6


def test_what_is_no_time_is_told_from_a_gap():
    times = read(
        "NULL", None, "", "2024-02-30 10:00", "45376.5", "2024-03-25 25:00", "2024-03-25 14:05 EST", "yesterday"
    )
    assert instants(times) == [None] * 8
    assert times.unreadable.tolist() == [False] * 3 + [True] * 5


def test_24_00_ends_its_day():
    assert instants(read("2024-03-24 24:00", "24-Mar-2024 2400", "2024-03-25 00:00")) == [datetime(2024, 3, 25)] * 3


def test_a_declared_format_is_used():
    assert instants(read("1711375500", time_format="%s")) == [datetime(2024, 3, 25, 14, 5)]


def test_a_time_that_the_clocks_repeat_or_skip_is_the_later_instant():
    times = read("2024-11-03 01:30", "2024-03-10 02:30", "2024-07-01 12:00-04:00", time_zone="America/Chicago")
    assert instants(times) == [datetime(2024, 11, 3, 7, 30), datetime(2024, 3, 10, 8, 30), datetime(2024, 7, 1, 16)]


def test_hours_are_real_hours_across_a_change_of_the_clocks():
    source = export([event("2024-03-10 03:30", "HR", 80)], [stay("a", "2024-03-10 00:00", "2024-03-10 05:00")])
    cohort = load(source, time_zone="America/Chicago")
    assert len(cohort.hours) == 4 and measured(cohort, "HR") == {3: 80}


def test_times_with_and_without_an_offset_need_a_zone():
    source = export([event("2024-05-20T10:00:00+02:00", "HR", 80)])
    with pytest.raises(SepsiscastError, match="time_zone"):
        load(source)
    assert measured(load(source, time_zone="Europe/Paris"), "HR") == {2: 80}


def test_the_order_of_day_and_month_is_proved_by_the_export_or_refused():
    stays, pulse = [stay("a", "03/04/2024 10:00", "04/04/2024 10:00")], event("03/04/2024 11:30", "HR", 80)
    with pytest.raises(SepsiscastError, match="date_order"):
        load(export([pulse], stays))
    assert len(load(export([pulse], stays), date_order="month-first").hours) == 31 * 24
    assert len(load(export([pulse, event("13/04/2024 11:30", "HR", 80)], stays)).hours) == 24
    with pytest.raises(SepsiscastError, match="others the month"):
        load(export([pulse, event("13/04/2024 11:30", "HR", 80), event("04/13/2024 11:30", "HR", 80)], stays))


def test_a_bare_date_never_shows_a_result_early():
    events = [event(1, "HR", 80), event("2024-05-21", "WBC", 20), event(2, "Lactate", 5, available="2024-05-20")]
    cohort = load(export(events, [stay(discharged=30)]))
    assert measured(cohort, "WBC") == {} and measured(cohort, "Lactate") == {16: 5}
    assert "1 date with no time of day" in notes(cohort)


def test_an_export_whose_times_mostly_cannot_be_read_is_refused():
    with pytest.raises(SepsiscastError, match=r"such as '45376\.0'.*time_format"):
        load(export([event(1, "HR", 80), *(event(f"45376.{number}", "HR", 80) for number in range(30))]))
