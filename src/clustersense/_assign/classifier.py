"""A small model of the labels: each unit scores a point linearly, and the best unit's cluster wins.

Nearest centroids, logistic regression and many prototypes per cluster all take that one form.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from typing import Self

import numpy as np
from scipy import sparse
from sklearn.cluster import KMeans
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import pairwise_distances_argmin_min

from clustersense._utils.arrays import Flags, Floats, Ints, Points

_LEAST_ROWS = 5  # per prototype, so that none gives away a single row
_MOST_NUMBERS = 500_000
_GOOD_ENOUGH = 0.995
_CLEARLY_BETTER = 0.003
_ANCHORS = 8


@dataclass(frozen=True)
class Classifier:
    method: str
    weights: Floats  # unit × coordinate
    offsets: Floats
    clusters: Ints  # per unit

    def predict(self, points: Points) -> Ints:
        return np.asarray(self.clusters[(points @ self.weights.T + self.offsets).argmax(axis=1)])


@dataclass(frozen=True)
class Support:
    """Where the original rows were: near an anchor, within its cluster's reach."""

    anchors: Floats
    clusters: Ints  # per anchor
    reach: Floats  # per cluster

    @classmethod
    def of(cls, points: Points, codes: Ints) -> Self:
        anchors, clusters = prototypes(
            points, codes, _ANCHORS if _is_affordable(points, codes, _ANCHORS) else 1, 25
        )
        nearest, distances = pairwise_distances_argmin_min(points, anchors)
        owners, overall = clusters[nearest], np.quantile(distances, 0.9)
        reach = [
            np.quantile(distances[owners == c], 0.99)
            if (owners == c).sum() >= 25
            else distances.max()
            for c in range(codes.max() + 1)
        ]
        return cls(
            anchors, clusters, 1.25 * np.maximum(reach, overall / 2) + 1e-6 * np.abs(anchors).max()
        )

    def holds(self, points: Points) -> Flags:
        nearest, distances = pairwise_distances_argmin_min(points, self.anchors)
        return np.asarray(distances <= self.reach[self.clusters[nearest]])


def fit_classifier(points: Points, codes: Ints, telling: Flags) -> tuple[Classifier, float]:
    """The simplest model that does about best on held-out rows, and its agreement there.

    The rows are in random order. `telling` marks the coordinates that differ between clusters.
    """
    held_out = np.arange(len(codes)) % 4 == 3
    held_out[np.unique(codes, return_index=True)[1]] = False
    best, agreement = partial(_by_prototypes, 1, np.ones_like(telling)), -1.0
    for recipe in _recipes(points, codes, telling) if held_out.any() else []:
        score = float(
            np.mean(
                recipe(points[~held_out], codes[~held_out]).predict(points[held_out])
                == codes[held_out]
            )
        )
        if score > agreement + _CLEARLY_BETTER:
            best, agreement = partial(recipe), score
        if agreement >= _GOOD_ENOUGH:
            break
    return best(points, codes), agreement if agreement >= 0 else np.nan


def _recipes(
    points: Points, codes: Ints, telling: Flags
) -> Iterator[Callable[[Points, Ints], Classifier]]:
    yield partial(_by_prototypes, 1, np.ones_like(telling))
    yield _by_regression
    for count in (1, 6, 40):
        if _is_affordable(points, codes, count):
            yield partial(_by_prototypes, count, telling if telling.any() else ~telling)


def _is_affordable(points: Points, codes: Ints, per_cluster: int) -> bool:
    return bool(per_cluster * (codes.max() + 1) * points.shape[1] <= _MOST_NUMBERS)


def _by_prototypes(per_cluster: int, used: Flags, points: Points, codes: Ints) -> Classifier:
    centres, clusters = prototypes(points[:, used], codes, per_cluster, _LEAST_ROWS)
    weights = np.zeros((len(centres), points.shape[1]))
    weights[:, used] = centres
    return Classifier(
        "nearest centre" if per_cluster == 1 else "nearest prototype",
        weights,
        -(centres**2).sum(axis=1) / 2,
        clusters,
    )


def _by_regression(points: Points, codes: Ints) -> Classifier:
    units = np.ones(points.shape[1]) if sparse.issparse(points) else _units(points)
    model = LogisticRegression(C=100, max_iter=200).fit(
        points if sparse.issparse(points) else points / units, codes
    )
    weights, offsets = model.coef_ / units, model.intercept_
    if len(weights) == 1:  # two classes share one line
        weights, offsets = np.vstack([-weights, weights]), np.append(-offsets, offsets)
    return Classifier("logistic regression", weights, offsets, model.classes_)


def _units(points: Floats) -> Floats:
    """Rounding can give a constant column a spread, and take a tiny column's away."""
    spreads = points.std(axis=0)
    return np.asarray(spreads + ((np.ptp(points, axis=0) == 0) | (spreads == 0)))


def prototypes(points: Points, codes: Ints, most: int, least_rows: int) -> tuple[Floats, Ints]:
    """Up to `most` centres per cluster, each the mean of several rows, and each one's cluster."""
    centres, clusters = [], []
    for cluster in range(codes.max() + 1):
        own = points[codes == cluster]
        count = min(most, own.shape[0] // (2 * least_rows))
        parts = (
            KMeans(count, n_init=1, random_state=0).fit_predict(own)
            if count > 1
            else np.zeros(own.shape[0], int)
        )
        sizes = np.bincount(parts)
        for part in np.flatnonzero(sizes >= min(least_rows, sizes.max())):
            centres.append(np.asarray(own[parts == part].mean(axis=0, dtype=np.float64)).ravel())
            clusters.append(cluster)
    return np.array(centres), np.array(clusters)
