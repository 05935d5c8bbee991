"""Signs, over a whole source, that its clock is not hours since admission, or that another column is the clock."""

import collections
from collections.abc import Iterator

import numpy as np

from sepsiscast.errors import SepsiscastError, Setting
from sepsiscast.records.stays import RawStays

_MOST = 0.75
_LATE_START = 720  # Hours. Few records begin a month into a stay.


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
