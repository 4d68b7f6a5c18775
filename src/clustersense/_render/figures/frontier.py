"""Candidates by silhouette and JSD score."""

from matplotlib.figure import Figure

from clustersense._render import palette
from clustersense._render.figures.canvas import FONT_SIZE, canvas, name_axis, tidy
from clustersense._segment.tune import Tuning


def frontier_plot(tuning: Tuning) -> Figure:
    figure = canvas(4.6, 3.4)
    axes = tidy(figure.add_subplot(), "bottom", "left")
    layers = [
        (tuning.leaderboard, ".", palette.OUTSIDE, 5, "candidates"),
        (tuning.frontier, "o-", palette.MUTED, 4, "not beaten on both"),
        ([tuning.best], "*", palette.ACCENT, 14, f"best at α = {tuning.alpha:g}"),
    ]
    for candidates, style, colour, size, name in layers:
        x, y = [c.silhouette for c in candidates], [c.jsd for c in candidates]
        axes.plot(x, y, style, color=colour, markersize=size, linewidth=1, label=name)
    for winner in (c for c in tuning.frontier if c.alphas):
        axes.annotate(
            f"k = {winner.k}",
            (winner.silhouette, winner.jsd),
            (6, 6),
            textcoords="offset points",
            size=FONT_SIZE,
        )
    axes.margins(0.15)
    figure.legend(
        loc="outside upper center",
        ncols=3,
        fontsize=FONT_SIZE - 1,
        frameon=False,
        handletextpad=0.3,
    )
    name_axis(axes.xaxis, "Silhouette: more compact")
    name_axis(axes.yaxis, "JSD score: easier to describe")
    return figure
