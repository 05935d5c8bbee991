"""The report as one HTML page that loads nothing, with its numbers beside it as JSON."""

import base64
import json
import math
from pathlib import Path
from typing import Any

from sepsiscast.errors import require
from sepsiscast.evaluation.baselines import CUT_OFFS, FULLY_AWAKE
from sepsiscast.evaluation.comparison import FIGURES
from sepsiscast.evaluation.curves import HOURS_EARLIER
from sepsiscast.evaluation.intervals import RESAMPLES
from sepsiscast.evaluation.plain_tables import format_number
from sepsiscast.evaluation.privacy import FEWEST_PEOPLE
from sepsiscast.evaluation.stress import LONG_STAY_ROWS
from sepsiscast.records.cohort import hours_counted_after_onset
from sepsiscast.reporting.numbers import FORMAT
from sepsiscast.schema.variables import LABEL_LEAD
from sepsiscast.writing import files

_NO_FIGURE = "\N{EN DASH}"


def numbers_path(page: Path) -> Path:
    return page.with_suffix(".json")


def check_report_path(path: Path) -> None:
    def is_report(old: Path) -> bool:
        return f'"{FORMAT}"'.encode() in files.head(old)

    require("matplotlib", "report")
    require("jinja2", "report")
    files.check_replaceable(path, "a sepsiscast report", is_report, [".html", ".htm"])
    files.check_replaceable(numbers_path(path), "a sepsiscast report", is_report)


def report_files(numbers: dict[str, Any], path: Path) -> dict[Path, bytes]:
    check_report_path(path)
    return {
        path: _render(numbers).encode(errors="replace"),
        numbers_path(path): json.dumps(numbers, indent=1, allow_nan=False).encode(),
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
        label_lead=LABEL_LEAD,
        hours_counted_after_onset=hours_counted_after_onset,
        long_stay=LONG_STAY_ROWS,
        hours_earlier=HOURS_EARLIER,
        fully_awake=FULLY_AWAKE,
    )


def _show(value: Any, form: str = ".0f") -> str:
    return format_number(value, form) if isinstance(value, int | float) and math.isfinite(value) else _NO_FIGURE


def _quartiles(values: list[float] | None, form: str = ".4g") -> str:
    if not values or None in values:
        return _NO_FIGURE
    low, median, high = (_show(value, form if abs(value) < 1000 else ".0f") for value in values)
    return f"{median} ({low} to {high})"
