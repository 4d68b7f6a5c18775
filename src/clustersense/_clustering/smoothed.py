"""The cloud: a sample of the table in which a gap between rows can only mean groups.

Every column is made continuous and keeps the weight that it has in the space. Columns that are
unrelated to all the others and have no valley of their own are noise, and are dropped.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.stats import chi2, rankdata

from clustersense._clustering.axes import Axes, unit_scale
from clustersense._clustering.measurements import Measurements, measure
from clustersense._clustering.smoothing import smooth
from clustersense._data.dataset import Dataset
from clustersense._stats.neighbours import Graph
from clustersense._utils.arrays import Flags, Floats, Ints

CLOUD_ROWS = 3000
_MOST_AXES = 20
_MOST_PAIRED_COLUMNS = 300


@dataclass(frozen=True)
class SmoothedSample:
    positions: Ints  # the sampled rows, in an order that does not depend on the table's
    measurements: Measurements
    columns: Floats  # row × column, smoothed
    valley_chances: dict[str, float]
    informative: Flags  # per column

    @cached_property
    def axes(self) -> Axes:
        return Axes.of(
            self.columns[:, self.informative], min(_MOST_AXES, max(3, len(self.columns) // 8))
        )

    @cached_property
    def points(self) -> Floats:
        """Rounded, so that the table's units and row order leave no trace in the last digits."""
        return unit_scale(self.axes.project(self.columns[:, self.informative])).round(6)

    @cached_property
    def graph(self) -> Graph:
        return Graph.of(self.points, 30)


def smooth_sample(dataset: Dataset, size: int = CLOUD_ROWS) -> SmoothedSample:
    positions = dataset.shuffled_positions(size)
    rng = np.random.default_rng(dataset.seed)
    measurements = measure(dataset, dataset.rows.take(positions), rng)
    smoothed = [
        smooth(values, rng, ranks_only=ranks_only)
        for values, ranks_only in zip(measurements.values.T, measurements.ranks_only, strict=True)
    ]
    columns = np.column_stack([unit_scale(column.values) for column in smoothed])
    chances = np.array([1.0 if c.valley_chance is None else c.valley_chance for c in smoothed])
    valleys = {
        name: column.valley_chance
        for name, column in zip(measurements.names, smoothed, strict=True)
        if column.valley_chance is not None
    }
    informative = _related(columns) | (chances < min(0.3, 1 / len(chances)))
    informative = informative if informative.any() else ~informative
    return SmoothedSample(
        positions, measurements, columns * measurements.weights, valleys, informative
    )


def _related(columns: Floats) -> Flags:
    """Which columns depend on another, in rank or in any pattern on a coarse grid."""
    n, width = columns.shape
    if width <= 2 or width > _MOST_PAIRED_COLUMNS or n < 40:
        return np.ones(width, dtype=bool)
    ranks = (rankdata(columns, axis=0) - 0.5) / n
    cells = int(np.clip(np.sqrt(n / 25), 3, 6))
    marks = np.eye(cells, dtype=np.float32)[(ranks * cells).astype(int)].reshape(n, -1)
    expected = np.outer(marks.sum(axis=0), marks.sum(axis=0)) / n + 1e-6
    by_grid = (
        ((marks.T @ marks - expected) ** 2 / expected)
        .reshape(width, cells, width, cells)
        .sum(axis=(1, 3))
    )
    by_rank = (n - 1) * np.corrcoef(ranks.T) ** 2
    chances = []
    for pairs, freedom in ((by_grid, (cells - 1) ** 2), (by_rank, 1)):
        np.fill_diagonal(pairs, 0)
        chances.append((width - 1) * chi2.sf(pairs.max(axis=1), freedom))  # one strong partner
        chances.append(chi2.sf(pairs.sum(axis=1), freedom * (width - 1)))  # or many weak ones
    return np.asarray(np.min(chances, axis=0) < 0.01)
