"""A feature inside and outside a cluster, summarised for drawing."""

from dataclasses import dataclass

import numpy as np

from clustersense._explain.sides import Sides
from clustersense._utils import words
from clustersense._utils.arrays import Floats

_MOST_BARS = 7


@dataclass(frozen=True)
class Bars:
    """Shares of each side's rows, by value."""

    labels: tuple[str, ...]
    shares: Floats  # side × bar


@dataclass(frozen=True)
class Histogram:
    """The end bins include everything beyond them. Gaps and a spike of zeros stand apart."""

    edges: Floats
    shares: Floats  # side × bin
    apart: Bars
    is_date: bool
    is_log: bool


def distribution(sides: Sides) -> Bars | Histogram:
    if sides.feature.kind == "category" or (
        sides.is_discrete and len(sides.occupied) <= _MOST_BARS
    ):
        return _bars(sides)
    zero = sides.zero_bin
    has_spike = zero is not None and sides.shares[:, zero].max() > 0.3
    apart = [0] * bool(sides.counts[:, 0].any()) + ([zero] if zero and has_spike else [])
    shares = sides.shares.copy()
    shares[:, apart] = 0
    edges, is_log = _edges(sides, shares)
    aside = Bars(tuple(_label(sides, bin_) for bin_ in apart), sides.shares[:, apart])
    binned = np.array([_rebin(sides, side, edges) for side in shares])
    return Histogram(edges, binned, aside, sides.feature.kind == "date", is_log)


def _label(sides: Sides, bin_: int) -> str:
    if bin_ == 0:
        return "(missing)"
    if sides.feature.kind == "category":
        return words.level_name(sides.feature.levels[bin_ - 1])
    if sides.feature.kind == "term":
        return "present" if sides.value(bin_) else "absent"
    return words.amounts(sides.feature.edges.tolist(), dates=sides.feature.kind == "date")[
        bin_ // 2 - 1
    ]


def _bars(sides: Sides) -> Bars:
    shown = np.flatnonzero(sides.shares.sum(axis=0))
    if sides.feature.kind == "category":
        commonest = shown[np.argsort(-sides.shares[:, shown].max(axis=0), kind="stable")]
        shown = commonest if len(shown) <= _MOST_BARS + 1 else commonest[:_MOST_BARS]
        shown = shown[np.argsort(-sides.shares[0, shown], kind="stable")]
    labels, shares = [_label(sides, bin_) for bin_ in shown.tolist()], sides.shares[:, shown]
    rest = np.delete(sides.shares, shown, axis=1).sum(axis=1)
    if rest.any():
        return Bars((*labels, "(all others)"), np.column_stack([shares, rest]))
    return Bars(tuple(labels), shares)


def _edges(sides: Sides, shares: Floats) -> tuple[Floats, bool]:
    """Equal widths over the bulk of both sides, on a logarithmic axis if the skew is severe."""
    cumulative = np.cumsum(shares.sum(axis=0))
    bins = np.searchsorted(cumulative, cumulative[-1] * np.array([0.004, 0.5, 0.996])).tolist()
    low, median, high = sides.value(bins[0]), sides.value(bins[1]), sides.value(bins[2] + 1)
    count = int(np.clip(2 * np.sqrt(sides.counts.sum(axis=1).min()), 12, 30))
    if sides.feature.kind == "number" and low > 0 and high > 20 * median:
        return np.geomspace(low, high, count + 1), True
    if high == low:
        low, high = sides.feature.edges[[0, -1]]
    step = np.diff(sides.feature.edges).min(initial=np.inf)
    if (
        sides.is_discrete and step * 5 * count > high - low
    ):  # whole steps per bar, or it looks combed
        width = step * np.ceil((high - low + step) / step / count)
        return np.asarray(
            low - step / 2 + width * np.arange(np.ceil((high - low + step) / width) + 1)
        ), False
    return np.linspace(low, high, count + 1), False


def _rebin(sides: Sides, shares: Floats, edges: Floats) -> Floats:
    """Rows on a fine edge stay there, and rows between two are spread evenly."""
    fine = sides.feature.edges
    on_edges = np.histogram(np.clip(fine, edges[0], edges[-1]), edges, weights=shares[2::2])[0]
    below = np.interp(edges[1:-1], fine, np.cumsum(shares[1:-1:2]))
    return np.asarray(on_edges + np.diff([0, *below, shares[1::2].sum()]))
