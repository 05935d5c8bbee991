"""The report as one HTML page that loads nothing, with its numbers beside it as JSON."""

import base64
import json
import math
from pathlib import Path
from typing import Any

from sepsiscast.errors import SepsiscastError, require
from sepsiscast.evaluation.baselines import CUT_OFFS
from sepsiscast.evaluation.comparison import FIGURES
from sepsiscast.evaluation.intervals import RESAMPLES, format_number
from sepsiscast.evaluation.privacy import FEWEST_PEOPLE
from sepsiscast.reporting.numbers import FORMAT
from sepsiscast.writing import files

_NO_FIGURE = "\N{EN DASH}"


def check_report_path(path: Path) -> None:
    require("matplotlib", "report")
    require("jinja2", "report")
    if path.suffix.lower() not in (".html", ".htm"):
        raise SepsiscastError(f"{path}: the report's name must end in .html.")
    for each in (path, path.with_suffix(".json")):
        files.check_replaceable(each, "a sepsiscast report", lambda old: f'"{FORMAT}"'.encode() in files.head(old))


def report_files(numbers: dict[str, Any], path: Path) -> dict[Path, bytes]:
    check_report_path(path)
    return {
        path: _render(numbers).encode(errors="replace"),
        path.with_suffix(".json"): json.dumps(numbers, indent=1, allow_nan=False).encode(),
    }


def _render(numbers: dict[str, Any]) -> str:
    import jinja2

    from sepsiscast.drawing import to_svg
    from sepsiscast.reporting.figures import draw_figures
    from sepsiscast.reporting.paper_figures import draw_paper_figures

    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(Path(__file__).with_name("templates")),
        autoescape=True,
        trim_blocks=True,
        lstrip_blocks=True,
        undefined=jinja2.ChainableUndefined,
    )
    environment.filters |= {"show": _show, "quartiles": _quartiles}
    environment.filters["embedded"] = lambda figure: base64.b64encode(to_svg(figure)).decode()
    return environment.get_template("page.html").render(
        numbers,
        models=[numbers, *numbers["others"]],
        figures=draw_figures(numbers),
        draw_paper_figures=draw_paper_figures,
        cut_offs=CUT_OFFS,
        compared_figures=FIGURES,
        fewest=FEWEST_PEOPLE,
        resamples=RESAMPLES,
    )


def _show(value: Any, form: str = ".0f") -> str:
    return format_number(value, form) if isinstance(value, int | float) and math.isfinite(value) else _NO_FIGURE


def _quartiles(values: list[float] | None, form: str = ".4g") -> str:
    if not values or None in values:
        return _NO_FIGURE
    low, median, high = (_show(value, form if abs(value) < 1000 else ".0f") for value in values)
    return f"{median} ({low} to {high})"
