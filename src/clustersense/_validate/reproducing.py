"""Given only labels: which built-in family could have made them?"""

from typing import NamedTuple

import numpy as np

from clustersense import _defaults as defaults
from clustersense._clustering.clusterers import KMEANS, Clusterer, Failure, built_in
from clustersense._clustering.families import Family, named_families
from clustersense._data.dataset import Dataset
from clustersense._data.rows import Rows
from clustersense._data.sampling import random_rows
from clustersense._spaces.axes import dense
from clustersense._stats.crosstab import cross_table
from clustersense._utils.arrays import Floats, Ints
from clustersense.metrics._pairs import adjusted_rand


class Reproduction(NamedTuple):
    clusterer: Clusterer
    ari: float
    overlaps: Floats  # per cluster: the Jaccard index with its best match


def best_family(dataset: Dataset) -> Reproduction:
    """The simplest family that does about as well as any."""
    sample, k = dataset.sample(defaults.REFIT_ROWS), dataset.partition.k
    best = Reproduction(KMEANS, -1.0, np.zeros(k))
    for family in named_families():
        rows, refit = _refit(family, dataset, sample)
        if isinstance(refit, Failure):
            continue
        # The table leaves out negative codes, but the refit's noise must count as a cluster.
        table = cross_table(sample.codes[rows], refit + 1, (k, int(refit.max()) + 2))
        ari = adjusted_rand(table)
        if ari > best.ari + defaults.REFIT_ARI_MARGIN:
            shared = table.dense()
            overlaps = shared / np.maximum(table.row_sums[:, None] + table.column_sums - shared, 1)
            best = Reproduction(built_in(family), ari, overlaps[:, 1:].max(axis=1, initial=0))
        if best.ari >= defaults.REFIT_GOOD_ARI:
            break
    return best


def _refit(family: Family, dataset: Dataset, sample: Rows) -> tuple[Ints, Ints | Failure]:
    """Some of the rows, and the family's labels for them. One that knows no noise never sees any."""
    algorithm, clusterer, codes = family.load(), built_in(family), sample.codes
    inputs = dense(clusterer.inputs(dataset.space, sample))
    rows = np.flatnonzero(codes >= 0) if family.takes_k else np.arange(len(codes))
    if algorithm.refine is None:
        rows = rows[
            np.sort(random_rows(len(rows), algorithm.refit_rows or len(rows), dataset.random_state))
        ]
        return rows, clusterer.fit(inputs[rows], dataset.partition.k, dataset.random_state)
    # A fresh fit might find another of its many solutions, so it starts from the labels.
    try:
        return rows, algorithm.refine(inputs[rows], codes[rows])
    except ValueError as error:  # such as too few distinct rows for a covariance
        return rows, Failure.of(error)
