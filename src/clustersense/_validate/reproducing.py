"""Given only labels: which built-in family could have made them?"""

from typing import NamedTuple

import numpy as np

from clustersense import _defaults as defaults
from clustersense._clustering.axes import dense
from clustersense._clustering.clusterers import KMEANS, Clusterer, Failure, built_in
from clustersense._clustering.families import Family, named_families
from clustersense._data.dataset import Dataset
from clustersense._data.sampling import random_rows
from clustersense._stats.crosstab import cross_table
from clustersense._utils.arrays import Floats, Ints
from clustersense.metrics._pairs import adjusted_rand


class Reproduction(NamedTuple):
    clusterer: Clusterer
    ari: float


def best_family(dataset: Dataset) -> Reproduction:
    """The simplest family that does about as well as any."""
    sample = dataset.sample(defaults.REFIT_ROWS)
    points = dense(dataset.space.points(sample))
    best = Reproduction(KMEANS, -1.0)
    for family in named_families():
        rows, refit = _refit(family, points, sample.codes, dataset.random_state)
        if isinstance(refit, Failure):
            continue
        # The table leaves out negative codes, but the refit's noise must count as a cluster.
        ari = adjusted_rand(cross_table(sample.codes[rows], refit + 1))
        if ari > best.ari + defaults.REFIT_ARI_MARGIN:
            best = Reproduction(built_in(family), ari)
        if best.ari >= defaults.REFIT_GOOD_ARI:
            break
    return best


def _refit(family: Family, points: Floats, codes: Ints, seed: int) -> tuple[Ints, Ints | Failure]:
    """Some of the rows, and the family's labels for them."""
    algorithm = family.load()
    if algorithm.refine is None:
        rows = np.sort(random_rows(len(codes), algorithm.refit_rows or len(codes), seed))
        return rows, built_in(family).fit(points[rows], int(codes.max()) + 1, seed)
    # A fresh fit might find another of its many solutions, so it starts from the labels.
    rows = np.flatnonzero(codes >= 0)
    try:
        return rows, algorithm.refine(points[rows], codes[rows])
    except ValueError as error:  # such as too few distinct rows for a covariance
        return rows, Failure.of(error)
