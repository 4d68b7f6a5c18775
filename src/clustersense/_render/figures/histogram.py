"""A number inside a cluster against outside it."""

import numpy as np
from matplotlib.figure import Figure
from matplotlib.ticker import LogLocator, MaxNLocator

from clustersense._explain.distributions import Histogram
from clustersense._render import palette
from clustersense._render.figures.canvas import canvas, tidy
from clustersense._utils import words


def histogram_plot(histogram: Histogram, cluster: int) -> Figure:
    figure = canvas(3.2, 1.35, fitted=False)
    axes = tidy(figure.add_axes((0.04, 0.19, 0.92, 0.79)), "bottom")
    place = np.log10 if histogram.is_log else np.asarray
    edges, (inside, outside) = place(histogram.edges), histogram.shares
    axes.stairs(outside, edges, fill=True, color=palette.OUTSIDE, alpha=0.8)
    axes.stairs(inside, edges, fill=True, color=palette.colour(cluster), alpha=0.45)
    axes.stairs(inside, edges, color=palette.colour(cluster), linewidth=1.3)
    ticks = _ticks(histogram)
    axes.set_xticks(place(ticks), words.amounts(ticks, dates=histogram.is_date))
    axes.set(yticks=[], xlim=edges[[0, -1]] + np.ptp(edges) * np.array([-0.05, 0.05]))
    return figure


def _ticks(histogram: Histogram) -> list[float]:
    low, high = histogram.edges[[0, -1]]
    if histogram.is_date:
        return [low + share * (high - low) for share in (0.12, 0.5, 0.88)]
    locator = (
        LogLocator(numticks=5)
        if histogram.is_log
        else MaxNLocator(4 if high > 1e5 else 5, steps=[1, 2, 5, 10])
    )
    return [float(f"{tick:.14g}") for tick in locator.tick_values(low, high) if low <= tick <= high]
