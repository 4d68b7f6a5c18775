"""The distance-based scores of a dataset."""

from dataclasses import dataclass, field

import numpy as np

from clustersense._data.checks import check_distances
from clustersense._data.dataset import Dataset
from clustersense._evaluate.estimated_silhouette import estimate_silhouette, partition_by_partition
from clustersense._spaces import GIVEN
from clustersense._stats.density import MATRIX_ROWS, cluster_density
from clustersense._stats.distances import row_distances
from clustersense._stats.measures import Measure, Metric, choose_measure
from clustersense._stats.moments import Moments
from clustersense._stats.squares import has_shortcut, squared_row_distances
from clustersense._utils.arrays import Floats, Ints, Points
from clustersense._utils.errors import InputError
from clustersense.metrics import _internal as internal

EXACT_ROWS = 50_000
DBCV_ROWS = 10_000  # it costs many times what silhouette does, and a sample would change it
_FITTING_ROWS = 20_000


@dataclass(frozen=True)
class Geometry:
    scores: dict[str, float]
    silhouettes: Floats  # per row; NaN for a row that was not scored
    cluster_silhouettes: Floats
    intervals: dict[str, tuple[float, float]] = field(default_factory=dict)


def distance_scores(dataset: Dataset, metric: Metric, exact: bool) -> Geometry:
    is_small = dataset.partition.n_clustered <= EXACT_ROWS
    if dataset.has_all_rows and (exact or is_small or metric == "precomputed"):
        return _from_all_pairs(dataset, metric)
    measure, _ = choose_measure(
        metric, dataset.space.distance_points(dataset.sample(_FITTING_ROWS))
    )
    if dataset.has_all_rows and has_shortcut(measure):
        return _from_cluster_sums(dataset, measure)
    sizes, estimate = dataset.partition.sizes, estimate_silhouette(dataset, measure)
    per_row = _per_row(dataset, estimate.scored, estimate.widths)
    if exact:
        sums = np.sum(list(partition_by_partition(dataset, measure)), axis=0)
        return Geometry({"silhouette": float(sums.sum() / sizes.sum())}, per_row, sums / sizes)
    mean, interval = estimate.overall(sizes)
    return Geometry({"silhouette": mean}, per_row, estimate.by_cluster, {"silhouette": interval})


def _from_all_pairs(dataset: Dataset, metric: Metric) -> Geometry:
    partition, codes = dataset.partition, dataset.rows.codes
    members = np.flatnonzero(codes >= 0)
    measure, points = _measure(dataset, metric)
    distances = row_distances(
        points if len(members) == len(codes) else points[members],
        codes[members],
        measure,
        dataset.workers,
        extremes=True,
    )
    more = {"dunn": internal.dunn(distances)}
    if (
        metric != "precomputed"
        and len(members) <= DBCV_ROWS
        and partition.sizes.max() <= MATRIX_ROWS
    ):
        density = cluster_density(points, codes, measure, points.shape[1], dataset.workers)
        more["dbcv"] = internal.dbcv(density, partition.sizes, len(codes))
    return _exactly(dataset, members, internal.silhouettes(distances), more)


def _from_cluster_sums(dataset: Dataset, measure: Measure) -> Geometry:
    rows = dataset.rows.clustered()
    points = measure.prepare(dataset.space.distance_points(rows))
    widths = internal.silhouettes(
        squared_row_distances(points, rows.codes, measure, dataset.workers)
    )
    return _exactly(dataset, np.flatnonzero(dataset.rows.codes >= 0), widths, {})


def _exactly(dataset: Dataset, members: Ints, widths: Floats, more: dict[str, float]) -> Geometry:
    by_cluster = np.bincount(dataset.rows.codes[members], widths) / dataset.partition.sizes
    return Geometry(
        {"silhouette": float(widths.mean()), **more}, _per_row(dataset, members, widths), by_cluster
    )


def _per_row(dataset: Dataset, scored: Ints, widths: Floats) -> Floats:
    per_row = np.full(len(dataset.rows), np.nan)
    per_row[scored] = widths
    return per_row


def _measure(dataset: Dataset, metric: Metric) -> tuple[Measure, Points]:
    if metric == "precomputed":
        given = dataset.rows.embedding if dataset.space_kind == GIVEN else dataset.source.matrix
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
