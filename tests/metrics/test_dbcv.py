import numpy as np
import pytest
from scipy import sparse
from scipy.sparse.csgraph import minimum_spanning_tree
from scipy.spatial.distance import cdist
from sklearn.cluster import KMeans
from sklearn.datasets import make_circles

import clustersense as cs
from clustersense._stats import density
from clustersense.metrics import dbcv_score
from tests.support.checks import warnings_about
from tests.support.tables import blobs


def dbcv_written_out(X, labels):
    distances, cores, inner, sparseness = cdist(X, X), np.zeros(len(X)), {}, {}
    for cluster in set(labels) - {-1}:
        rows = np.flatnonzero(labels == cluster)
        own = distances[np.ix_(rows, rows)]
        cores[rows] = [
            np.mean(np.delete(row, at) ** -X.shape[1]) ** (-1 / X.shape[1])
            for at, row in enumerate(own)
        ]
        reach = np.maximum(own, np.maximum.outer(cores[rows], cores[rows]))
        tie_broken = reach + 1e-9 * own  # the shorter edge wins
        tree = minimum_spanning_tree(np.triu(tie_broken, 1)).toarray() > 0
        is_inner = (tree + tree.T).sum(axis=0) > 1
        inner[cluster] = rows[is_inner]
        sparseness[cluster] = reach[tree & np.outer(is_inner, is_inner)].max()
    reach, total = np.maximum(distances, np.maximum.outer(cores, cores)), 0
    for cluster, rows in inner.items():
        gap = min(
            reach[np.ix_(rows, others)].min() for other, others in inner.items() if other != cluster
        )
        total += (
            np.mean(labels == cluster) * (gap - sparseness[cluster]) / max(gap, sparseness[cluster])
        )
    return total


@pytest.mark.parametrize("columns", [2, 5, 30])
@pytest.mark.parametrize("matrix_rows", [4000, 0])
def test_equals_its_definition(columns, matrix_rows, monkeypatch):
    monkeypatch.setattr(density, "MATRIX_ROWS", matrix_rows)
    X, labels = blobs(150, columns, apart=3)
    labels[:10] = -1
    expected = dbcv_written_out(X, labels)
    assert dbcv_score(X, labels) == pytest.approx(expected, abs=1e-9)
    assert dbcv_score(sparse.csr_array(X), labels) == pytest.approx(expected, abs=1e-9)
    assert cs.evaluate(X, labels).scores["dbcv"] == pytest.approx(expected, abs=1e-9)


@pytest.mark.parametrize("columns", [2, 400])
@pytest.mark.parametrize("scale", [1, 1e-9, 3.7e6])
def test_unchanged_by_row_order_and_scale_despite_ties_and_high_powers(columns, scale):
    X, labels = blobs(200, columns)
    X, order = X.round(), np.random.default_rng(1).permutation(200)
    assert dbcv_score(X[order] * scale, labels[order]) == pytest.approx(
        dbcv_score(X, labels), abs=1e-9
    )


def test_it_prefers_rings_to_their_halves_and_says_that_silhouette_does_not():
    X, rings = make_circles(400, noise=0.02, factor=0.4, random_state=0)
    result, halves = cs.evaluate(X, rings), cs.evaluate(X, KMeans(2, random_state=0).fit_predict(X))
    assert result.scores["dbcv"] > 0.5 > 0 > halves.scores["dbcv"]
    assert result.scores["silhouette"] < halves.scores["silhouette"]
    assert warnings_about(result, "trust DBCV")
