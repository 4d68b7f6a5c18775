"""Many clusterings of the same rows, compared with each other in one matrix product."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from clustersense._utils.arrays import Array, Floats, Ints

_ROWS = 1000  # an ARI is then good to about 0.02


@dataclass(frozen=True)
class Memberships:
    """The clusters of several clusterings, one after another."""

    ks: Ints
    marks: Array  # cluster × row: 1 for a member

    @classmethod
    def of(cls, clusterings: Sequence[Ints]) -> Self:
        ks = np.array([codes.max() + 1 for codes in clusterings])
        marks = [
            np.arange(k)[:, None] == codes[:_ROWS] for k, codes in zip(ks, clusterings, strict=True)
        ]
        return cls(ks, np.vstack(marks).astype(np.float32))

    @property
    def starts(self) -> Ints:
        return np.cumsum(self.ks) - self.ks

    @property
    def owners(self) -> Ints:
        """Each cluster's clustering."""
        return np.repeat(np.arange(len(self.ks)), self.ks)

    @property
    def sizes(self) -> Floats:
        return np.asarray(self.marks.sum(axis=1, dtype=float))

    def mean_over_rows(self, per_cluster: Floats) -> Floats:
        """Return, for each clustering, the mean of a figure that each row takes from its cluster."""
        return np.asarray(self._total(per_cluster * self.sizes) / self.marks.shape[1])

    def compare(self, other: Self) -> tuple[Floats, Floats]:
        """Return each clustering's ARI, and each cluster's best Jaccard index, with each of the other's."""
        shared = (self.marks @ other.marks.T).astype(float)
        unions = np.maximum(self.sizes[:, None] + other.sizes - shared, 1)
        jaccards = np.maximum.reduceat(shared / unions, other.starts, axis=1)

        in_both = other._total(self._total(_pairs(shared)).T).T
        in_own, in_other = (
            self._total(_pairs(self.sizes))[:, None],
            other._total(_pairs(other.sizes)),
        )
        by_chance = in_own * in_other / _pairs(np.array(self.marks.shape[1]))
        return (in_both - by_chance) / ((in_own + in_other) / 2 - by_chance + 1e-9), jaccards

    def _total(self, per_cluster: Floats) -> Floats:
        return np.add.reduceat(per_cluster, self.starts)


def _pairs(counts: Floats) -> Floats:
    return counts * (counts - 1) / 2
