"""From a clustering of a sample to a label for any row."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy import sparse
from sklearn.neighbors import NearestNeighbors

from clustersense._clustering.axes import Axes
from clustersense._clustering.smoothed import SmoothedSample
from clustersense._data.rows import Rows
from clustersense._utils.arrays import Floats, Ints, Points, spans
from clustersense._utils.threads import fitting
from clustersense._utils.workers import Workers

_BLOCK_ROWS = 8192
_VOTERS = 5


@dataclass(frozen=True)
class SmoothedMap:
    """Where a row lies in the cloud, without the random part of smoothing: equal rows stay equal."""

    read: Callable[[Rows], Floats]
    curves: dict[int, tuple[Floats, Floats]]  # by column: measured values, and where they go
    axes: Axes
    unit: float

    @classmethod
    def of(cls, cloud: SmoothedSample) -> Self:
        curves = {}
        for column in np.flatnonzero(cloud.informative).tolist():
            values, which = np.unique(cloud.measurements.values[:, column], return_inverse=True)
            curves[column] = (
                values,
                np.bincount(which, cloud.columns[:, column]) / np.bincount(which),
            )
        return cls(
            cloud.measurements.read,
            curves,
            cloud.axes,
            float(cloud.columns[:, cloud.informative].std()) or 1,
        )

    def __call__(self, rows: Rows) -> Floats:
        values = self.read(rows)
        placed = np.column_stack(
            [np.interp(values[:, at], *curve) for at, curve in self.curves.items()]
        )
        return (self.axes.project(np.nan_to_num(placed)) / self.unit).round(6)


@dataclass(frozen=True)
class Labeller:
    """A row takes the cluster of its nearest sampled rows. A sampled row keeps its own."""

    locate: Callable[[Rows], Points]
    sample: Points
    clusterings: Sequence[Ints]

    def label(self, rows: Rows, workers: Workers) -> list[Ints]:
        """For each clustering, every row's cluster."""
        centre = None if sparse.issparse(self.sample) else self.sample.mean(axis=0)
        search = NearestNeighbors(n_neighbors=min(_VOTERS, self.sample.shape[0]))
        search.fit(self.sample if centre is None else self.sample - centre)

        def vote(block: slice) -> list[Ints]:
            points = self.locate(rows.take(block))
            with fitting():
                distances, voters = search.kneighbors(points if centre is None else points - centre)
            weights = 1 / (distances / (distances[:, -1:] + 1e-300) + 1e-3).round(4) ** 2
            return [_winners(codes[voters], weights) for codes in self.clusterings]

        by_block = workers.map(vote, spans(len(rows), _BLOCK_ROWS), "Labelling rows")
        return [np.concatenate(parts) for parts in zip(*by_block, strict=True)]


def _winners(choices: Ints, weights: Floats) -> Ints:
    support = np.einsum("rab,rb->ra", choices[:, :, None] == choices[:, None, :], weights)
    return np.asarray(choices[np.arange(len(choices)), support.argmax(axis=1)], dtype=np.int32)
