"""The steps of k-means (Lloyd 1982) and its greedy seeding (Arthur and Vassilvitskii 2007).

They follow scikit-learn's, draw for draw. On a small sample its checks take far longer than the fit,
and a report makes a thousand such fits.
"""

from typing import NamedTuple

import numpy as np

from clustersense import _defaults as defaults
from clustersense._utils.arrays import Floats, Ints
from clustersense._utils.jit import inlined, kernel

# With more of both, scikit-learn's matrix products gain more than its checks cost.
_DIRECT_COLUMNS, _DIRECT_CELLS = 32, 100_000
_TIE = 1e-10  # squared distances that differ by a smaller share are equal


class Fit(NamedTuple):
    labels: Ints
    centres: Floats
    inertia: float


def lloyd(
    points: Floats,
    start: Floats,
    steps: int = defaults.KMEANS_STEPS,
    *,
    tolerance: float = 1e-4,
    weights: Floats | None = None,
) -> Fit:
    """It stops once the centres move by `tolerance` of the variance. At 0, every row is with its nearest."""
    if points.shape[1] <= _DIRECT_COLUMNS or points.size <= _DIRECT_CELLS:
        by_axis, row_weights = _by_axis(points, weights)
        centres, labels = np.array(start, np.float64, order="C"), np.full(len(points), -1)
        least_shift = tolerance * float(by_axis.var(axis=1).mean())
        scratch, sums = np.empty((2, len(points))), np.zeros((len(start), len(by_axis) + 1))
        inertia = _iterate(by_axis, row_weights, steps, least_shift, centres, labels, scratch, sums)
        if inertia >= 0:
            return Fit(labels, centres, inertia)
    return _by_scikit_learn(points, start, steps, tolerance, weights)


def seeded_centres(
    points: Floats, k: int, rng: np.random.RandomState, weights: Floats | None = None
) -> Floats:
    """k-means++: each further centre is the best of a few rows that lie far from the centres so far."""
    if k > len(points):
        raise ValueError(f"{len(points)} rows are too few for {k} clusters")
    by_axis, row_weights = _by_axis(points, weights)
    chosen = np.empty(k, np.int64)
    chosen[0] = np.searchsorted(
        np.cumsum(row_weights)[:-1], rng.random_sample() * row_weights.sum(), "right"
    )
    draws = rng.random_sample((k - 1, 2 + int(np.log(k))))
    _choose_centres(
        by_axis.T.copy(), by_axis, row_weights, draws, chosen, np.empty((3, len(points)))
    )
    return np.asarray(points[chosen])


def _by_axis(points: Floats, weights: Floats | None) -> tuple[Floats, Floats]:
    row_weights = np.ones(len(points)) if weights is None else np.array(weights, np.float64)
    return np.array(points.T, np.float64, order="C"), row_weights


def _by_scikit_learn(
    points: Floats, start: Floats, steps: int, tolerance: float, weights: Floats | None
) -> Fit:
    """It also finds a new place for a cluster that has lost its rows, and settles ties.

    Ratings and categories tie often, and then which centre wins decides the clusters.
    """
    from sklearn.cluster import KMeans

    model = KMeans(len(start), init=start, n_init=1, max_iter=steps, tol=tolerance, random_state=0)
    model.fit(points, sample_weight=weights)
    return Fit(model.labels_, model.cluster_centers_, model.inertia_)


@kernel
def _iterate(
    by_axis: Floats, weights: Floats, steps: int, least_shift: float,
    centres: Floats, labels: Ints, scratch: Floats, sums: Floats,
) -> float:  # fmt: skip
    """The inertia, or −1 at a tie or an empty cluster. The last column of `sums` holds the weights."""
    nearest, squares, width, shift = scratch[0], scratch[1], len(by_axis), np.inf
    for step in range(steps + 1):
        n_ties = 0
        for cluster in range(len(centres)):
            _squares_to(by_axis, centres, cluster, squares)
            for row in range(len(labels)):
                n_ties += (cluster > 0) & (abs(squares[row] - nearest[row]) <= _TIE * nearest[row])
                is_nearer = (cluster == 0) | (squares[row] < nearest[row])
                nearest[row] = squares[row] if is_nearer else nearest[row]
                labels[row] = cluster if is_nearer else labels[row]
        if n_ties:
            return -1.0
        if step == steps or shift <= least_shift:
            break
        for row in range(len(labels)):
            own = np.uint64(labels[row])
            for axis in range(width):
                sums[own, axis] += weights[row] * by_axis[axis, row]
            sums[own, width] += weights[row]
        shift = 0.0
        for cluster in range(len(centres)):
            if sums[cluster, width] == 0:
                return -1.0
            for axis in range(width):
                mean = sums[cluster, axis] / sums[cluster, width]
                shift += (mean - centres[cluster, axis]) * (mean - centres[cluster, axis])
                centres[cluster, axis], sums[cluster, axis] = mean, 0.0
            sums[cluster, width] = 0.0
    inertia = 0.0
    for row in range(len(labels)):
        inertia += weights[row] * nearest[row]
    return inertia


@kernel
def _choose_centres(
    points: Floats, by_axis: Floats, weights: Floats, draws: Floats, chosen: Ints, scratch: Floats
) -> None:
    nearest, squares, passed = scratch[0], scratch[1], scratch[2]
    for place in range(len(draws)):
        _squares_to(by_axis, points, chosen[place], squares)
        total = 0.0
        for row in range(len(weights)):
            nearest[row] = (
                squares[row] if place == 0 or squares[row] < nearest[row] else nearest[row]
            )
            total += weights[row] * nearest[row]
            passed[row] = total
        least = np.inf
        for trial in range(draws.shape[1]):
            candidate = np.int64(0)  # a literal would be compiled for a second time
            for row in range(len(weights) - 1):
                candidate += passed[row] < draws[place, trial] * total
            _squares_to(by_axis, points, candidate, squares)
            left = 0.0
            for row in range(len(weights)):
                left += weights[row] * (
                    squares[row] if squares[row] < nearest[row] else nearest[row]
                )
            if left < least:
                least, chosen[place + 1] = left, candidate


@inlined
def _squares_to(by_axis: Floats, points: Floats, which: int | np.int64, squares: Floats) -> None:
    for row in range(len(squares)):
        squares[row] = 0.0
    for axis in range(len(by_axis)):
        centre = points[which, axis]
        for row in range(len(squares)):
            squares[row] += (by_axis[axis, row] - centre) * (by_axis[axis, row] - centre)
