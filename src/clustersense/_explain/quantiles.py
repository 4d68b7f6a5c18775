"""Exact quantiles without sorting: the counts say which bin holds one, and a pass fetches it."""

from collections import defaultdict
from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from clustersense._data.rows import Chunks, Rows
from clustersense._explain.sides import Sides
from clustersense._utils.arrays import Floats, Ints


class _Window(NamedTuple):
    feature: str
    low: float
    high: float


class Quantiles:
    """Reads quantiles of the given requests. Without `chunks` it interpolates within a bin."""

    def __init__(self, requests: Iterable[tuple[Sides, float]], chunks: Chunks | None) -> None:
        self.exact = chunks is not None
        windows = {
            _window(sides, bin_)
            for sides, level in requests
            for side in (0, 1)
            for bin_, _, _ in _neighbours(sides.counts[side], level)
            if bin_ % 2
        }
        self._cells: dict[_Window, list[tuple[Floats, Ints]]] = defaultdict(list)
        if chunks and windows:
            for window, values, codes in chunks.total(lambda rows: _fetch(rows, sorted(windows))):
                self._cells[window].append((values, codes))

    def at(self, sides: Sides, level: float) -> list[float]:
        """The quantile on each side, interpolated between rows as NumPy's is."""
        quantiles = []
        for side in (0, 1):
            below, above = _neighbours(sides.counts[side], level)
            low, high = (self._value(sides, side, *row[:2]) for row in (below, above))
            quantiles.append(low + above[2] * (high - low))
        return quantiles

    def knows(self, sides: Sides, *levels: float) -> bool:
        """Beyond the outermost edges there is nothing to interpolate between."""
        return self.exact or all(
            1 < bin_ < len(counts) - 1
            for counts in sides.counts
            for level in levels
            for bin_, _, _ in _neighbours(counts, level)
        )

    def _value(self, sides: Sides, side: int, bin_: int, rank: int) -> float:
        if bin_ % 2 == 0:
            return sides.value(bin_)
        window = _window(sides, bin_)
        if not self.exact:
            low, high = np.clip(window[1:], sides.feature.edges[0], sides.feature.edges[-1])
            return float(low + (high - low) * (rank + 0.5) / sides.counts[side, bin_])
        values, codes = (np.concatenate(part) for part in zip(*self._cells[window], strict=True))
        return float(np.partition(values[sides.sides[side].holds(codes)], rank)[rank])


def _neighbours(counts: Ints, level: float) -> list[tuple[int, int, float]]:
    """The rows just below and above a quantile: (bin, rank within the bin, how far between)."""
    ends = np.cumsum(counts[1:])
    position = level * (ends[-1] - 1)
    neighbours = []
    for rank in (int(np.floor(position)), int(np.ceil(position))):
        bin_ = int(np.searchsorted(ends, rank, "right")) + 1
        neighbours.append((bin_, int(rank - ends[bin_ - 1] + counts[bin_]), float(position % 1)))
    return neighbours


def _window(sides: Sides, bin_: int) -> _Window:
    borders = np.concatenate([[-np.inf], sides.feature.edges, [np.inf]])
    return _Window(sides.feature.name, borders[bin_ // 2], borders[bin_ // 2 + 1])


def _fetch(rows: Rows, windows: list[_Window]) -> list[tuple[_Window, Floats, Ints]]:
    columns = {name: rows.table[name].numbers() for name in {window.feature for window in windows}}
    cells = []
    for window in windows:
        values = columns[window.feature]
        inside = np.flatnonzero((values > window.low) & (values < window.high))
        cells.append((window, values[inside], rows.codes[inside]))
    return cells
