"""The built-in clustering families. Each does once whatever work all values of k share."""

from collections.abc import Callable
from functools import cache
from typing import TypeAlias

import numpy as np
from scipy import sparse
from scipy.cluster import hierarchy
from scipy.linalg import qr
from scipy.sparse.linalg import eigsh
from scipy.spatial.distance import pdist
from sklearn import config_context
from sklearn.cluster import HDBSCAN, KMeans
from sklearn.mixture import GaussianMixture

from clustersense._clustering.axes import reduce, unit_scale
from clustersense._stats.neighbours import LINKS, Graph
from clustersense._utils.arrays import Floats, Ints

Cut: TypeAlias = Callable[[int], Ints]  # from k to labels

_START_ROWS = 300
_MIXTURE_AXES = 15
_SMALL_MIXTURE = 1000
_SPECTRAL_AXES = 24


def ward(points: Floats, seed: int = 0, restarts: int = 0) -> Cut:
    tree = hierarchy.ward(pdist(points))  # SciPy warns of points that look like distances
    return lambda k: np.asarray(hierarchy.fcluster(tree, k, "maxclust") - 1)


def kmeans(points: Floats, seed: int, restarts: int = 0) -> Cut:
    """Start from Ward's clusters of a few rows, which beats one random start; then try `restarts`."""
    points = unit_scale(points)
    few = points[np.random.default_rng(seed).permutation(len(points))[:_START_ROWS]]
    start = ward(few)

    def cut(k: int) -> Ints:
        models = [lloyd(points, centroids(few, start(k)))]
        if restarts or models[0].n_clusters < k:
            models.append(KMeans(k, n_init=max(restarts, 1), random_state=seed).fit(points))
        return np.asarray(min(models, key=lambda model: model.inertia_).labels_)

    return cut


def lloyd(points: Floats, start: Floats, steps: int = 100) -> KMeans:
    with config_context(assume_finite=True, skip_parameter_validation=True):
        return KMeans(len(start), init=start, n_init=1, max_iter=steps, random_state=0).fit(points)


def mixture(points: Floats, seed: int, restarts: int = 0) -> Cut:
    points = mixture_space(points)
    starts = [kmeans(points, seed, restarts)]
    if len(points) <= _SMALL_MIXTURE:  # a second start finds groups that lie across the main spread
        starts.append(kmeans(points / (points.std(axis=0) + 1e-9), seed, restarts))

    def cut(k: int) -> Ints:
        models = (fit_mixture(points, start(k)) for start in starts)
        return np.asarray(max(models, key=lambda model: model.lower_bound_).predict(points))

    return cut


def mixture_space(points: Floats) -> Floats:
    """Few enough axes that each component's covariance can be estimated."""
    return unit_scale(reduce(points, min(_MIXTURE_AXES, max(2, len(points) // 15))))


def fit_mixture(
    points: Floats, labels: Ints, covariance: str = "full", steps: int = 60
) -> GaussianMixture:
    """A Gaussian mixture, started from a partition."""
    means, sizes = centroids(points, labels), np.bincount(labels)
    residuals = points - means[labels]
    ridge = 1e-4 * float(points.var(axis=0).min()) + 1e-12
    pooled = np.linalg.inv(
        residuals.T @ residuals / len(points) + 10 * ridge * np.eye(points.shape[1])
    )
    pooled = (pooled + pooled.T) / 2
    model = GaussianMixture(
        len(means),
        covariance_type=covariance,
        weights_init=sizes / sizes.sum(),
        means_init=means,
        precisions_init=pooled if covariance == "tied" else np.tile(pooled, (len(means), 1, 1)),
        reg_covar=ridge,
        max_iter=steps,
        random_state=0,
    )
    with config_context(assume_finite=True, skip_parameter_validation=True):
        return model.fit(points)


def spectral(points: Floats, seed: int, restarts: int = 0) -> Cut:
    return spectral_on(Graph.of(points), seed)


def spectral_on(graph: Graph, seed: int, links: int = LINKS) -> Cut:
    """Ng, Jordan and Weiss (2001), with the pivoted start of Damle, Minden and Ying (2019)."""
    affinity = graph.affinity(links)
    n = affinity.shape[0]
    scale = sparse.diags_array(1 / np.sqrt(affinity.sum(axis=1)))
    laplacian = (1.0001 * sparse.eye_array(n) - scale @ affinity @ scale).tocsc()

    @cache
    def eigenvectors(count: int) -> Floats:
        start = np.random.default_rng(seed).normal(size=n)
        # Factorising is quick for thin shapes, where plain iteration crawls; in many dimensions, the reverse.
        method = {"sigma": 0} if graph.dimension < 4 or n < 500 else {"which": "SA"}
        values, vectors = eigsh(laplacian, min(count, n - 1), v0=start, tol=1e-4, **method)
        return np.asarray(vectors[:, np.argsort(values)])

    def cut(k: int) -> Ints:
        vectors = eigenvectors(_SPECTRAL_AXES * -(-k // _SPECTRAL_AXES))[:, :k]
        pivots = qr(vectors.T, mode="r", pivoting=True)[1][:k]
        directions = vectors / (np.linalg.norm(vectors, axis=1, keepdims=True) + 1e-12)
        return np.asarray(lloyd(directions, directions[pivots]).labels_)

    return cut


def hdbscan(points: Floats, seed: int = 0, restarts: int = 0) -> Cut:
    """It finds its own number of clusters, and so ignores k."""
    return lambda _: dense_regions(points, max(5, len(points) // 50))


def dense_regions(points: Floats, least_rows: int) -> Ints:
    model = HDBSCAN(min_cluster_size=least_rows, min_samples=min(least_rows, LINKS), copy=True)
    return np.asarray(model.fit_predict(unit_scale(points)))


def centroids(points: Floats, labels: Ints) -> Floats:
    return np.asarray(np.eye(labels.max() + 1)[labels].T @ points / np.bincount(labels)[:, None])


def log_inertia(points: Floats, codes: Ints) -> float:
    """ln W. Any noise rows count as one more cluster."""
    groups = codes - codes.min()
    return float(np.log(((points - centroids(points, groups)[groups]) ** 2).sum() + 1e-300))
