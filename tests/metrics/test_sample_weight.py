import inspect

import numpy as np
import pytest
from scipy import sparse
from scipy.spatial.distance import cdist

import clustersense as cs
from clustersense import metrics

RNG = np.random.default_rng(0)
LABELS, OTHER = RNG.integers(3, size=(2, 90))
X = RNG.normal(size=(90, 3)) + LABELS[:, None]
REPEATS = RNG.integers(4, size=90)
NAMES = [
    name
    for name in metrics.__all__
    if name not in ("dbcv_score", "hybrid_scorer", "silhouette_samples")
]


@pytest.mark.parametrize("name", NAMES)
@pytest.mark.parametrize(
    "repeats", [REPEATS, REPEATS * (LABELS > 0)], ids=["some 0", "a cluster 0"]
)
def test_whole_weights_are_repeated_rows(name, repeats):
    score = getattr(metrics, name)
    first = X if "X" in inspect.signature(score).parameters else OTHER
    repeated = score(first.repeat(repeats, axis=0), LABELS.repeat(repeats))
    assert score(first, LABELS, sample_weight=repeats) == pytest.approx(repeated, rel=1e-10)


@pytest.mark.parametrize("metric", ["euclidean", "cosine", "sqeuclidean", "manhattan", "chebyshev"])
@pytest.mark.parametrize(
    "form",
    [np.asarray, sparse.csr_array, lambda x: np.tile(x, 20)],
    ids=["dense", "sparse", "wide"],
)
def test_each_rows_silhouette_is_that_of_its_repeats(metric, form):
    if metric == "chebyshev" and form is sparse.csr_array:
        pytest.skip("scikit-learn has no such distance")
    weighted = metrics.silhouette_samples(form(X), LABELS, metric=metric, sample_weight=REPEATS)
    repeated = metrics.silhouette_samples(
        form(X.repeat(REPEATS, axis=0)), LABELS.repeat(REPEATS), metric=metric
    )
    assert weighted.repeat(REPEATS) == pytest.approx(repeated, abs=1e-7)


def test_a_silhouette_worked_by_hand():
    score = metrics.silhouette_score(
        [[0], [1], [10], [11]], [0, 0, 1, 1], sample_weight=[2, 1, 1, 1]
    )
    assert score == pytest.approx(0.9204600942010199, abs=1e-14)


def test_sampling_weights_leave_each_row_out_of_its_own_mean():
    weights = np.random.default_rng(1).lognormal(size=90)
    others = weights * (1 - np.eye(90))
    means = np.array(
        [
            (cdist(X, X) * others)[:, own].sum(axis=1) / others[:, own].sum(axis=1)
            for own in np.eye(3, dtype=bool)[:, LABELS]
        ]
    )
    own = means[LABELS, np.arange(90)]
    means[LABELS, np.arange(90)] = np.inf
    widths = (means.min(axis=0) - own) / np.maximum(own, means.min(axis=0))
    expected = pytest.approx(np.average(widths, weights=weights))
    assert metrics.silhouette_score(X, LABELS, sample_weight=weights / 1000) == expected
    assert cs.evaluate(X, LABELS, weights=weights).scores["silhouette"] == expected
