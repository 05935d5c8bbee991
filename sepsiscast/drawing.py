"""What all figures share: colours that colour-blind readers can tell apart (Okabe and Ito's), and saving."""

import io
import warnings

import matplotlib
from matplotlib.axes import Axes
from matplotlib.figure import Figure

BLUE, ORANGE, GREEN, GREY = "#0072B2", "#D55E00", "#009E73", "#555555"
PINK, AMBER, SKY = "#CC79A7", "#E69F00", "#56B4E9"
MAKER = "sepsiscast"


def dress(axes: Axes, x: str, y: str) -> Axes:
    axes.set(xlabel=x, ylabel=y)
    axes.spines[["top", "right"]].set_visible(False)
    axes.grid(alpha=0.25)
    axes.set_axisbelow(True)
    return axes


def new_axes(x: str, y: str) -> tuple[Figure, Axes]:
    figure = Figure(figsize=(4.8, 3.6), layout="constrained")
    return figure, dress(figure.subplots(), x, y)


def literal(text: str) -> str:
    """A user's text as a label. Matplotlib would read "$" as mathematics, and hide a label that opens with "_"."""
    return text.replace("$", r"\$").lstrip("_")


def legend_above(figure: Figure, columns: int = 2) -> Figure:
    """Outside the axes, where it cannot cover the data. Each label stands once."""
    marks = {label: mark for axes in figure.axes for mark, label in zip(*axes.get_legend_handles_labels(), strict=True)}
    figure.legend(marks.values(), marks.keys(), loc="outside upper center", ncols=columns, frameon=False)
    return figure


def to_svg(figure: Figure) -> bytes:
    with matplotlib.rc_context({"svg.hashsalt": MAKER, "svg.fonttype": "none"}), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")  # The browser draws the text, in its own fonts.
        figure.savefig(buffer := io.BytesIO(), format="svg", metadata={"Date": None, "Creator": MAKER})
    return buffer.getvalue()


def to_png(figure: Figure) -> bytes:
    figure.savefig(buffer := io.BytesIO(), format="png", dpi=130, metadata={"Software": MAKER})
    return buffer.getvalue()
