"""What was charted for a variable, as a clinician would say it. Only charted values are ever quoted."""

from collections.abc import Sequence

import numpy as np

from sepsiscast.explaining.charts import Chart
from sepsiscast.featurising.points import ROOM_AIR
from sepsiscast.schema.variables import Variable

_DAY = 24
_TREND_HOURS = 6
_OLDEST = 90  # Exports hide greater ages behind one number, such as 90, 91 or 100.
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


def title_of(variable: Variable) -> str:
    return variable.title[:1].upper() + variable.title[1:] or variable.name


def value_words(chart: Chart) -> str:
    """The latest value, where it lies against the normal range, its age and its trend."""
    variable, value = chart.variable, float(f"{chart.values[-1]:.6g}")  # A change of unit leaves 38.00000001.
    parts = [f"{title_of(variable)} {_amount(variable, value)}"]
    if variable.normal:
        low, high = variable.normal
        level = "low" if value < low else "high" if value > high else "normal"
        usual = " to ".join(dict.fromkeys(_number(variable, edge) for edge in variable.normal))
        parts.append(f"{level} ({'' if level == 'normal' else 'normal '}{usual})")
    elif variable.name == "FiO2":  # It is a setting, and has no normal range.
        parts[0] += f" (room air is {ROOM_AIR:.0%})"
    if chart.ages[-1]:
        parts.append(f"{'last changed' if chart.is_filled else 'charted'} {_ago(chart.ages[-1])}")
    parts += _trend(chart)
    return ", ".join(parts) + _MAY_BE_FILLED * chart.is_filled


def _trend(chart: Chart) -> list[str]:
    variable, values, ages, is_filled = chart
    if len(values) == 1:
        return [] if is_filled else ["no earlier value"]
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
    """How often these variables were charted, whatever they showed. Some models pass over a repeated value."""
    ages, is_filled = np.concatenate([chart.ages for chart in charts]), any(chart.is_filled for chart in charts)
    if not len(ages):
        return f"{title} not known to be measured, as gaps are filled" if is_filled else f"{title} not measured so far"
    count = int(np.count_nonzero(ages < _DAY))
    things = ("change" if is_filled else "value") + "s" * (count != 1)
    words = f"{title}: {count or 'no'} {things} in the last day, the latest {_ago(ages.min())}"
    repeats = count - sum(np.count_nonzero(chart.changes().ages < _DAY) for chart in charts)
    if is_filled:
        return words + _MAY_BE_FILLED
    return f"{words}; {repeats} repeated the one before" if repeats and not counts_repeats else words


def background_words(chart: Chart) -> str:
    variable = chart.variable
    if not len(chart.values):
        return _UNKNOWN.get(variable.name, f"{title_of(variable)} not given")
    value = chart.values[-1]
    if variable.kind == "clock":
        return f"Hour {value:.0f} in the ICU"
    if variable.name in _FLAGS:
        return _FLAGS[variable.name][round(value)]
    if variable.name == "Age":
        return f"Age {_OLDEST} or over" if value >= _OLDEST else f"Age {int(value)}"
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
