"""The features: every JSD as a shaded grid, and one number inside and outside a cluster."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np

from clustersense._explain.distributions import Histogram
from clustersense._explain.grid import FeatureGrid
from clustersense._explain.result import Explanation
from clustersense._render import palette
from clustersense._render.figures.canvas import FONT_SIZE, canvas, name_ticks, tallest, tidy
from clustersense._render.figures.dots import dot_plot
from clustersense._utils import words

if TYPE_CHECKING:
    from matplotlib.figure import Figure


def histogram_plot(histogram: Histogram, cluster: int) -> "Figure":
    figure = canvas(3.2, 1.35, fitted=False)
    axes = tidy(figure.add_axes((0.04, 0.19, 0.92, 0.79)), "bottom")
    place = np.log10 if histogram.is_log else np.asarray
    edges = place(histogram.edges)
    inside, outside = histogram.shares
    axes.stairs(outside, edges, fill=True, color=palette.OUTSIDE, alpha=0.8)
    axes.stairs(inside, edges, fill=True, color=palette.colour(cluster), alpha=0.45)
    axes.stairs(inside, edges, color=palette.colour(cluster), linewidth=1.3)
    ticks = _ticks(histogram)
    axes.set_xticks(place(ticks), words.amounts(ticks, histogram.notation))
    axes.set(yticks=[], xlim=edges[[0, -1]] + np.ptp(edges) * np.array([-0.05, 0.05]))
    return figure


def _ticks(histogram: Histogram) -> list[float]:
    from matplotlib.ticker import Locator, LogLocator, MaxNLocator

    low, high = histogram.edges[[0, -1]]
    if histogram.notation == "date":
        return [low + share * (high - low) for share in (0.12, 0.5, 0.88)]
    locator: Locator
    if histogram.is_log:
        locator = LogLocator(numticks=5)
    else:
        locator = MaxNLocator(4 if high > 1e5 else 5, steps=[1, 2, 5, 10])  # long numbers need room
    return [float(f"{tick:.14g}") for tick in locator.tick_values(low, high) if low <= tick <= high]


def feature_plot(explanation: Explanation) -> "Figure":
    grid = explanation.grid
    names = list(map(explanation.name_of, explanation.shown_clusters.values()))
    return dot_plot(grid, names) if grid.is_of_counts else _shaded_grid(grid, names)


def _shaded_grid(grid: FeatureGrid, names: Sequence[str]) -> "Figure":
    from matplotlib.colors import LinearSegmentedColormap

    # As narrow as the names allow, so that fifty clusters still fit.
    longest_word = max(len(word) for name in names for word in name.split() or [""])
    letters = min(18, max(8, longest_word)) if max(map(len, names)) <= 12 else 18
    rows = grid.features
    figure = canvas(
        max(4.6, 2.4 + 0.085 * letters * len(names)),
        0.7 + tallest(names, letters) + (0.1 + tallest(rows, 30)) * len(rows),
    )
    axes = tidy(figure.add_subplot())
    scale = LinearSegmentedColormap.from_list("direction", [palette.LOWER, "white", palette.HIGHER])
    signed = np.where(grid.signs < 0, -grid.jsd, grid.jsd)
    axes.pcolormesh(
        np.ma.masked_where(grid.signs == 0, signed), cmap=scale, vmin=-1, vmax=1, edgecolor="white"
    )
    axes.pcolormesh(
        np.ma.masked_where(grid.signs != 0, signed),
        cmap="Greys",
        vmin=0,
        vmax=1.2,
        edgecolor="white",
    )
    for (row, column), value in np.ndenumerate(grid.jsd):
        ink = "white" if value > 0.65 else palette.INK
        text = f"{palette.ARROWS[int(grid.signs[row, column])]}{value:.2f}"
        axes.text(
            column + 0.5, row + 0.5, text, ha="center", va="center", color=ink, size=FONT_SIZE - 1
        )
    axes.invert_yaxis()
    name_ticks(axes.yaxis, [row + 0.5 for row in range(len(rows))], rows, 30)
    name_ticks(axes.xaxis, [column + 0.5 for column in range(len(names))], names, letters)
    figure.suptitle("JSD, inside against outside (▲ higher, ▼ lower)", fontsize=FONT_SIZE + 1)
    return figure
