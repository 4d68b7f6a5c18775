"""Figures as SVG, for a page or a notebook."""

import io
import re
import threading
import warnings
from typing import Any

import matplotlib
from matplotlib.figure import Figure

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
