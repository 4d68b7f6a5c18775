"""Shaded grids of numbers."""

from collections.abc import Sequence

import numpy as np
from matplotlib.figure import Figure

from clustersense._explain.result import Explanation
from clustersense._render import palette
from clustersense._render.figures.canvas import FONT_SIZE, canvas, name_ticks, tallest, tidy
from clustersense._render.selection import grid_features
from clustersense._utils import words
from clustersense._utils.arrays import Array

_MOST_CLUSTERS = 50


def jsd_grid(explanation: Explanation) -> Figure:
    labels = list(explanation.sizes)[:_MOST_CLUSTERS]
    features = grid_features(explanation, labels)
    jsd = np.array([[explanation.jsd[label][name] for label in labels] for name in features])
    figure = _grid(jsd, features, [words.cluster_name(label) for label in labels])
    figure.suptitle("JSD, inside against outside", fontsize=FONT_SIZE + 1)
    return figure


def _grid(values: Array, rows: Sequence[str], columns: Sequence[str]) -> Figure:
    # As narrow as the names allow, so that fifty clusters still fit.
    letters = 8 if max(map(len, columns)) <= 12 else 18
    figure = canvas(
        2.4 + 0.085 * letters * len(columns),
        0.7 + tallest(columns, letters) + (0.1 + tallest(rows, 30)) * len(rows),
    )
    axes = tidy(figure.add_subplot())
    axes.pcolormesh(values, cmap="Blues", vmin=0, vmax=1, edgecolor="white")
    for (row, column), value in np.ndenumerate(values):
        ink = "white" if value > 0.6 else palette.INK
        text = f"{value:.2f}"
        axes.text(
            column + 0.5, row + 0.5, text, ha="center", va="center", color=ink, size=FONT_SIZE - 1
        )
    axes.invert_yaxis()
    name_ticks(axes.yaxis, [row + 0.5 for row in range(len(rows))], rows, 30)
    name_ticks(axes.xaxis, [column + 0.5 for column in range(len(columns))], columns, letters)
    return figure
