"""The distance-based scores of a dataset."""

from dataclasses import dataclass, field

import numpy as np

from clustersense.arrays import Floats, Points
from clustersense.data.checks import check_distances
from clustersense.data.dataset import Dataset
from clustersense.data.labels import Partition
from clustersense.errors import InputError
from clustersense.metrics import internal
from clustersense.stats.density import MATRIX_ROWS, cluster_density
from clustersense.stats.distances import row_distances
from clustersense.stats.measures import Measure, Metric, choose_measure
from clustersense.stats.moments import Moments

DBCV_ROWS = 10_000


@dataclass(frozen=True)
class Geometry:
    scores: dict[str, float]
    silhouettes: Floats  # per row; NaN for a row that was not scored
    cluster_silhouettes: Floats
    intervals: dict[str, tuple[float, float]] = field(default_factory=dict)


def distance_scores(dataset: Dataset, metric: Metric) -> Geometry:
    """Silhouette and Dunn, from one pass over the pairs of clustered rows."""
    members = np.flatnonzero(dataset.rows.codes >= 0)
    codes = dataset.rows.codes[members]
    measure, points = _measure(dataset, metric)
    distances = row_distances(points[members], codes, measure, dataset.workers)
    widths = internal.silhouettes(distances)
    per_row = np.full(len(dataset.rows), np.nan)
    per_row[members] = widths
    scores = {"silhouette": float(widths.mean()), "dunn": internal.dunn(distances)}
    if metric != "precomputed" and is_small_enough_for_dbcv(dataset.partition):
        density = cluster_density(
            points, dataset.rows.codes, measure, points.shape[1], dataset.workers
        )
        scores["dbcv"] = internal.dbcv(density, dataset.partition.sizes, len(per_row))
    return Geometry(scores, per_row, np.bincount(codes, widths) / dataset.partition.sizes)


def is_small_enough_for_dbcv(partition: Partition) -> bool:
    """It costs many times what silhouette does, and a sample would change it."""
    return bool(partition.n_clustered <= DBCV_ROWS and partition.sizes.max() <= MATRIX_ROWS)


def _measure(dataset: Dataset, metric: Metric) -> tuple[Measure, Points]:
    if metric == "precomputed":
        given = dataset.rows.embedding if dataset.space_name == "given" else dataset.source.matrix
        if given is None:
            raise InputError(
                "With metric='precomputed', pass the distances as an array, in data or space=."
            )
        return choose_measure(metric, check_distances(given, "the matrix"))
    return choose_measure(metric, dataset.space.distance_points(dataset.rows))


def centroid_scores(moments: Moments) -> dict[str, float]:
    scores = {"inertia": internal.inertia(moments)}
    if 1 < len(moments.sizes) < moments.sizes.sum():
        scores["davies_bouldin"] = internal.davies_bouldin(moments)
        scores["calinski_harabasz"] = internal.calinski_harabasz(moments)
    return scores


def metric_for(dataset: Dataset, metric: Metric) -> Metric:
    """Gower is a space and a metric in one."""
    if dataset.space_name == "gower" and metric not in ("euclidean", "gower"):
        raise InputError(f"space='gower' has its own distance, so metric={metric!r} cannot apply.")
    if metric == "gower" and dataset.space_name != "gower":
        raise InputError("For Gower distance, pass space='gower'.")
    return "gower" if dataset.space_name == "gower" else metric
