"""What was charted for a variable, as a clinician would say it. Only charted values are ever quoted."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from sepsiscast.schema.variables import Variable

_DAY = 24
_TREND_HOURS = 6
_STEADY_SHARE_OF_RANGE, _STEADY_SHARE_OF_VALUE = 0.15, 0.05
_MAY_BE_FILLED = " (may be filled in, not measured)"
_UNKNOWN = {
    "Unit1": "Not known whether in a medical ICU",
    "Unit2": "Not known whether in a surgical ICU",
    "HospAdmTime": "Time in hospital before the ICU not given",
}
_FLAGS = {
    "Gender": ("Female", "Male"),
    "Unit1": ("Not in a medical ICU", "In a medical ICU"),
    "Unit2": ("Not in a surgical ICU", "In a surgical ICU"),
}


class Chart(NamedTuple):
    """One variable's values so far, oldest first, and how many hours ago each was charted."""

    variable: Variable
    values: np.ndarray
    ages: np.ndarray
    is_filled: bool = False  # Whether the export fills gaps, so that a value may not be real.

    def changes(self) -> "Chart":
        """Without the values that repeat the one before."""
        is_new = np.diff(self.values, prepend=np.nan) != 0
        return self._replace(values=self.values[is_new], ages=self.ages[is_new])


def title_of(variable: Variable) -> str:
    return variable.title[:1].upper() + variable.title[1:] or variable.name


def value_words(chart: Chart) -> str:
    """The latest value, where it lies against the normal range, its age and its trend."""
    variable, value = chart.variable, chart.values[-1]
    parts = [f"{title_of(variable)} {_amount(variable, value)}"]
    if variable.normal:
        low, high = variable.normal
        level = "low" if value < low else "high" if value > high else "normal"
        usual = " to ".join(dict.fromkeys(_number(variable, edge) for edge in variable.normal))
        parts.append(f"{level} ({'' if level == 'normal' else 'normal '}{usual})")
    if chart.ages[-1]:
        parts.append(f"charted {_ago(chart.ages[-1])}")
    parts += _trend(chart)
    return ", ".join(parts) + _MAY_BE_FILLED * chart.is_filled


def _trend(chart: Chart) -> list[str]:
    variable, values, ages, _ = chart
    if len(values) == 1:
        return ["no earlier value"]
    before = max(int((ages >= ages[-1] + _TREND_HOURS).sum()) - 1, 0)
    change, unchanged_since = values[-1] - values[before], chart.changes().ages[-1]
    width = variable.normal[1] - variable.normal[0] if variable.normal else 0
    if unchanged_since >= ages[before]:  # A value that was carried forward looks like this, so no more is claimed.
        words = [f"unchanged since {_ago(unchanged_since)}"]
    elif abs(change) <= (_STEADY_SHARE_OF_RANGE * width or _STEADY_SHARE_OF_VALUE * abs(values[before])):
        words = ["steady"]
    else:
        words = [f"{'up' if change > 0 else 'down'} from {_number(variable, values[before])} ({_ago(ages[before])})"]
    if variable.normal and len(today := values[ages < _DAY]):
        outside = np.maximum(variable.normal[0] - today, today - variable.normal[1])
        if outside[-1] <= 0 < outside.max() and today[outside.argmax()] != values[before]:
            words.append(f"but reached {_number(variable, today[outside.argmax()])} in the last day")
    return words


def measuring_words(title: str, charts: Sequence[Chart], counts_repeats: bool) -> str:
    """How often these variables were charted, whatever they showed."""
    is_filled = any(chart.is_filled for chart in charts)
    counts_repeats = counts_repeats and not is_filled
    ages = np.concatenate([(chart if counts_repeats else chart.changes()).ages for chart in charts])
    if not len(ages):
        return f"{title} not measured so far"
    count = np.count_nonzero(ages < _DAY)
    values = f"{count or 'no'} {'' if counts_repeats else 'new '}value{'' if count == 1 else 's'}"
    return f"{title}: {values} in the last day, the latest {_ago(ages.min())}" + _MAY_BE_FILLED * is_filled


def background_words(chart: Chart) -> str:
    variable = chart.variable
    if not len(chart.values):
        return _UNKNOWN.get(variable.name, f"{title_of(variable)} not given")
    value = chart.values[-1]
    if variable.kind == "clock":
        return f"Hour {value:.0f} in the ICU"
    if variable.name in _FLAGS:
        return _FLAGS[variable.name][round(value)]
    if variable.name == "HospAdmTime":
        return f"In hospital for {_duration(-value)} before the ICU" if value <= -1 else "Admitted straight to the ICU"
    return f"{title_of(variable)} {_amount(variable, value)}"


def _number(variable: Variable, value: float) -> str:
    if variable.unit == "fraction":
        return f"{value:.0%}"
    return f"{value:z.4g}" if abs(value) < 1000 else f"{value:,.0f}"


def _amount(variable: Variable, value: float) -> str:
    unit = {"fraction": "", "%": "%", "C": " \N{DEGREE SIGN}C"}.get(variable.unit, f" {variable.unit}")
    return f"{_number(variable, value)}{unit}".rstrip()


def _duration(hours: float) -> str:
    return f"{hours:.0f} h" if hours < 3 * _DAY else f"{hours / _DAY:.0f} days"


def _ago(hours: float) -> str:
    return f"{_duration(hours)} ago" if hours else "this hour"
