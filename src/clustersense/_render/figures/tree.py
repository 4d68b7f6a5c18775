"""Several solutions as a tree: a row of boxes for each, joined where their clusters share rows."""

from typing import TYPE_CHECKING

import numpy as np

from clustersense._render import palette
from clustersense._render.figures.canvas import FONT_SIZE, canvas, name_ticks, tidy, wrapped
from clustersense._render.figures.flows import untangled
from clustersense._report.lineage import Lineage, Node
from clustersense._utils import words
from clustersense._utils.arrays import Floats, Ints

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

_WIDTH = 9.0  # of the boxes' area. All lengths are in inches
_WIDEST_BOX = 2.0
_LETTER = 0.068
_LINE = 0.145
_BETWEEN_ROWS = 0.6
_LEAST_LETTERS = 12  # a narrower box has no room for a description
_WIDEST_LINE = 16  # in points, for the largest flow
_THINNEST = 0.03  # of the cluster that it feeds; a thinner flow is only clutter


def lineage_plot(lineage: Lineage) -> "Figure":
    solutions = lineage.solutions
    widths = [min(_WIDEST_BOX, 0.92 * _WIDTH / len(one.clusters)) for one in solutions]
    texts = [
        [_text(node, int((width - 0.1) / _LETTER)) for node in one.clusters]
        for one, width in zip(solutions, widths, strict=True)
    ]
    heights = np.array([0.14 + _LINE * max(text.count("\n") + 1 for text in own) for own in texts])
    tops = np.cumsum(heights + _BETWEEN_ROWS) - heights - _BETWEEN_ROWS
    depth = float((tops + heights).max(initial=0.3))
    figure = canvas(_WIDTH + 1.3, depth + 0.2, fitted=False)
    axes = tidy(figure.add_axes((1.25 / (_WIDTH + 1.3), 0, _WIDTH / (_WIDTH + 1.3), 1)))
    axes.set(xlim=(0, _WIDTH), ylim=(depth + 0.1, -0.1), xticks=[])
    name_ticks(axes.yaxis, (tops + heights / 2).tolist(), [str(one.name) for one in solutions], 16)

    middles = _middles(lineage)
    largest = max((flow.max() for flow in lineage.flows), default=1)
    for at, flow in enumerate(lineage.flows):
        _draw_flows(
            axes, flow / largest, middles[at : at + 2], (tops[at] + heights[at], tops[at + 1])
        )
    for at, solution in enumerate(solutions):
        for node, text, middle in zip(solution.clusters, texts[at], middles[at], strict=True):
            _draw_box(
                axes, node, text, (middle - widths[at] / 2, tops[at], widths[at], heights[at])
            )
    return figure


def _text(node: Node, letters: int) -> str:
    if letters < _LEAST_LETTERS:
        return wrapped(str(node.label), max(letters, 2))
    heading = wrapped(f"{words.level_name(node.label)} · {words.percent(node.share)}", letters)
    return f"{heading}\n{wrapped(node.description, letters)}".strip()


def _middles(lineage: Lineage) -> list[Floats]:
    """Each box's place across the page, near the boxes that feed it."""
    orders: list[Ints] = [np.arange(len(one.clusters)) for one in lineage.solutions[:1]]
    for flow in lineage.flows:
        orders.append(untangled(flow[orders[-1]]))
    return [(np.argsort(order) + 0.5) * _WIDTH / len(order) for order in orders]


def _draw_flows(
    axes: "Axes", flow: Floats, middles: list[Floats], ends: tuple[float, float]
) -> None:
    from matplotlib.collections import LineCollection

    steps = np.linspace(0, 1, 12)
    eased, down = (1 - np.cos(np.pi * steps)) / 2, ends[0] + (ends[1] - ends[0]) * steps
    sources, targets = np.nonzero(flow > _THINNEST * flow.sum(axis=0))
    curves = [
        np.column_stack([start + (end - start) * eased, down])
        for start, end in zip(middles[0][sources], middles[1][targets], strict=True)
    ]
    thickness = np.maximum(_WIDEST_LINE * flow[sources, targets], 0.6)
    axes.add_collection(
        LineCollection(curves, linewidths=thickness, colors=palette.MUTED, alpha=0.45, zorder=1)
    )


def _draw_box(axes: "Axes", node: Node, text: str, box: tuple[float, float, float, float]) -> None:
    from matplotlib.patches import Rectangle

    left, top, width, height = box
    fill, edge = (palette.TINT, palette.ACCENT) if node.survives else ("white", palette.OUTSIDE)
    axes.add_patch(Rectangle((left, top), width, height, facecolor=fill, edgecolor=edge, zorder=2))
    axes.text(
        left + width / 2,
        top + 0.07,
        text,
        ha="center",
        va="top",
        size=FONT_SIZE - 1,
        color=palette.INK,
    )
