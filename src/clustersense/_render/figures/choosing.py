"""The curves behind a choice of k, and each cluster's stability."""

from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import FuncFormatter, MaxNLocator

from clustersense import _defaults as defaults
from clustersense._render import palette
from clustersense._render.figures.canvas import (
    FONT_SIZE,
    canvas,
    name_axis,
    name_ticks,
    tallest,
    tidy,
)
from clustersense._render.figures.flows import draw_sweep
from clustersense._render.pages.choose_k import METHODS
from clustersense._render.selection import largest
from clustersense._utils import words
from clustersense._validate.choose_k import Choice
from clustersense._validate.stability import Stability


def choice_plot(choice: Choice) -> Figure:
    figure = canvas(10, 7.5)
    grid = figure.add_gridspec(3, 3)
    for place, (method, (title, _, _)) in enumerate(METHODS.items()):
        axes = figure.add_subplot(grid[divmod(place, 3)])
        _draw_curve(axes, choice, method)
        axes.set_title(f"{title}: {choice.votes[method] or 'no answer'}", fontsize=FONT_SIZE + 1)
    axes = figure.add_subplot(grid[2, 1:])
    draw_sweep(axes, choice)
    axes.set_title("How rows move as k grows", fontsize=FONT_SIZE + 1)
    figure.suptitle(f"Recommended: k = {choice.k}")
    return figure


def curve_plot(choice: Choice, method: str) -> Figure:
    figure = canvas(3.2, 1.5, fitted=False)
    _draw_curve(figure.add_axes((0.2, 0.17, 0.77, 0.78)), choice, method)
    return figure


def _draw_curve(axes: Axes, choice: Choice, method: str) -> None:
    curve, vote = choice.curves[METHODS[method][1]], choice.votes[method]
    ks, values = list(curve), list(curve.values())
    errors = list(choice.curves["gap_error"].values()) if method == "gap" else None
    axes.errorbar(ks, values, errors, fmt=".-", color=palette.MUTED, linewidth=1)
    if method == "bic":
        axes.plot(ks, list(choice.curves["aic"].values()), "--", color=palette.MUTED, linewidth=1)
    if vote is not None:
        axes.plot(vote, curve[vote], "o", color=palette.ACCENT, markersize=8)
    tidy(axes, "bottom", "left")
    axes.xaxis.set_major_locator(MaxNLocator(8, integer=True))
    axes.yaxis.set_major_locator(MaxNLocator(3))
    axes.yaxis.set_major_formatter(
        FuncFormatter(
            lambda value, _: (
                words.number(round(value, 12), 4) if abs(value) < 1e6 else f"{value:.2g}"
            )
        )
    )


def jaccard_plot(stability: Stability) -> Figure:
    shown, labels = largest(list(stability.sizes.values())), list(stability.jaccard)
    names = [words.cluster_name(labels[at]) for at in shown]
    figure = canvas(5.5, 1 + (0.13 + tallest(names)) * len(shown))
    axes = tidy(figure.add_subplot(), "bottom")
    overlaps = [stability.jaccard[labels[at]] for at in shown]
    axes.barh(range(len(shown)), overlaps, color=[palette.colour(at) for at in shown])
    for threshold in (defaults.JACCARD_DISSOLVED, defaults.JACCARD_STABLE):
        axes.axvline(threshold, color=palette.INK, linestyle="--", linewidth=0.8)
    axes.set(
        xlim=(0, 1),
        ylim=(len(shown) - 0.4, -0.6),
        xticks=[0, defaults.JACCARD_DISSOLVED, defaults.JACCARD_STABLE, 1],
    )
    name_ticks(axes.yaxis, range(len(shown)), names)
    name_axis(axes.xaxis, "Jaccard overlap: above 0.75 a cluster comes back")
    return figure
