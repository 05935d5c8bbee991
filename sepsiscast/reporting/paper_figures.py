"""The paper's five figures, each drawn from one model's part of a report."""

from collections.abc import Callable
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from sepsiscast.drawing import BLUE, GREEN, GREY, ORANGE, legend_above, new_axes
from sepsiscast.evaluation.curves import HOURS_EARLIER

_FALSE_POSITIVES = "False-positive rate (share of non-septic patients)"


def _floats(values: list[float | None]) -> np.ndarray:
    return np.array(values, dtype=float)


def _mark_threshold(line: Callable[..., Any], threshold: float | None) -> None:
    if threshold is not None:
        line(threshold, color=GREY, linestyle=":", label="Threshold")


def _mark_best(axes: Axes, data: dict[str, Any], key: str) -> None:
    rate = data["false_positive_rate"][data["best"]]
    axes.plot(rate, _floats(data[key])[data["best"]], "o", color="black", label=f"Best utility, at {rate:.2f}")


def score_over_time(data: dict[str, Any], threshold: float | None) -> Figure:
    figure, axes = new_axes("Hours from onset, or from the record's end", "Mean score (probability)")
    axes.plot(data["hours"], _floats(data["septic"]), color=ORANGE, label="Septic")
    axes.plot(data["hours"], _floats(data["non_septic"]), "--", color=BLUE, label="Non-septic")
    _mark_threshold(axes.axhline, threshold)
    axes.set(xlim=(data["hours"][0], data["hours"][-1]), ylim=(0, None))
    return legend_above(figure)


def roc_and_utility(data: dict[str, Any], threshold: float | None) -> Figure:
    figure, axes = new_axes(_FALSE_POSITIVES, "Share of septic patients; utility")
    rates = [0, *data["false_positive_rate"]]
    axes.plot(rates, [0, *data["sensitivity"]], color=BLUE, label=f"Patient ROC, area {data['patient_auroc']:.2f}")
    axes.plot(rates, [0, *data["utility"]], "--", color=ORANGE, label="Normalised utility")
    _mark_best(axes, data, "utility")
    axes.set(xlim=(0, 1), ylim=(max(min(0, *data["utility"]) - 0.03, -0.25), 1.02))
    return legend_above(figure)


def scores_at_onset(data: dict[str, Any], threshold: float | None) -> Figure:
    figure, axes = new_axes("Score (probability)", "Patients")
    axes.stairs(data["septic"], data["edges"], fill=True, alpha=0.6, color=ORANGE, label="Septic, at onset")
    axes.stairs(data["non_septic"], data["edges"], linewidth=1.8, color=BLUE, label="Non-septic, a random hour")
    _mark_threshold(axes.axvline, threshold)
    return legend_above(figure)


def detection_time(data: dict[str, Any], threshold: float | None) -> Figure:
    figure, axes = new_axes(_FALSE_POSITIVES, "Median first alarm (hours before onset)")
    axes.plot(
        data["false_positive_rate"], _floats(data["median_lead_hours"]), color=GREEN, label="Patients with an alarm"
    )
    _mark_best(axes, data, "median_lead_hours")
    axes.set_xlim(0, 1)
    return legend_above(figure)


def rise_before_onset(data: dict[str, Any], threshold: float | None) -> Figure:
    figure, axes = new_axes(f"Score at onset minus {HOURS_EARLIER} h before (probability)", "Septic patients")
    middle, counts, edges = len(data["counts"]) // 2, data["counts"], data["edges"]
    axes.stairs(counts[:middle], edges[: middle + 1], fill=True, color=BLUE, label=f"Higher {HOURS_EARLIER} h before")
    axes.stairs(counts[middle:], edges[middle:], fill=True, color=ORANGE, label="As high or higher at onset")
    return legend_above(figure)


# A figure's name -> the part of the report that it shows, and how it is drawn.
_FIGURES: dict[str, tuple[str, Callable[[Any, float | None], Figure]]] = {
    "score_over_time": ("score_over_time", score_over_time),
    "roc_and_utility": ("operating_points", roc_and_utility),
    "scores_at_onset": ("scores_at_onset", scores_at_onset),
    "detection_time": ("operating_points", detection_time),
    "rise_before_onset": ("rise_before_onset", rise_before_onset),
}


def draw_paper_figures(numbers: dict[str, Any]) -> dict[str, Figure]:
    """Every figure that the report has numbers for."""
    return {
        name: draw(numbers[key], numbers["threshold"]) for name, (key, draw) in _FIGURES.items() if numbers.get(key)
    }
