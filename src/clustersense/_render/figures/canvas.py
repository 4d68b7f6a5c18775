"""The shared look of figures, and their conversion to inline SVG."""

import io
import re
import textwrap
import threading
import unicodedata
import warnings
from collections.abc import Sequence
from typing import Any

import matplotlib
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.figure import Figure

from clustersense._render import palette
from clustersense._utils.words import visible

FONT_SIZE = 9
_LINE_HEIGHT = 0.17  # inches

_MOST_LINES = 5

# SVG options can only be set globally.
_SAVING = threading.Lock()
_SVG_OPTIONS: Any = {
    "svg.fonttype": "none",
    "svg.hashsalt": "clustersense",
    "text.parse_math": False,
}


class NotebookFigure(Figure):
    def _repr_svg_(self) -> str:
        return _save_svg(self)


def canvas(width: float, height: float, *, fitted: bool = True) -> Figure:
    """`fitted` margins suit labels of any length, but take several times as long to draw."""
    return NotebookFigure((width, height), layout="constrained" if fitted else None)


def tidy(axes: Axes, *spines: str) -> Axes:
    """Keep only the named spines."""
    for name, spine in axes.spines.items():
        spine.set_visible(name in spines)
        spine.set_color(palette.OUTSIDE)
    axes.tick_params(labelsize=FONT_SIZE, color=palette.OUTSIDE, labelcolor=palette.MUTED, length=3)
    return axes


def wrapped(text: str, width: int = 22) -> str:
    """In lines as wide as `width` Latin letters. Only a name of very many lines is cut."""
    text = visible(text)
    wide = sum(unicodedata.east_asian_width(letter) in "WF" for letter in text)
    letters = width * len(text) // (len(text) + wide) if wide else width
    lines = textwrap.wrap(text, letters)
    return "\n".join(lines[:_MOST_LINES]) + "…" * (len(lines) > _MOST_LINES)


def tallest(names: Sequence[str], width: int = 22) -> float:
    """The height, in inches, that any one of these names fits in once it is wrapped."""
    return _LINE_HEIGHT * max((wrapped(name, width).count("\n") + 1 for name in names), default=1)


def name_ticks(
    axis: Axis, positions: Sequence[float], names: Sequence[str], width: int = 22
) -> None:
    labels = [wrapped(name, width) for name in names]
    axis.set_ticks(positions, labels, parse_math=False, color=palette.INK)
    axis.set_tick_params(length=0)


def name_axis(axis: Axis, name: str) -> None:
    axis.set_label_text(
        wrapped(name, 50), fontsize=FONT_SIZE, color=palette.MUTED, parse_math=False
    )


def to_svg(figure: Figure) -> str:
    """Without the prologue, namespaces and group ids, which a page with many figures can't use."""
    svg = _save_svg(figure)
    svg = re.sub(r' xmlns(:\w+)?="[^"]*"', "", svg[svg.index("<svg") :], count=2)
    svg = re.sub(r"<style.*?</style>", "", svg, count=1, flags=re.DOTALL)
    svg = re.sub(r"(<text [^>]*?)'DejaVu Sans'[^>]*?sans-serif", r"\1sans-serif", svg)
    return re.sub(r"\s*\n\s*", " ", re.sub(r'<g id="[^"]*"', "<g", svg))


def _save_svg(figure: Figure) -> str:
    text = io.StringIO()
    with _SAVING, matplotlib.rc_context(_SVG_OPTIONS), warnings.catch_warnings():
        # The browser draws the text, with its own fonts.
        warnings.filterwarnings("ignore", "Glyph .* missing|Matplotlib currently does not support")
        figure.savefig(
            text, format="svg", metadata=dict.fromkeys(["Date", "Creator", "Format", "Type"])
        )
    return text.getvalue()
