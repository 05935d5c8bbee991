"""One stay's risk, alarms and leading variables, hour by hour."""

from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
from matplotlib.figure import Figure

from sepsiscast.errors import SepsiscastError
from sepsiscast.reporting.style import BLUE, GREEN, GREY, MAKER, ORANGE, dress, to_png
from sepsiscast.schema.variables import MEASUREMENTS, NAMES, VARIABLES
from sepsiscast.writing.files import check_replaceable, head, write_whole

if TYPE_CHECKING:
    from sepsiscast.explaining.drivers import Explanation

_LEADING = 4


def write_stay_plot(explanation: "Explanation", path: Path) -> None:
    if path.suffix.lower() != ".png":
        raise SepsiscastError(f"{path}: the plot's name must end in .png.")
    check_replaceable(path, "a plot from sepsiscast", lambda old: f"Software\0{MAKER}".encode() in head(old))
    write_whole(path, to_png(_draw(explanation)))


def _draw(explanation: "Explanation") -> Figure:
    stay, risks = explanation.stay, explanation.risks
    ranked = dict.fromkeys(NAMES.index(driver.variable) for driver in explanation.drivers)
    leading = [column for column in ranked if column < MEASUREMENTS and stay.totals[1][0, column]][:_LEADING]
    figure = Figure(figsize=(7.5, 3 + 1.25 * len(leading)), layout="constrained")
    panels = figure.subplots(len(leading) + 1, sharex=True, squeeze=False, height_ratios=[2] + [1] * len(leading))[:, 0]
    top, alarms = dress(panels[0], "", "Risk (%)"), risks > explanation.threshold
    top.plot(stay.hours, 100 * risks, ".-", markersize=3, color=BLUE, label="Risk")
    top.axhline(100 * explanation.threshold, color=GREY, linestyle=":", label="Threshold")
    top.plot(stay.hours[alarms], 100 * risks[alarms], "^", color=ORANGE, label="Alarm")
    top.set_ylim(bottom=0)
    for axes, column in zip(panels[1:], leading, strict=True):
        name, unit = VARIABLES[column][:2]
        measured = ~np.isnan(stay.values[:, column])
        dress(axes, "", f"{name}\n({unit})" if unit else name)
        axes.plot(stay.hours[measured], stay.values[measured, column], "o-", markersize=3, color=GREEN)
    for axes in panels:
        axes.axvline(explanation.hour, color="black", linewidth=0.8, label="Hour explained" if axes is top else None)
    panels[-1].set_xlabel("Hours in the ICU (ICULOS)")
    figure.legend(loc="outside upper center", ncols=4, frameon=False)
    figure.align_ylabels()
    return figure
