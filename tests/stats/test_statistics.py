import numpy as np
import pytest
from scipy import sparse
from scipy.spatial.distance import cdist

from clustersense._stats.crosstab import cross_table
from clustersense._stats.distances import row_distances, shared_row_distances
from clustersense._stats.measures import Measure
from clustersense._stats.moments import moments
from tests.support.checks import exactly
from tests.support.tables import blobs


@pytest.mark.parametrize("k", [5, 1100], ids=["counted", "sorted"])
def test_cross_tables_skip_unclustered_rows_and_add_up(k):
    first, second = np.random.default_rng(0).integers(-1, k, size=(2, 5000))
    expected = np.zeros((k + 1, k + 1), dtype=int)
    np.add.at(expected, (first, second), 1)
    head, tail = (cross_table(first[s], second[s], (k, k)) for s in (slice(99), slice(99, None)))
    assert np.array_equal((head + tail).dense(), expected[:k, :k])


@pytest.mark.parametrize("form", [np.array, sparse.csr_array])
@pytest.mark.parametrize("shape", [(200, 3), (2500, 900)], ids=["one chunk", "two chunks"])
def test_moments_split_the_total_sum_of_squares(form, shape):
    X, codes = blobs(*shape)
    X[X < 0], codes[:7] = 0, -1
    found = moments(form(X), codes, np.bincount(codes[7:]))
    assert found.centroids == exactly(np.array([X[codes == c].mean(axis=0) for c in range(3)]))
    assert found.within + found.between == exactly(X[7:].var(axis=0) * len(X[7:]))


@pytest.mark.parametrize("k", [3, 70])
def test_each_row_knows_its_nearest_other_cluster(k):
    X, codes = blobs(700, k=k)
    means = np.array([cdist(X[codes == c], X).mean(axis=0) for c in range(k)])
    means[codes, np.arange(700)] = np.inf
    found = row_distances(X, codes, Measure())
    assert np.array_equal(found.neighbour, means.argmin(axis=0))
    assert found.other == exactly(means.min(axis=0))


def test_one_pass_serves_several_partitions():
    X, codes = blobs(300)
    partitions = [codes, np.arange(300) % 5, np.arange(300) % 4 - 1]
    for labels, shared in zip(
        partitions, shared_row_distances(X, partitions, Measure()), strict=True
    ):
        kept = labels >= 0
        alone = row_distances(X[kept], labels[kept], Measure())
        assert shared.own[kept] == exactly(alone.own)
        assert shared.other[kept] == exactly(alone.other)
