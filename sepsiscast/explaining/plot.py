"""One stay's risk, alerts, onset and leading variables, hour by hour."""

import textwrap
from collections.abc import Sequence
from pathlib import Path

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from sepsiscast.drawing import BLUE, GREEN, GREY, MAKER, ORANGE, dress, legend_above, literal, to_png
from sepsiscast.explaining.words import title_of
from sepsiscast.model.policy import AlertPolicy
from sepsiscast.records.cohort import Cohort
from sepsiscast.writing import files

_MOST_VARIABLES = 4


def write_plot(figure: Figure, path: Path) -> None:
    mark = f"Software\0{MAKER}".encode()
    files.check_replaceable(path, "a plot from sepsiscast", lambda old: mark in files.head(old), [".png"])
    files.write_whole(path, to_png(figure))


def draw_stay(stay: Cohort, risks: np.ndarray, policy: AlertPolicy, hour: int, variables: Sequence[str]) -> Figure:
    variables = variables[:_MOST_VARIABLES]
    figure = Figure(figsize=(7.5, 3.2 + 1.25 * len(variables)), layout="constrained")
    heights = [2] + [1] * len(variables)
    panels = figure.subplots(len(heights), sharex=True, squeeze=False, height_ratios=heights)[:, 0]
    _draw_risk(panels[0], stay.hours, risks, policy)
    for axes, name in zip(panels[1:], variables, strict=True):
        _draw_variable(axes, stay, name)
    for axes in panels:
        axes.axvline(hour, color="black", linewidth=0.8, label="Hour explained")
        if stay.septic[0]:
            axes.axvline(stay.onsets[0], color=ORANGE, linestyle="--", label="Sepsis onset")
    panels[-1].set_xlabel("Hours in the ICU (ICULOS)")
    panels[-1].xaxis.set_major_locator(MaxNLocator(integer=True))
    figure.align_ylabels()
    return legend_above(figure, columns=4)


def _draw_risk(axes: Axes, hours: np.ndarray, risks: np.ndarray, policy: AlertPolicy) -> None:
    alarms, alerts = policy.alarms(risks), policy.alerts(risks, hours)
    dress(axes, "", "Risk (%)")
    axes.plot(hours, 100 * risks, ".-", markersize=3, color=BLUE, label="Risk")
    axes.axhline(100 * policy.threshold, color=GREY, linestyle=":", label="Threshold")
    axes.plot(hours[alarms], 100 * risks[alarms], "o", markersize=3.5, color=ORANGE, label="Alarm")
    axes.plot(hours[alerts], 100 * risks[alerts], "v", markersize=10, color=ORANGE, mec="black", label="Alert")
    axes.set_ylim(bottom=0)


def _draw_variable(axes: Axes, stay: Cohort, name: str) -> None:
    variable, values = stay.schema[name], stay.column(name)
    is_filled, charted = bool(stay.findings.filled), ~np.isnan(values)
    label = textwrap.fill(title_of(variable), 16) + f"\n({variable.unit})" * bool(variable.unit)
    dress(axes, "", literal(label))
    style, kind = (":", "With gaps filled") if is_filled else ("o-", "Charted")
    axes.plot(stay.hours[charted], values[charted], style, markersize=3, color=GREEN, label=kind)
    if variable.normal:
        axes.axhspan(*variable.normal, color=GREEN, alpha=0.1, linewidth=0, label="Normal range")
