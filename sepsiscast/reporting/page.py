"""The report as one HTML page that loads nothing, with its numbers beside it as JSON."""

import base64
import json
from pathlib import Path
from typing import Any

import numpy as np

from sepsiscast.errors import SepsiscastError, require
from sepsiscast.evaluation.summary import Scored
from sepsiscast.model.policy import AlertPolicy
from sepsiscast.reporting.numbers import FEWEST_IN_A_GROUP, FORMAT, Subject, report_numbers
from sepsiscast.schema.variables import MEASUREMENTS, VARIABLES
from sepsiscast.workers import Workers
from sepsiscast.writing.files import check_replaceable, head, write_whole

_NO_FIGURE = "\N{EN DASH}"


def check_report_path(path: Path) -> None:
    require("matplotlib", "report")
    require("jinja2", "report")
    if path.suffix.lower() not in (".html", ".htm"):
        raise SepsiscastError(f"{path}: the report's name must end in .html.")
    for each in (path, path.with_suffix(".json")):
        check_replaceable(each, "a sepsiscast report", lambda old: f'"{FORMAT}"'.encode() in head(old))


def write_report(numbers: dict[str, Any], path: Path) -> None:
    check_report_path(path)
    page = _render(numbers)
    write_whole(path.with_suffix(".json"), json.dumps(numbers, indent=1, allow_nan=False).encode())
    write_whole(path, page.encode(errors="replace"))


def write_held_out_report(
    path: Path, name: str, scored: Scored, alerts: np.ndarray, policy: AlertPolicy, workers: Workers
) -> None:
    """A report on out-of-fold scores. Each fold has a threshold of its own, and the policy's is their mean."""
    write_report(report_numbers(scored, Subject(name, policy.threshold, 0, is_held_out=True), workers), path)


def _render(numbers: dict[str, Any]) -> str:
    import jinja2

    from sepsiscast.drawing import to_svg
    from sepsiscast.reporting.figures import draw_figures

    environment = jinja2.Environment(
        autoescape=True, trim_blocks=True, lstrip_blocks=True, undefined=jinja2.ChainableUndefined
    )
    environment.filters |= {"show": _show, "interval": _interval, "quartiles": _quartiles}
    template = environment.from_string(Path(__file__).with_name("page.html").read_text("utf-8"))
    images = {name: base64.b64encode(to_svg(figure)).decode() for name, figure in draw_figures(numbers).items()}
    differences = _differences(numbers["profile"], numbers["training_profile"])
    return template.render(numbers, images=images, differences=differences, fewest=FEWEST_IN_A_GROUP)


def _show(value: Any, form: str = ",") -> str:
    return format(value, form) if isinstance(value, int | float) else _NO_FIGURE


def _interval(estimate: dict[str, float] | None) -> str:
    if not estimate:
        return _NO_FIGURE
    return "{} ({} to {})".format(*(_show(estimate[key], ".3f") for key in ("value", "low", "high")))


def _quartiles(values: list[float] | None) -> str:
    if not values or None in values:
        return _NO_FIGURE
    return "{1:.4g} ({0:.4g} to {2:.4g})".format(*values)


def _differences(here: dict[str, Any], training: dict[str, Any] | None) -> list[dict[str, Any]]:
    """A row a variable, noting a median outside the training quartiles and a rate that is far off."""
    rows = []
    for column, (name, ours) in enumerate(here["variables"].items()):
        theirs = training["variables"][name] if training else None
        notes = []
        if theirs and ours["quartiles"] and theirs["quartiles"]:
            median, (low, _, high) = ours["quartiles"][1], theirs["quartiles"]
            notes += ["higher"] * (median > high) + ["lower"] * (median < low)
        if theirs and column < MEASUREMENTS:
            notes += ["measured more"] * (ours["per_day"] > 2 * theirs["per_day"])
            notes += ["measured less"] * (2 * ours["per_day"] < theirs["per_day"])
        rows.append({"name": name, "unit": VARIABLES[column].unit, "here": ours, "training": theirs, "notes": notes})
    return rows
