"""scikit-learn-style functions that score a clustering of points, taken exactly as given."""

from typing import Any

import numpy as np

from clustersense._data.checks import as_points, check_distances, check_length, whole_number
from clustersense._data.labels import partition_rows, strict_codes
from clustersense._load import load
from clustersense._spaces import kind_with_metric
from clustersense._stats.density import cluster_density
from clustersense._stats.distances import RowDistances, row_distances
from clustersense._stats.measures import Metric, choose_measure, is_precomputed
from clustersense._stats.moments import Moments, moments
from clustersense._stats.squares import has_shortcut, squared_row_distances
from clustersense._utils.arrays import Floats, Ints, Points
from clustersense._utils.errors import InputError
from clustersense._utils.workers import Workers
from clustersense.metrics import _internal as internal


def silhouette_samples(X: Any, labels: Any, *, metric: Metric = "euclidean", **kwds: Any) -> Floats:
    """Each row's silhouette, from −1 to 1. `metric` is any of scikit-learn's, or "gower"."""
    points = _points(X, metric)
    return internal.silhouettes(
        _distances(points, cluster_codes(labels, points.shape[0]), metric, kwds)
    )


def silhouette_score(
    X: Any,
    labels: Any,
    *,
    metric: Metric = "euclidean",
    sample_size: int | None = None,
    random_state: Any = None,
    **kwds: Any,
) -> float:
    """The mean silhouette. It is exact unless `sample_size` is given."""
    points = _points(X, metric)
    codes = cluster_codes(labels, points.shape[0])
    if sample_size is not None:
        rows = _sample(codes, whole_number("sample_size", sample_size, 1), random_state)
        points, codes = (
            points[rows][:, rows] if metric == "precomputed" else points[rows],
            codes[rows],
        )
    return float(internal.silhouettes(_distances(points, codes, metric, kwds)).mean())


def dunn_score(X: Any, labels: Any, *, metric: Metric = "euclidean", **kwds: Any) -> float:
    """The narrowest gap between clusters over the widest cluster. Higher is better."""
    points = _points(X, metric)
    return internal.dunn(
        _distances(points, cluster_codes(labels, points.shape[0]), metric, kwds, extremes=True)
    )


def dbcv_score(
    X: Any, labels: Any, *, metric: Metric = "euclidean", dimensions: int | None = None
) -> float:
    """Density-based validity, from −1 to 1. It is fair to any shape, and takes −1 as noise.

    `dimensions` is the number of columns; give it with precomputed distances.
    """
    points = _points(X, metric)
    check_length("labels", len(strict_codes(labels, "labels")[0]), points.shape[0], of="X")
    codes, partition = partition_rows(labels)
    if partition.k < 2:
        raise InputError(
            f"Number of labels is {partition.k}, besides noise. DBCV needs at least 2 clusters."
        )
    if dimensions is None and metric == "precomputed":
        raise InputError(
            "With precomputed distances, pass dimensions=, the number of columns behind them."
        )
    dimensions = (
        points.shape[1] if dimensions is None else whole_number("dimensions", dimensions, 1)
    )
    measure, prepared = choose_measure(metric, points)
    density = cluster_density(prepared, codes, measure, dimensions, Workers())
    return internal.dbcv(density, partition.sizes, len(codes))


def davies_bouldin_score(X: Any, labels: Any) -> float:
    """How much each cluster overlaps its worst neighbour, on average. Lower is better."""
    points = as_points(X)
    return internal.davies_bouldin(_moments(points, cluster_codes(labels, points.shape[0])))


def calinski_harabasz_score(X: Any, labels: Any) -> float:
    """Variance between clusters over variance within them. Higher is better."""
    points = as_points(X)
    return internal.calinski_harabasz(_moments(points, cluster_codes(labels, points.shape[0])))


def inertia(X: Any, labels: Any) -> float:
    """The sum of squared distances from each row to its cluster's centroid."""
    points = as_points(X)
    codes, _ = strict_codes(labels, "labels")
    check_length("labels", len(codes), points.shape[0], of="X")
    return internal.inertia(_moments(points, codes))


def cluster_codes(labels: Any, n_rows: int) -> Ints:
    codes, k = strict_codes(labels, "labels")
    check_length("labels", len(codes), n_rows, of="X")
    if not 1 < k < n_rows:
        raise InputError(
            f"Number of labels is {k}. This score needs from 2 clusters to one fewer than the "
            f"{n_rows} rows."
        )
    return codes


def _points(X: Any, metric: Metric) -> Points:
    if is_precomputed(metric):
        return check_distances(X, "X")
    if kind := kind_with_metric(metric):
        dataset = load(X, space=kind.name)
        return dataset.space.distance_points(dataset.rows)
    return as_points(X, gaps=metric == "nan_euclidean")


def _distances(
    points: Points, codes: Ints, metric: Metric, options: dict[str, Any], *, extremes: bool = False
) -> RowDistances:
    workers = Workers(options.pop("n_jobs", None))
    options.pop("working_memory", None)
    measure, prepared = choose_measure(metric, points, **options)
    if has_shortcut(measure) and not extremes:
        return squared_row_distances(prepared, codes, measure, workers)
    return row_distances(prepared, codes, measure, workers, extremes=extremes)


def _moments(points: Points, codes: Ints) -> Moments:
    return moments(points, codes, np.bincount(codes), Workers())


def _sample(codes: Ints, size: int, random_state: Any) -> Ints:
    """The rows that scikit-learn would draw, and enough more that every cluster has two."""
    shuffled = _generator(random_state).permutation(len(codes))
    keep = np.arange(len(codes)) < size
    sizes = np.bincount(codes)
    by_cluster = np.argsort(codes[shuffled], kind="stable")
    rank_in_cluster = np.arange(len(codes)) - np.repeat(np.cumsum(sizes) - sizes, sizes)
    keep[by_cluster[rank_in_cluster < 2]] = True
    return np.asarray(shuffled[keep])


def _generator(random_state: Any) -> Any:
    from sklearn.utils import check_random_state

    if isinstance(random_state, np.random.Generator):
        return random_state
    try:
        return check_random_state(random_state)
    except ValueError as error:
        raise InputError(f"random_state must be a seed or a generator: {error}.") from None
