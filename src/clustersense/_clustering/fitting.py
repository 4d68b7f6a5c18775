"""Fitting one clusterer to a whole dataset."""

import numpy as np

from clustersense._clustering.clusterers import Clusterer, Failure
from clustersense._data.checks import whole_number
from clustersense._data.dataset import Dataset
from clustersense._stats.neighbours import nearest_rows
from clustersense._utils.arrays import Ints, Points, spans
from clustersense._utils.errors import InputError
from clustersense._utils.threads import fitting

RESTARTS = 10
_BLOCK_ROWS = 16_384


def fit_dataset(dataset: Dataset, clusterer: Clusterer, k: int | None) -> Ints:
    """Every row's cluster. Here a failure is bad input, since nothing else could be reported."""
    n_rows = len(dataset.rows)
    if k is not None and not clusterer.takes_k:
        raise InputError(f"{clusterer.name} finds its own number of clusters, so it takes no k.")
    if k is not None and whole_number("k", k, 1) > n_rows:
        raise InputError(f"k={k} is more than the {n_rows:,} rows.")
    points = dataset.space.points(dataset.sample(clusterer.most_rows or n_rows))
    with fitting():
        codes = clusterer.fit(points, k, dataset.random_state, RESTARTS)
    if isinstance(codes, Failure):
        raise InputError(f"{clusterer.name} failed on this data: {codes.reason}")
    return codes if len(codes) == n_rows else codes[nearest_in_sample(dataset, points)]


def nearest_in_sample(dataset: Dataset, sample: Points) -> Ints:
    """For every row, the nearest of the sampled points."""

    def nearest(block: slice) -> Ints:
        with fitting():
            return nearest_rows(sample, dataset.space.points(dataset.rows.take(block)))

    blocks = spans(len(dataset.rows), _BLOCK_ROWS)
    return np.concatenate(list(dataset.workers.map(nearest, blocks, "Labelling rows")))
