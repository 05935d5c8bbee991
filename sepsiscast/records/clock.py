"""The clock: whole hours since ICU admission."""

import collections
import math
from collections.abc import Iterator
from typing import Any

import numpy as np

from sepsiscast.errors import SepsiscastError, Setting
from sepsiscast.reading.faults import Fault
from sepsiscast.records.stays import RawStays
from sepsiscast.schema.variables import LAST_HOUR

_RULE = f"ICULOS must be a whole number of hours from 0 to the limit of {LAST_HOUR:,}"
_ROUNDING = 0.005  # Of an hour: 0.0417 days is the end of hour 1.
_MOST = 0.75
_LATE_START = 720  # Hours. Few records begin a month into a stay.


def in_hours(times: Any, scale: float) -> Any:
    """Hour n ends n hours after admission."""
    return times if scale == 1 else np.ceil(times * scale - _ROUNDING) + 0.0


def _is_valid(hours: Any) -> Any:
    return (hours >= 0) & (hours <= LAST_HOUR) & (hours // 1 == hours)


def whole_hour(given: float) -> int:
    if not _is_valid(given):
        raise SepsiscastError(f"{_RULE}, not {given:g}.")
    return int(given)


def hour_or_next(given: float, last: int) -> int:
    """An empty ICULOS is the hour after the last, which is 0 in a new stay."""
    return whole_hour(last + 1 if math.isnan(given) else given)


def put_in_time_order(stays: RawStays) -> None:
    """Check the clock and sort each stay by it. An empty ICULOS is the hour after the row above."""
    hours, unit = stays.column("ICULOS"), stays.columns.conversions.get("ICULOS")
    if unit:
        hours[:] = in_hours(hours, unit.scale)
    missing = np.isnan(hours)
    if missing.any():
        rows, starts = np.arange(len(hours)), stays.offsets[:-1]
        hours[starts] = np.where(missing[starts], 1, hours[starts])
        anchor = np.maximum.accumulate(np.where(np.isnan(hours), 0, rows))
        hours[:] = hours[anchor] + rows - anchor
    if not (0 <= hours.min() <= hours.max() <= LAST_HOUR and (np.floor(hours) == hours).all()):
        with np.errstate(invalid="ignore"):
            stays.flag(~_is_valid(hours), "ICULOS", _RULE + ", not {}", *(() if unit else _unit_advice(hours)))
        hours[:] = np.arange(len(hours)) - stays.offsets[stays.stay_of_row]  # So that the other checks can go on.
    moments = stays.stay_of_row * (LAST_HOUR + 1) + hours
    falls = np.append(False, moments[1:] <= moments[:-1])
    if not falls.any():
        return
    in_doubt = missing & np.isin(stays.stay_of_row, stays.stay_of_row[falls])
    stays.flag(in_doubt, "ICULOS", "it is empty, and the rows around it leave its hour in doubt")
    order = np.argsort(moments, kind="stable")
    stays.reorder(order)
    if not in_doubt.any():
        _flag_doubled(stays, np.append(False, np.diff(moments[order]) == 0), falls[order])


def _unit_advice(hours: np.ndarray) -> tuple[str | Setting, ...]:
    if hours.min() < 0:
        return ()
    if hours.max() > LAST_HOUR:
        return ". If it counts seconds (s) or minutes (min), declare that, as with ", Setting("units", "s", "ICULOS")
    return ". Give several rows an hour as timestamped events. If it counts days, say ", Setting("units", "d", "ICULOS")


def _flag_doubled(stays: RawStays, doubled: np.ndarray, fell: np.ndarray) -> None:
    hours, columns = stays.column("ICULOS"), stays.columns
    if not columns.stay and len(set(hours[doubled])) > 1 and doubled[fell].any():
        advice: tuple[str | Setting, ...] = ()
        if columns.unused:
            advice = (f", or, if it is among {', '.join(columns.unused[:8])}, give it as ", Setting("patient_column"))
        cause = "the clock starts again, so stays seem to be stacked with no identifier. Add a column that names each"
        stays.flag(doubled & fell, "ICULOS", cause, *advice)
    elif doubled.any():
        cause = "hour {} is also at {twin}. Give each stay its own name and one row an hour, or give timestamped events"
        column, twins = columns.found["ICULOS"].column, np.roll(stays.lines, 1)[doubled]
        stays.faults.append(Fault(stays.lines[doubled], column, (cause,), hours[doubled], twins))


def clock_signs(stays: RawStays) -> collections.Counter[str]:
    """What may show, over a whole source, that the clock is not hours since admission."""
    signs, hours = collections.Counter[str](), stays.column("ICULOS")
    if "ICULOS" not in stays.columns.conversions:
        gaps = np.diff(hours)[np.diff(stays.stay_of_row) == 0]
        wide = gaps[gaps >= 5]
        signs["gaps"], signs["gaps of 60"] = len(gaps), int(np.sum(wide % 60 == 0))
        signs["gaps like minutes"] = int(np.sum((wide % 5 == 0) | (wide > 12) & (wide % 24 != 0)))
        signs["gaps like seconds"] = int(np.sum(wide >= 1800))
        signs["stays"], signs["late starts"] = len(stays.ids), int(np.sum(hours[stays.offsets[:-1]] > _LATE_START))
        spare = np.ptp(hours) + 1 - len(hours)
        enough = len(stays.ids) >= (5 if spare else 3) and len(hours) >= 3 * len(stays.ids)
        signs["numbered rows"] = len(hours) * (spare >= 0 and enough and len(np.unique(hours)) == len(hours))
    if "HR" in stays.columns.found:
        rates = stays.column("HR")
        signs["heart rates"] = int(np.sum(~np.isnan(rates)))
        if (rates < 24).any():
            steps = np.append(False, np.diff(rates) == 1) & (rates < 24)
            signs["heart rates like hours"] = int(np.sum((np.abs(rates - hours) <= 1) | steps))
    return signs


def clock_problems(signs: collections.Counter[str], rows: int) -> Iterator[SepsiscastError]:
    vouch = "If it is right as it is, vouch for it with ", Setting("units", "h", "ICULOS"), "."
    gaps = signs["gaps"]
    if (gaps >= 2 and signs["gaps of 60"] == gaps) or (gaps >= 10 and signs["gaps like minutes"] >= _MOST * gaps):
        name, unit = ("seconds", "s") if signs["gaps like seconds"] > gaps / 2 else ("minutes", "min")
        cause = f"ICULOS moves in steps like {name}, and hours are expected. Declare its unit with "
        yield SepsiscastError(cause, Setting("units", unit, "ICULOS", likely=True), ". ", *vouch)
    elif signs["numbered rows"] > rows / 2:
        cause = "ICULOS runs on from one stay to the next, like a row number. It must count from each admission. "
        yield SepsiscastError(cause, *vouch)
    elif signs["late starts"] >= max(5, _MOST * signs["stays"]):
        cause = f"most stays begin after hour {_LATE_START}. ICULOS must count from each stay's own admission. "
        yield SepsiscastError(cause, *vouch)
    if signs["heart rates"] >= 4 and signs["heart rates like hours"] >= _MOST * signs["heart rates"]:
        yield SepsiscastError(
            "HR, the heart rate, counts hours here. Pass over that column with ",
            *(Setting("ignore", "HR"), ", or map the true one with ", Setting("columns", "HR", "YOURS"), "."),
        )
