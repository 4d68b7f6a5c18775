"""From a clustering of a sample to a label for any row."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy import sparse
from sklearn.neighbors import NearestNeighbors

from clustersense import _defaults as defaults
from clustersense._clustering.axes import Axes
from clustersense._clustering.smoothing import SmoothedSample
from clustersense._data.rows import Rows
from clustersense._utils.arrays import Floats, Ints, Points, spans
from clustersense._utils.threads import fitting
from clustersense._utils.workers import Workers

_BLOCK_ROWS = 8192


@dataclass(frozen=True)
class SmoothedMap:
    """Places a row among the smoothed sample, without the random part: equal rows stay equal."""

    read: Callable[[Rows], Floats]
    curves: dict[int, tuple[Floats, Floats]]  # by column: measured values, and where they go
    axes: Axes
    unit: float

    @classmethod
    def of(cls, sample: SmoothedSample) -> Self:
        curves = {}
        for column in np.flatnonzero(sample.informative).tolist():
            values, which = np.unique(sample.measurements.values[:, column], return_inverse=True)
            mean_places = np.bincount(which, sample.columns[:, column]) / np.bincount(which)
            curves[column] = values, mean_places
        spread = float(sample.columns[:, sample.informative].std())
        return cls(sample.measurements.read, curves, sample.axes, unit=spread or 1)

    def __call__(self, rows: Rows) -> Floats:
        values = self.read(rows)
        columns = [np.interp(values[:, at], *curve) for at, curve in self.curves.items()]
        points = self.axes.project(np.nan_to_num(np.column_stack(columns))) / self.unit
        return points.round(6)  # BLAS rounds by a row's place, which must not break a tie


@dataclass(frozen=True)
class Labeller:
    """A row takes the cluster of its nearest sampled rows. A sampled row keeps its own."""

    locate: Callable[[Rows], Points]
    sample: Points
    clusterings: Sequence[Ints]

    def label(self, rows: Rows, workers: Workers) -> list[Ints]:
        """For each clustering, every row's cluster."""
        # Centring keeps the digits of points far from the origin, but would fill a sparse matrix.
        centre = None if sparse.issparse(self.sample) else self.sample.mean(axis=0)

        def centred(points: Points) -> Points:
            return points if centre is None else points - centre

        n_neighbours = min(defaults.LABELLING_NEIGHBOURS, self.sample.shape[0])
        search = NearestNeighbors(n_neighbors=n_neighbours).fit(centred(self.sample))

        def vote(block: slice) -> list[Ints]:
            points = self.locate(rows.take(block))
            with fitting():
                distances, neighbours = search.kneighbors(centred(points))
            weights = _vote_weights(distances)
            return [_winners(codes[neighbours], weights) for codes in self.clusterings]

        by_block = workers.map(vote, spans(len(rows), _BLOCK_ROWS), "Labelling rows")
        return [np.concatenate(parts) for parts in zip(*by_block, strict=True)]


def _vote_weights(distances: Floats) -> Floats:
    """Inverse squares, so that a neighbour at no distance outvotes the rest."""
    relative = distances / (distances[:, -1:] + 1e-300)
    return np.asarray(1 / (relative + 1e-3).round(4) ** 2)


def _winners(choices: Ints, weights: Floats) -> Ints:
    """Per row, the choice with the most weight. Both arrays are row × neighbour."""
    agree = choices[:, :, None] == choices[:, None, :]
    support = np.einsum("rab,rb->ra", agree, weights)
    return np.asarray(choices[np.arange(len(choices)), support.argmax(axis=1)], dtype=np.int32)
