"""A two-dimensional view of a sample of the rows."""

from dataclasses import dataclass

import numpy as np
from scipy import sparse

from clustersense._clustering.smoothed import SmoothedSample
from clustersense._data.dataset import Dataset
from clustersense._data.sampling import random_state
from clustersense._utils.arrays import Floats, Ints, Points

_SHOWN_ROWS = 1500


@dataclass(frozen=True)
class Projection:
    points: Floats  # row × 2
    codes: Ints
    variance_share: float
    axes: tuple[str, str] | None = None  # set when the axes are simply the two columns


def project(dataset: Dataset) -> Projection:
    """The first two principal components. They ignore the labels, and so cannot flatter them."""
    sample, columns = dataset.sample(_SHOWN_ROWS), dataset.space.columns
    if len(columns) == 2 and all(sample.table[name].kind == "number" for name in columns):
        points = np.column_stack([sample.table[name].numbers() for name in columns])
        return Projection(points, sample.codes, 1.0, (columns[0], columns[1]))
    components, share = _principal_components(dataset.space.points(sample), dataset.seed)
    if components.shape[1] < 2:  # spread a line out, so that its rows can be seen
        jitter = np.random.default_rng(dataset.seed).uniform(size=(len(components), 2))
        components = np.column_stack([components, jitter])[:, :2]
    return Projection(components, sample.codes, share)


def project_cloud(cloud: SmoothedSample, codes: Ints) -> Projection:
    points, variances = cloud.points[:_SHOWN_ROWS], cloud.points.var(axis=0)
    flat = np.column_stack([points, np.arange(len(points))])[:, :2]
    return Projection(
        flat, codes[:_SHOWN_ROWS], float(variances[:2].sum() / (variances.sum() or 1))
    )


def _principal_components(points: Points, seed: int) -> tuple[Floats, float]:
    from sklearn.decomposition import PCA

    count = min(2, *(size - sparse.issparse(points) for size in points.shape))
    spread = points.max(axis=0) - points.min(axis=0)
    if count < 1 or spread.max() ** 2 == 0:  # a tiny spread has no variance
        return np.empty((points.shape[0], 0)), 0.0
    solver = "arpack" if sparse.issparse(points) else "randomized"
    analysis = PCA(count, svd_solver=solver, random_state=random_state(seed))
    return analysis.fit_transform(points), float(analysis.explained_variance_ratio_.sum())
