"""The nearest-neighbour graph."""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
from scipy import sparse
from sklearn.neighbors import NearestNeighbors

from clustersense.arrays import Floats, Ints, Points

LINKS = 10


@dataclass(frozen=True)
class Graph:
    """Each row's nearest neighbours, nearest first."""

    neighbours: Ints
    distances: Floats

    @classmethod
    def of(cls, points: Floats, count: int = LINKS) -> Self:
        search = NearestNeighbors(n_neighbors=min(count, len(points) - 1)).fit(points)
        distances, neighbours = search.kneighbors()
        return cls(neighbours, distances + 1e-9 * (distances.max() or 1))

    @cached_property
    def links(self) -> Ints:
        return np.ascontiguousarray(self.neighbours[:, :LINKS])

    @cached_property
    def density(self) -> Floats:
        """Minus the logarithm of the distance to the neighbours, smoothed over them."""
        own = -np.log(self.distances[:, :LINKS].mean(axis=1))
        return np.asarray((own + own[self.links].mean(axis=1)) / 2)

    @cached_property
    def dimension(self) -> float:
        """How many dimensions the rows fill nearby: doubling the neighbours takes 2^(1/d) the reach."""
        far = self.links.shape[1]
        growth = np.median(
            np.log2(self.distances[:, far - 1] / self.distances[:, max(far // 2 - 1, 0)])
        )
        return float(1 / np.clip(growth, 0.05, 2))

    def affinity(self, count: int = LINKS) -> Points:
        """Mutual links weigh 1. One-way links, which often bridge clusters, weigh 0.05."""
        targets = self.neighbours[:, :count]
        n, width = targets.shape
        one_way = sparse.csr_array(
            (np.ones(n * width), (np.repeat(np.arange(n), width), targets.ravel())), shape=(n, n)
        )
        return 0.05 * (one_way + one_way.T) + 0.9 * one_way.multiply(one_way.T)
