"""The figures that hold every model of a report, and the bedside scores, in one frame."""

import itertools
from collections.abc import Iterator
from typing import Any

import numpy as np
from matplotlib.axis import Axis
from matplotlib.figure import Figure

from sepsiscast.drawing import AMBER, BLUE, GREEN, GREY, ORANGE, PINK, SKY, legend_above, literal, new_axes
from sepsiscast.evaluation.baselines import CUT_OFFS

Numbers = dict[str, Any]

# Markers and dashes differ as well as colours, for a page that is printed in grey.
_LOOKS = list(zip((BLUE, ORANGE, GREEN, PINK, AMBER, SKY), "osD^vP", strict=True))
_RULE_LOOKS = {"NEWS": ("black", "--"), "SIRS": (GREY, "-."), "qSOFA": (GREY, ":")}
_LOAD_SHOWN = 60


def _models(numbers: Numbers) -> Iterator[tuple[Numbers, dict[str, Any]]]:
    """Each model's numbers, and how its line looks."""
    for model, (colour, marker) in zip([numbers, *numbers["others"]], itertools.cycle(_LOOKS)):
        yield model, {"color": colour, "marker": marker, "markersize": 3.5, "label": literal(model["subject"])}


def _in_per_cent(*axes: Axis) -> None:
    for axis in axes:
        axis.set_major_formatter(lambda share, _: f"{100 * share:zg}%")


def trade_off(numbers: Numbers) -> Figure:
    figure, axes = new_axes("Alerts per 100 patient-days", "Septic stays caught")
    in_use = [numbers, *numbers["others"], numbers["bedside"]["NEWS"]]
    widest = max(_LOAD_SHOWN, *(1.1 * each["alerts"]["load"]["value"] for each in in_use))

    def curve(rows: list[Numbers]) -> Any:
        return np.array([(0, 0), *sorted((row["load"], row["sensitivity"]) for row in rows)]).T

    for model, look in _models(numbers):
        axes.plot(*curve(model["thresholds"]), **look)
        load, caught = (model["alerts"][key]["value"] for key in ("load", "sensitivity"))
        axes.plot(load, caught, "o", markersize=11, mfc="none", mec="black", zorder=3, label="In use")
    for name, (colour, dashes) in _RULE_LOOKS.items():
        axes.plot(*curve(numbers["bedside"][name]["thresholds"]), color=colour, ls=dashes, marker=".", label=name)
    axes.set(xlim=(0, widest), ylim=(0, None))
    _in_per_cent(axes.yaxis)
    return legend_above(figure, columns=3)


def by_onset(numbers: Numbers) -> Figure:
    figure, axes = new_axes("Hour of onset (septic stays)", "Septic stays caught")
    series = [([band["sensitivity"] for band in model["by_onset"]], look) for model, look in _models(numbers)]
    news = {"color": "black", "marker": "x", "label": "NEWS at equal load"}
    series.append(([band["news"] for band in numbers["by_onset"]], news))
    places = np.arange(len(numbers["by_onset"]))
    for shift, (estimates, look) in zip(np.linspace(-0.25, 0.25, len(series) + 2)[1:-1], series, strict=True):
        value, low, high = (np.array([each[key] for each in estimates]) for key in ("value", "low", "high"))
        axes.vlines(places + shift, low, high, color=look["color"], linewidth=1)
        axes.plot(places + shift, value, look["marker"], color=look["color"], label=look["label"])
    axes.set_xticks(places, [f"{band['hours']}\n({band['septic']:,})" for band in numbers["by_onset"]], fontsize=8.5)
    axes.set(xlim=(-0.5, len(places) - 0.5), ylim=(-0.02, 1.02))
    _in_per_cent(axes.yaxis)
    return legend_above(figure)


def calibration(numbers: Numbers) -> Figure:
    figure, axes = new_axes("Mean predicted risk", "Hours labelled 1")
    for model, look in _models(numbers):
        axes.plot(model["calibration"]["predicted"], model["calibration"]["observed"], **look)
    axes.axline((0, 0), slope=1, linestyle=":", color=GREY, label="Perfect")
    axes.set(xlim=(0, None), ylim=(0, None))
    _in_per_cent(axes.xaxis, axes.yaxis)
    return legend_above(figure, columns=3)


def decision_curve(numbers: Numbers) -> Figure:
    figure, axes = new_axes("Risk at which one would act", "Net benefit per 1,000 hours")
    rules, prevalence = numbers["decision_curve"], numbers["calibration"]["prevalence"]
    for model, look in _models(numbers):
        axes.plot(rules["thresholds"], 1000 * np.array(model["net_benefit"]), markevery=4, **look)
    news = f"NEWS {CUT_OFFS['NEWS']} or more"
    axes.plot(rules["thresholds"], 1000 * np.array(rules["NEWS"]), "--", color="black", label=news)
    axes.plot(rules["thresholds"], 1000 * np.array(rules["always"]), ":", color=GREY, label="Always alarm")
    axes.axhline(0, color=GREY, linewidth=1, label="Never alarm")
    axes.set(xlim=(0, None), ylim=(-250 * prevalence, 1000 * prevalence))
    _in_per_cent(axes.xaxis)
    return legend_above(figure)


def alarms_by_hour(numbers: Numbers) -> Figure:
    figure, axes = new_axes("Hour of stay (stays)", "Hours that alarm")
    names = [
        (f"{band['after'] + 1} to {band['until']}" if band["until"] else f"after {band['after']}")
        + f" ({band['stays']:,})"
        for band in numbers["alarms_by_hour"]
    ]
    for model, look in _models(numbers):
        axes.plot([band["share"] for band in model["alarms_by_hour"]], clip_on=False, **look)
    axes.set_xticks(range(len(names)), names, rotation=45, ha="right", rotation_mode="anchor", fontsize=8.5)
    axes.set_ylim(0, max(axes.get_ylim()[1], 0.01))
    _in_per_cent(axes.yaxis)
    return legend_above(figure, columns=3)


def draw_figures(numbers: Numbers) -> dict[str, Figure]:
    """Every figure that the report has numbers for."""
    needs = {
        trade_off: "bedside",
        by_onset: "by_onset",
        calibration: "calibration",
        decision_curve: "decision_curve",
        alarms_by_hour: "alarms_by_hour",
    }
    return {draw.__name__: draw(numbers) for draw, key in needs.items() if numbers.get(key)}
