"""Principal axes."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy import sparse
from sklearn.utils.extmath import randomized_svd

from clustersense._utils.arrays import Floats, Points

_SPARSE_AXES = 50


@dataclass(frozen=True)
class Axes:
    centre: Floats
    directions: Floats  # column × axis

    @classmethod
    def of(cls, points: Points, most: int) -> Self:
        """The `most` axes of greatest variance, less any along which nothing varies."""
        most = min(most, *points.shape)
        if sparse.issparse(points):
            centre, centred = np.zeros(points.shape[1]), points
        else:
            centre = points.mean(axis=0, dtype=np.float64)
            centred = points - centre
        if sparse.issparse(points) or points.shape[1] > max(300, 2 * most):
            _, spreads, axes = randomized_svd(centred, most, random_state=0)
        else:
            _, spreads, axes = np.linalg.svd(centred, full_matrices=False)
        kept = axes[: max(1, np.count_nonzero(spreads[:most] > 1e-7 * spreads[0]))]
        signs = np.sign(kept[np.arange(len(kept)), np.abs(kept).round(6).argmax(axis=1)])
        return cls(centre, kept.T * signs)

    def project(self, points: Points) -> Floats:
        centred = points if sparse.issparse(points) else points - self.centre
        return np.asarray(centred @ self.directions)


def reduce(points: Points, most: int) -> Floats:
    return Axes.of(points, most).project(points)


def dense(points: Points) -> Floats:
    """Dense points as they are, and sparse ones along their main axes."""
    return (
        reduce(points, _SPARSE_AXES) if sparse.issparse(points) else np.asarray(points, dtype=float)
    )


def unit_scale(points: Floats) -> Floats:
    """Centred, with a mean square of 1, so that a library's absolute tolerances fit any units."""
    centred = points - points.mean(axis=0)
    return np.asarray(centred / (np.sqrt(np.mean(centred**2)) or 1))
