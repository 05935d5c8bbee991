"""The clock: whole hours since ICU admission."""

import math
from typing import Any

import numpy as np

from sepsiscast.errors import SepsiscastError, Setting
from sepsiscast.reading.faults import Fault
from sepsiscast.records.stays import RawStays
from sepsiscast.schema.variables import LAST_HOUR

_RULE = f"ICULOS must be a whole number of hours from 0 to the limit of {LAST_HOUR:,}"
_ROUNDING = 0.005  # Of an hour: 0.0417 days is the end of hour 1.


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
