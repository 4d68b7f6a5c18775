"""Which clusters are natural groups, and which are cuts within one?

Clusters that no real border parts are joined, as in sc-SHC (Grabski, Street and Irizarry 2023).
"""

from dataclasses import dataclass

import numpy as np
from scipy.sparse.csgraph import connected_components
from scipy.special import expit

from clustersense import _defaults as defaults
from clustersense._clustering.features import measure_candidate, table_features
from clustersense._clustering.ranking import fitted_model
from clustersense._clustering.smoothed import SmoothedSample
from clustersense._stats.neighbours import complete
from clustersense._utils.arrays import Flags, Floats, Ints


@dataclass(frozen=True)
class Groups:
    """Clusters are given by position. The other arrays have one entry per border."""

    group_of: Ints  # per cluster, counted from 0 in the order of the clusters
    pairs: Ints  # border × 2
    is_real: Flags  # the rows thin out there
    is_clear: Flags  # almost no row lies there
    chances: Floats  # that the border is real, by the network

    @classmethod
    def one(cls, k: int) -> "Groups":
        return cls(
            np.zeros(k, np.int64),
            np.empty((0, 2), np.int64),
            np.empty(0, bool),
            np.empty(0, bool),
            np.empty(0),
        )

    @property
    def members(self) -> list[list[int]]:
        return [np.flatnonzero(self.group_of == group).tolist() for group in range(self.count)]

    @property
    def count(self) -> int:
        return int(self.group_of.max()) + 1

    @property
    def are_mostly_cuts(self) -> bool:
        """Whether most clusters share their group with another, or most borders are not real."""
        is_cut = np.bincount(self.group_of)[self.group_of] > 1
        return self.count == 1 or bool(is_cut.mean() > 0.5 or self.is_real.mean() < 0.5)

    @property
    def are_all_clear(self) -> bool:
        return self.count == len(self.group_of) > 1 and bool(self.is_clear.all())


def find_groups(sample: SmoothedSample, codes: Ints, k: int) -> Groups:
    """For a table that has groups. `codes` are the sampled rows'; one in no cluster still fills its gap."""
    sizes = np.bincount(codes + 1, minlength=k + 1)[1:]
    judged = np.flatnonzero(sizes >= defaults.SEGMENT_MIN_SIZE)
    if len(judged) < 2:
        return Groups.one(k)
    numbers = np.full(k + 1, -1)
    numbers[judged] = np.arange(len(judged))
    completed = complete(sample.points, numbers[codes])
    measures = measure_candidate(
        sample.points, sample.graph, table_features(sample.points, sample.graph), completed
    )
    borders = measures.borders
    has_valley = (borders.dip < defaults.VERDICT_VALLEY_DIP) & (
        borders.dip_score > defaults.VERDICT_VALLEY_SCORE
    )
    chances = expit(fitted_model().border(measures.border_features))
    # How likely a border must be. The table has groups, so its likeliest one needs less.
    needed = np.select(
        [borders.is_clear, has_valley, chances == chances.max()],
        [-1, defaults.VERDICT_VALLEY_PROBABILITY, 0.5],
        defaults.VERDICT_BORDER_PROBABILITY,
    )
    is_real = chances > needed
    pairs = judged[np.column_stack([borders.first, borders.second])]

    joined = np.eye(k, dtype=bool)
    joined[pairs[~is_real, 0], pairs[~is_real, 1]] = True
    for cluster in np.flatnonzero(sizes < defaults.SEGMENT_MIN_SIZE):  # too small to show a border
        nearest = np.bincount(completed[codes == cluster], minlength=1).argmax()
        joined[cluster, judged[nearest]] = True
    _, group_of = connected_components(joined, directed=False)
    is_within = group_of[pairs[:, 0]] == group_of[pairs[:, 1]]
    return Groups(group_of, pairs, is_real & ~is_within, borders.is_clear & ~is_within, chances)
