"""Exact quantiles without sorting: the counts say which bin holds one, and a pass fetches it."""

from collections import defaultdict
from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from clustersense._data.rows import Chunks, Rows
from clustersense._explain.sides import Sides
from clustersense._utils.arrays import Array, Floats, Ints


class _Window(NamedTuple):
    """The values strictly between two edges."""

    feature: str
    low: float
    high: float


class _Rank(NamedTuple):
    """A row of one side, in sorted order."""

    bin_: int
    within: float  # its rank in that bin or, with weights, the share of the bin's weight below it


class _Cells(NamedTuple):
    values: Floats
    codes: Ints
    weights: Floats


class Quantiles:
    """Reads quantiles of the given requests. Without `chunks` it interpolates within a bin."""

    def __init__(self, requests: Iterable[tuple[Sides, float]], chunks: Chunks | None) -> None:
        self.exact = chunks is not None
        windows = {
            _window(sides, bin_)
            for sides, level in requests
            for side in (0, 1)
            for bin_, _ in _neighbours(sides.counts[side], level)
            if bin_ % 2  # a bin on an edge has one value, which is known
        }
        self._cells: dict[_Window, list[_Cells]] = defaultdict(list)
        if chunks and windows:
            for window, cells in chunks.total(lambda rows: _fetch(rows, sorted(windows))):
                self._cells[window].append(cells)

    def at(self, sides: Sides, level: float) -> list[float]:
        """The quantile on each side, interpolated between rows as NumPy's is.

        With weights it is the row at which they add up to that level, or midway to the next if exactly.
        """
        quantiles = []
        for side in (0, 1):
            counts = sides.counts[side]
            low, high = (self._value(sides, side, *row) for row in _neighbours(counts, level))
            fraction = 0.5 if _are_weights(counts) else _position(counts, level) % 1
            quantiles.append(low + fraction * (high - low))
        return quantiles

    def knows(self, sides: Sides, *levels: float) -> bool:
        """Beyond the outermost edges there is nothing to interpolate between."""
        return self.exact or all(
            1 < bin_ < len(counts) - 1
            for counts in sides.counts
            for level in levels
            for bin_, _ in _neighbours(counts, level)
        )

    def _value(self, sides: Sides, side: int, bin_: int, within: float) -> float:
        if bin_ % 2 == 0:
            return sides.value(bin_)
        window = _window(sides, bin_)
        is_weighted = _are_weights(sides.counts)
        if not self.exact:
            low, high = np.clip(window[1:], sides.feature.edges[0], sides.feature.edges[-1])
            place = within if is_weighted else (within + 0.5) / sides.counts[side, bin_]
            return float(low + (high - low) * place)
        values, codes, weights = map(np.concatenate, zip(*self._cells[window], strict=True))
        own = np.flatnonzero(sides.sides[side].holds(codes) & (weights > 0))
        own = own[np.argsort(values[own])]
        ends = np.cumsum(weights[own])
        rank = np.searchsorted(ends[:-1], within * ends[-1]) if is_weighted else int(within)
        return float(values[own[rank]])


def _are_weights(counts: Array) -> bool:
    return counts.dtype.kind == "f"


def _position(counts: Array, level: float) -> float:
    """A quantile's rank among the rows that have a value. It may lie between two."""
    return float(level * (counts[1:].sum() - 1))


def _neighbours(counts: Array, level: float) -> list[_Rank]:
    """The rows just below and just above a quantile."""
    ends = np.cumsum(counts[1:])
    if _are_weights(counts):
        marks = ends[-1] * (level + np.array([-1e-11, 1e-11]))
        bins = np.searchsorted(ends, marks) + 1
        return [
            _Rank(bin_, 1 - (ends[bin_ - 1] - mark) / counts[bin_])
            for bin_, mark in zip(bins.tolist(), marks, strict=True)
        ]
    position = _position(counts, level)
    neighbours = []
    for rank in (int(np.floor(position)), int(np.ceil(position))):
        bin_ = int(np.searchsorted(ends, rank, "right")) + 1
        start = ends[bin_ - 1] - counts[bin_]
        neighbours.append(_Rank(bin_, int(rank - start)))
    return neighbours


def _window(sides: Sides, bin_: int) -> _Window:
    borders = np.concatenate([[-np.inf], sides.feature.edges, [np.inf]])
    return _Window(sides.feature.name, borders[bin_ // 2], borders[bin_ // 2 + 1])


def _fetch(rows: Rows, windows: list[_Window]) -> list[tuple[_Window, _Cells]]:
    columns = {name: rows.column(name).numbers() for name in {window.feature for window in windows}}
    cells = []
    for window in windows:
        values = columns[window.feature]
        inside = np.flatnonzero((values > window.low) & (values < window.high))
        weights = np.ones(len(inside)) if rows.weights is None else rows.weights[inside]
        cells.append((window, _Cells(values[inside], rows.codes[inside], weights)))
    return cells
