"""How dense each cluster is inside and between: the parts of DBCV (Moulavi and others, 2014)."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from clustersense._data.sampling import order_by_content
from clustersense._stats.distances import TILE_ROWS
from clustersense._stats.measures import Measure
from clustersense._stats.tiles import Totals
from clustersense._utils.arrays import Floats, Ints, Points, spans
from clustersense._utils.workers import Workers

MATRIX_ROWS = 4000  # a larger cluster's distances are taken row by row, which is slower


@dataclass(frozen=True)
class Density:
    sparseness: Floats  # per cluster: the longest inner edge of its spanning tree
    separation: Floats  # per cluster: the shortest reach to another's inner rows


def cluster_density(
    points: Points, codes: Ints, measure: Measure, dimensions: int, workers: Workers
) -> Density:
    """Rows whose code is −1 are left out."""
    members = [np.flatnonzero(codes == cluster) for cluster in range(int(codes.max()) + 1)]
    trees = list(
        workers.map(
            lambda rows: _inner_tree(points, _in_own_order(points, rows), measure, dimensions),
            members,
        )
    )
    inner, cores = (np.concatenate([tree[part] for tree in trees]) for part in (0, 1))
    inner_points, owners = points[inner], codes[inner]

    def nearest_other(tile: slice) -> Floats:
        reach = np.maximum(
            _between(inner_points[tile], inner_points, measure),
            np.maximum.outer(cores, cores[tile]),
        )
        return np.asarray(np.where(owners[:, None] == owners[tile], np.inf, reach).min(axis=0))

    separation = np.full(len(members), np.inf)
    np.minimum.at(
        separation,
        owners,
        np.concatenate(list(workers.map(nearest_other, spans(len(inner), TILE_ROWS // 4)))),
    )
    return Density(np.array([tree[2] for tree in trees]), separation)


def _in_own_order(points: Points, rows: Ints) -> Ints:
    """Equal edges are told apart by position, so positions must not depend on the table's order."""
    keys = points[rows]
    if not isinstance(keys, np.ndarray):
        keys = (keys @ np.random.default_rng(0).random(keys.shape[1]))[:, None]
    return rows[order_by_content(list(keys.T[:16][::-1]))]


def _between(tile: Points, others: Points, measure: Measure, own: int | None = None) -> Floats:
    """Other rows × tile rows: with each row as a cluster of its own, the sums are the distances."""
    count = others.shape[0]
    totals = Totals.empty(tile.shape[0], count, count)
    measure.fold(tile, others, np.arange(count), totals, own)
    return totals.sums


def _inner_tree(
    points: Points, rows: Ints, measure: Measure, dimensions: int
) -> tuple[Ints, Floats, float]:
    """The rows that are no leaves of the cluster's tree, their core distances, and its sparseness."""
    own, n = points[rows], len(rows)
    cores, matrix = np.empty(n), np.empty((n, n) if n <= MATRIX_ROWS else (0, 0))
    for tile in spans(n, TILE_ROWS):
        block = _between(own[tile], own, measure, tile.start)
        cores[tile] = _core_distances(block, dimensions)
        if matrix.size:
            matrix[:, tile] = block
    parents, lengths = _spanning_tree(
        matrix.__getitem__
        if matrix.size
        else lambda row: _between(own[[row]], own, measure, row)[:, 0],
        cores,
    )
    is_inner = np.bincount(parents[1:], minlength=n) + (np.arange(n) > 0) > 1
    inner_edges = (is_inner & is_inner[parents])[1:]
    is_inner |= not is_inner.any()
    return (
        rows[is_inner],
        cores[is_inner],
        float(lengths[1:][inner_edges if inner_edges.any() else ...].max(initial=0)),
    )


def _core_distances(distances: Floats, dimensions: int) -> Floats:
    """An inverse power mean, taken relative to the nearest row so that no power can overflow."""
    apart = np.where(distances > 0, distances, np.inf)
    nearest = apart.min(axis=0)
    with np.errstate(all="ignore"):
        mean = ((nearest / apart) ** float(dimensions)).sum(axis=0) / (len(apart) - 1)
        return np.where(np.isfinite(nearest), nearest * mean ** (-1 / dimensions), 0)


def _spanning_tree(distances_from: Callable[[int], Floats], cores: Floats) -> tuple[Ints, Floats]:
    """Prim's tree under mutual reachability. Many edges tie there, and the shorter one wins."""
    n, row = len(cores), 0
    parents, lengths, keys = np.zeros(n, np.int64), np.zeros(n), np.full(n, np.iinfo(np.int64).max)
    outside, unit = np.ones(n, dtype=bool), cores.max() or 1
    for _ in range(n - 1):
        outside[row], keys[row] = False, np.iinfo(np.int64).max
        distances = distances_from(row)
        reach = np.maximum(distances, np.maximum(cores, cores[row]))
        offers = _rounded(reach / unit) << 32 | _rounded(distances / unit)
        better = np.flatnonzero((offers < keys) & outside)
        keys[better], parents[better], lengths[better] = offers[better], row, reach[better]
        row = int(keys.argmin())
    return parents, lengths


def _rounded(values: Floats) -> Ints:
    """Integers in the same order, coarse enough that rescaling the data cannot undo a tie."""
    return values.astype(np.float32).view(np.int32).astype(np.int64)
