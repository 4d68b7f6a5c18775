"""Small problems whose groups are not alike: near and far, tight and diffuse, large and tiny."""

import numpy as np
from scipy import stats

from benchmarks.problems.parts import log_uniform, rotation, sizes, stack
from benchmarks.tables import Rng
from clustersense._utils.arrays import Floats, Ints


def near_and_far(rng: Rng, n: int) -> tuple[Floats, Ints]:
    """Some groups touch while others lie far off, and one of those may be tiny."""
    k, width = int(rng.choice([3, 3, 3, 4, 4, 5, 6])), int(rng.choice([2, 2, 3, 4, 4, 6, 10]))
    steps = np.where(
        rng.permutation(k - 1) % 2, rng.uniform(6, 14, k - 1), rng.uniform(2.8, 4.8, k - 1)
    )
    directions = rng.normal(size=(k - 1, width)) + rng.uniform(0.5, 3) * rng.normal(size=width)
    centres = np.cumsum(
        [np.zeros(width), *(directions * (steps / np.linalg.norm(directions, axis=1))[:, None])],
        axis=0,
    )
    counts = sizes(rng, n, k)
    if rng.random() < 0.25 and steps[-1] > 6:
        counts[-1] = rng.integers(5, 12)
    clusters = [
        rng.normal(size=(c, width)) * np.exp(rng.normal(size=width) * 0.2) + centre
        for c, centre in zip(counts, centres, strict=True)
    ]
    points, truth = stack(clusters)
    return points @ rotation(rng, width) * np.exp(
        rng.normal(size=width) * rng.choice([0, 0.5])
    ) @ rotation(rng, width), truth


def tight_and_diffuse(rng: Rng, n: int) -> tuple[Floats, Ints]:
    """Classes that each lie along their own few directions, with spreads that differ severalfold."""
    k, width = int(rng.choice([2, 2, 2, 3, 3, 4, 6])), int(log_uniform(rng, 3, 50))
    clusters = []
    for count in sizes(rng, n, k):
        hidden = rng.normal(size=(count, rng.integers(1, 4))) * np.exp(
            rng.normal(size=(count, 1)) * rng.uniform(0, 0.5)
        )
        hidden = np.hstack([hidden, np.sin(hidden * rng.uniform(0.5, 2)) * rng.random()])
        own = hidden @ rng.normal(size=(hidden.shape[1], width)) * rng.uniform(0.2, 0.8)
        blur = (
            rng.normal(size=own.shape)
            * log_uniform(rng, 0.1, 1.2)
            * np.exp(rng.normal(size=(count, 1)) * 0.4)
        )
        clusters.append(own + blur + rng.normal(size=width) * rng.uniform(1, 4) / width**0.4)
    points, truth = stack(clusters)
    return stats.zscore(np.tanh(points / 2) if rng.random() < 0.3 else points), truth
