"""How dense each cluster is inside and between: the parts of DBCV (Moulavi and others, 2014)."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from clustersense import _defaults as defaults
from clustersense._data.sampling import order_by_content
from clustersense._stats.distances import TILE_ROWS
from clustersense._stats.measures import Measure
from clustersense._stats.tiles import Totals
from clustersense._utils.arrays import Floats, Ints, Points, spans
from clustersense._utils.workers import Workers

MATRIX_ROWS = defaults.DBCV_CLUSTER_ROWS  # so `evaluate` never takes the slower route


@dataclass(frozen=True)
class Density:
    sparseness: Floats  # per cluster: the longest inner edge of its spanning tree
    separation: Floats  # per cluster: the shortest reach to another's inner rows
    sizes: Ints
    n_rows: int  # those in no cluster too


class _InnerTree(NamedTuple):
    """A cluster's spanning tree, without its leaves."""

    rows: Ints
    core_distances: Floats
    sparseness: float


def cluster_density(
    points: Points, codes: Ints, measure: Measure, dimensions: int, workers: Workers
) -> Density:
    """Rows whose code is −1 are left out."""
    members = [np.flatnonzero(codes == cluster) for cluster in range(int(codes.max()) + 1)]

    def tree_of(rows: Ints) -> _InnerTree:
        return _inner_tree(points, _in_own_order(points, rows), measure, dimensions)

    trees = list(workers.map(tree_of, members))
    inner = np.concatenate([tree.rows for tree in trees])
    cores = np.concatenate([tree.core_distances for tree in trees])
    inner_points, owners = points[inner], codes[inner]

    def nearest_other(tile: slice) -> Floats:
        distances = _between(inner_points[tile], inner_points, measure)
        reach = np.maximum(distances, np.maximum.outer(cores, cores[tile]))
        return np.asarray(np.where(owners[:, None] == owners[tile], np.inf, reach).min(axis=0))

    by_tile = workers.map(nearest_other, spans(len(inner), TILE_ROWS // 4))
    separation = np.full(len(members), np.inf)
    np.minimum.at(separation, owners, np.concatenate(list(by_tile)))
    sparseness = np.array([tree.sparseness for tree in trees])
    sizes = np.array([len(rows) for rows in members])
    return Density(sparseness, separation, sizes, len(codes))


def _in_own_order(points: Points, rows: Ints) -> Ints:
    """Equal edges are told apart by position, so positions must not depend on the table's order."""
    keys = points[rows]
    if not isinstance(keys, np.ndarray):  # sparse rows are ordered along one fixed direction
        keys = (keys @ np.random.default_rng(0).random(keys.shape[1]))[:, None]
    return rows[order_by_content(list(keys.T[:16][::-1]))]


def _between(tile: Points, others: Points, measure: Measure, own: int | None = None) -> Floats:
    """Other rows × tile rows: with each row as a cluster of its own, the sums are the distances."""
    count = others.shape[0]
    totals = Totals.empty(tile.shape[0], count, count)
    measure.fold(tile, others, np.arange(count), totals, own)
    return totals.sums


def _inner_tree(points: Points, rows: Ints, measure: Measure, dimensions: int) -> _InnerTree:
    own, n = points[rows], len(rows)
    # A cluster too large for a matrix has its distances taken again, row by row, which is slower.
    matrix = np.empty((n, n)) if n <= MATRIX_ROWS else None
    cores = np.empty(n)
    for tile in spans(n, TILE_ROWS):
        block = _between(own[tile], own, measure, tile.start)
        cores[tile] = _core_distances(block, dimensions)
        if matrix is not None:
            matrix[:, tile] = block

    def measure_from(row: int) -> Floats:
        return _between(own[[row]], own, measure, row)[:, 0]

    parents, lengths = _spanning_tree(measure_from if matrix is None else matrix.__getitem__, cores)

    # Row 0 is the root. Each other row has one edge, to its parent.
    degrees = np.bincount(parents[1:], minlength=n)
    degrees[1:] += 1
    is_inner = degrees > 1
    is_inner_edge = (is_inner & is_inner[parents])[1:]

    # A tree too small to have inner edges, or inner rows, is taken whole.
    if not is_inner_edge.any():
        is_inner_edge[:] = True
    if not is_inner.any():
        is_inner[:] = True
    sparseness = float(lengths[1:][is_inner_edge].max(initial=0))
    return _InnerTree(rows[is_inner], cores[is_inner], sparseness)


def _core_distances(distances: Floats, dimensions: int) -> Floats:
    """An inverse power mean, taken relative to the nearest row so that no power can overflow."""
    apart = np.where(distances > 0, distances, np.inf)
    nearest = apart.min(axis=0)
    with np.errstate(all="ignore"):
        mean = ((nearest / apart) ** float(dimensions)).sum(axis=0) / (len(apart) - 1)
        return np.where(np.isfinite(nearest), nearest * mean ** (-1 / dimensions), 0)


def _spanning_tree(distances_from: Callable[[int], Floats], cores: Floats) -> tuple[Ints, Floats]:
    """Prim's tree under mutual reachability. Many edges tie there, and the shorter one wins."""
    n = len(cores)
    parents, lengths = np.zeros(n, np.int64), np.zeros(n)
    keys = np.full(n, np.iinfo(np.int64).max)  # each row's best edge to the tree so far
    outside = np.ones(n, dtype=bool)
    unit = cores.max() or 1
    row = 0
    for _ in range(n - 1):
        outside[row], keys[row] = False, np.iinfo(np.int64).max
        distances = distances_from(row)
        reach = np.maximum(distances, np.maximum(cores, cores[row]))
        # One integer sorts by reach first and by distance second.
        offers = _rounded(reach / unit) << 32 | _rounded(distances / unit)
        better = np.flatnonzero((offers < keys) & outside)
        keys[better], parents[better], lengths[better] = offers[better], row, reach[better]
        row = int(keys.argmin())
    return parents, lengths


def _rounded(values: Floats) -> Ints:
    """Integers in the same order, coarse enough that rescaling the data cannot undo a tie."""
    return values.astype(np.float32).view(np.int32).astype(np.int64)
