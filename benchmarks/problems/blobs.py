"""Compact clusters: round or long, dense or sparse, far apart or overlapping."""

import numpy as np

from benchmarks.problems.parts import log_uniform, rotation, sizes, spoil, stack
from benchmarks.tables import Rng
from clustersense._utils.arrays import Floats, Ints


def scattered(rng: Rng, n: int) -> tuple[Floats, Ints]:
    k = min(int(log_uniform(rng, 2, 13)), n // 15)
    return spoil(rng, *_blobs(rng, n, k, int(rng.choice([2, 2, 2, 2, 3, 3, 5, 10, 30]))))


def many(rng: Rng, n: int) -> tuple[Floats, Ints]:
    k = int(log_uniform(rng, 10, 61))
    return spoil(
        rng, *_blobs(rng, max(n, k * rng.integers(25, 100)), k, int(rng.choice([2, 2, 2, 3, 10])))
    )


def crossing(rng: Rng, n: int) -> tuple[Floats, Ints]:
    """Long clusters that cross or meet, or dense ones within a sparse one."""
    k, width = int(rng.choice([2, 2, 3, 3, 4, 5])), int(rng.choice([2, 2, 3, 5]))
    counts = sizes(rng, n, k)
    if rng.random() < 0.6:
        spreads = np.append(1, np.full(width - 1, log_uniform(rng, 0.04, 0.25)))
        centres = rng.normal(size=(k, width)) * rng.uniform(0, 1.3)
        clusters = [_draw(rng, c, width, "normal") * spreads @ rotation(rng, width) for c in counts]
    else:
        centres = rng.normal(size=(k, width)) * rng.uniform(0.6, 1.3)
        scales = np.append(1, rng.uniform(0.06, 0.25, k - 1))
        clusters = [_draw(rng, c, width, "normal") * s for c, s in zip(counts, scales, strict=True)]
    return spoil(rng, *stack([c + centre for c, centre in zip(clusters, centres, strict=True)]))


def _blobs(rng: Rng, n: int, k: int, width: int) -> tuple[Floats, Ints]:
    stretch, scale_spread = rng.choice([0, 0.25, 0.6]), rng.choice([0, 0.2, 0.6])
    tails = rng.choice(["normal", "normal", "normal", "heavy", "flat", "skewed"])
    maps = [
        np.exp(rng.normal(size=(width, 1)) * stretch + rng.normal() * scale_spread)
        * rotation(rng, width)
        for _ in range(k)
    ]
    maps = [maps[0]] * k if rng.random() < 0.2 else maps
    centres = _place(rng, np.array(maps), log_uniform(rng, 2.6, 8))
    return stack(
        [
            _draw(rng, c, width, tails) @ m + centre
            for c, m, centre in zip(sizes(rng, n, k), maps, centres, strict=True)
        ]
    )


def _draw(rng: Rng, count: int, width: int, tails: str) -> Floats:
    normal = rng.normal(size=(count, width))
    if tails == "heavy":
        return normal / np.sqrt(rng.chisquare(5, (count, 1)) / 3.5)
    if tails == "flat":
        return rng.uniform(-1.7, 1.7, (count, width))
    return (rng.gamma(4, size=(count, width)) - 4) / 2 if tails == "skewed" else normal


def _place(rng: Rng, maps: Floats, apart: float) -> Floats:
    """Centres at least `apart` standard deviations from each other, packed tightly or loosely."""
    k, width = maps.shape[:2]
    centres, reach, growth = np.zeros((1, width)), apart * 0.3, rng.choice([1.003, 1.01, 1.05])
    loosening = rng.choice([1, 1, 1.3, 2])
    while len(centres) < k:
        centre = rng.uniform(-reach, reach, width) * loosening
        lines = centres - centre
        lengths = np.linalg.norm(lines, axis=1)
        own = np.linalg.norm(lines @ maps[len(centres)].T, axis=1)
        others = np.linalg.norm(np.einsum("kij,kj->ki", maps[: len(centres)], lines), axis=1)
        if (lengths**2 >= apart * (own + others) / 2).all():
            centres = np.vstack([centres, centre])
        else:
            reach *= growth
    return centres
