"""The sample on which natural groups are tested for, and their borders judged."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from clustersense import _defaults as defaults
from clustersense._data.dataset import Dataset
from clustersense._spaces.axes import main_axes
from clustersense._spaces.smoothing import Smoothed, distinct_rows, smooth
from clustersense._stats.neighbours import Graph
from clustersense._utils.arrays import Floats, Ints


@dataclass(frozen=True)
class SmoothedSample(Smoothed):
    """Its ties are broken at random, so it can judge labels but must never make them."""

    positions: Ints  # the sampled rows, in an order that does not depend on the table's

    @cached_property
    def points(self) -> Floats:
        return main_axes(self.columns[:, self.informative])

    @cached_property
    def graph(self) -> Graph:
        return Graph.of(self.points, defaults.POOL_NEIGHBOURS)


def smooth_sample(dataset: Dataset) -> SmoothedSample:
    positions = dataset.representative_positions(defaults.SMOOTHED_ROWS)
    if dataset.labels_given and dataset.partition.k <= defaults.REPORT_MOST_CLUSTERS:
        positions = _with_rare_clusters(dataset, positions)
    positions = positions[distinct_rows(dataset.space, dataset.rows.take(positions))]
    smoothed = smooth(dataset.space, dataset.rows.take(positions), dataset.seed)
    return SmoothedSample(**vars(smoothed), positions=positions)


def _with_rare_clusters(dataset: Dataset, positions: Ints) -> Ints:
    """A rare cell type would have too few rows in the sample to show its border."""
    codes, least = dataset.rows.codes, defaults.SMOOTHED_ROWS_PER_CLUSTER
    sampled = np.bincount(codes[positions] + 1, minlength=dataset.partition.k + 1)[1:]
    if len(positions) == len(codes) or sampled.min() >= least:
        return positions
    others = dataset.shuffled_positions(len(codes))[len(positions) :]
    extra = (
        others[codes[others] == at][: least - sampled[at]] for at in np.flatnonzero(sampled < least)
    )
    return np.concatenate([positions, *extra])
