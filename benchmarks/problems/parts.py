"""Steps that several families of problems share."""

import numpy as np
from scipy.spatial import KDTree
from scipy.stats import special_ortho_group

from benchmarks.tables import Rng
from clustersense._utils.arrays import Floats, Ints


def log_uniform(rng: Rng, low: float, high: float) -> float:
    return float(np.exp(rng.uniform(np.log(low), np.log(high))))


def sizes(rng: Rng, n: int, k: int) -> Ints:
    """Equal, uneven or very uneven."""
    weights = np.exp(rng.normal(size=k) * rng.choice([0, 0.4, 1.0], p=[0.4, 0.35, 0.25]))
    return np.maximum(10, n * weights / weights.sum()).astype(int)


def rotation(rng: Rng, width: int) -> Floats:
    return special_ortho_group.rvs(width, random_state=rng)


def stack(clusters: list[Floats]) -> tuple[Floats, Ints]:
    return np.vstack(clusters), np.repeat(np.arange(len(clusters)), [len(c) for c in clusters])


def spoil(rng: Rng, points: Floats, truth: Ints) -> tuple[Floats, Ints]:
    """Sometimes add background noise or outliers, round the values, or add more columns."""
    if rng.random() < 0.3:
        low, high = points.min(axis=0), points.max(axis=0)
        margin = (high - low) * rng.choice([0.03, 0.1, 0.4])
        count = int(len(points) * log_uniform(rng, 0.01, 0.35))
        noise = rng.uniform(low - margin, high + margin, (count, len(low)))
        points, truth = np.vstack([points, noise]), np.append(truth, np.full(count, -1))
    spacing = np.median(KDTree(points).query(points[:300], 6)[0][:, -1])
    if rng.random() < 0.08:
        extra = (
            rng.normal(size=(len(points), rng.integers(1, 12))) * spacing * rng.uniform(0.1, 0.6)
        )
        points = np.hstack([points, extra]) @ rotation(rng, points.shape[1] + extra.shape[1])
    if rng.random() < 0.08:
        irrelevant = rng.normal(size=(len(points), rng.integers(1, 10))) * points.std(axis=0).mean()
        points = np.hstack([points, irrelevant])
    if rng.random() < 0.15:
        step = spacing * rng.uniform(0.1, 0.6)
        points = (points / step).round() * step
    return points - points.min(axis=0) * rng.choice([0, 1.2]), truth
