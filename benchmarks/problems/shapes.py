"""Clusters that only a gap defines: curves, rings, patches and spirals, in two or three columns."""

import numpy as np
from scipy.spatial import KDTree

from benchmarks.problems.parts import log_uniform, rotation, sizes, spoil, stack
from benchmarks.tables import Rng
from clustersense._utils.arrays import Floats, Ints


def _polar(radius: Floats | float, angle: Floats) -> Floats:
    return np.column_stack([radius * np.cos(angle), radius * np.sin(angle)])


def _along(rng: Rng, count: int) -> Floats:
    """Places along a curve: at random, thinning towards the ends, or evenly spaced."""
    style = rng.choice(3, p=[0.65, 0.2, 0.15])
    return [rng.random(count), rng.beta(2.2, 2.2, count), np.linspace(0, 1, count)][style]


def _thicken(rng: Rng, curve: Floats, width: float) -> Floats:
    if rng.random() < 0.5:
        return curve + rng.normal(size=curve.shape) * width / 2
    return curve + rng.uniform(-width, width, curve.shape)


def shape(rng: Rng, count: int, kind: str | None = None) -> Floats:
    """One shape, about 1 in radius."""
    kind = kind or rng.choice(
        ["blob", "disc", "box", "wedge", "line", "arc", "ring", "wave", "path"]
    )
    t, squash = _along(rng, count), [1, log_uniform(rng, 0.25, 1)]
    if kind == "blob":
        return rng.normal(size=(count, 2)) * 0.25 * squash
    if kind == "disc":
        return 0.7 * _polar(np.sqrt(rng.random(count)), rng.uniform(0, 2 * np.pi, count)) * squash
    if kind == "box":
        return rng.uniform(-0.7, 0.7, (count, 2)) * squash
    if kind == "wedge":
        return (
            rng.dirichlet([1, 1, 1], count)
            @ np.array([[-0.8, -0.5], [0.8, -0.5], [0, 0.9]])
            * squash
        )
    corners = rng.uniform(-1, 1, (rng.integers(3, 6), 2))
    lengths = np.append(0, np.cumsum(np.linalg.norm(np.diff(corners, axis=0), axis=1)))
    curves = {
        "line": np.column_stack([2 * t - 1, 0 * t]),
        "arc": _polar(1, t * rng.uniform(1.5, 5.5)) * [1, rng.uniform(0.6, 1)],
        "ring": _polar(1, rng.uniform(0, 2 * np.pi, count)) * [1, rng.uniform(0.6, 1)],
        "wave": np.column_stack(
            [2.6 * t - 1.3, rng.uniform(0.1, 0.4) * np.sin(t * rng.uniform(4, 14))]
        ),
        "path": np.column_stack([np.interp(t * lengths[-1], lengths, axis) for axis in corners.T]),
    }
    return _thicken(rng, curves[kind], log_uniform(rng, 0.015, 0.2))


def _spacing(points: Floats) -> float:
    return float(np.median(KDTree(points).query(points[:200], 4)[0][:, -1]))


def scattered(rng: Rng, n: int) -> tuple[Floats, Ints]:
    """Shapes packed so that the gaps are about one to three times the spacing of their rows."""
    k = max(2, min(int(log_uniform(rng, 2, 12)), n // 45))
    gap, variety, clusters = log_uniform(rng, 0.9, 3.5), rng.choice([0.1, 0.5]), []
    for count in sorted(sizes(rng, n, k), reverse=True):
        outline = shape(rng, count) * np.exp(rng.normal() * variety) * (count * k / n) ** 0.4
        clusters.append(_fit_beside(rng, outline, clusters, gap))
    points, truth = stack(clusters)
    if rng.random() < 0.15:  # a thin bridge between two of them
        start, end = (rng.choice(clusters[c]) for c in rng.choice(k, 2, replace=False))
        bridge = start + (end - start) * rng.random((len(points) // 60, 1))
        points, truth = np.vstack([points, bridge]), np.append(truth, np.full(len(bridge), -1))
    return spoil(rng, points, truth)


def _fit_beside(rng: Rng, outline: Floats, placed: list[Floats], gap: float) -> Floats:
    if not placed:
        return outline
    trees, own = [(KDTree(other), _spacing(other)) for other in placed], _spacing(outline)
    probes, reach = outline[rng.permutation(len(outline))[:500]], 0.2
    while True:
        turn, shift = rotation(rng, 2), rng.uniform(-reach, reach, 2)
        moved = probes @ turn + shift
        if all(
            np.mean(tree.query(moved)[0] < gap * (own + spacing) / 2) < 0.004
            for tree, spacing in trees
        ):
            return outline @ turn + shift
        reach *= 1.03


def interlocking(rng: Rng, n: int) -> tuple[Floats, Ints]:
    """Concentric rings or shells, spiral arms, parallel bands, hooked arcs, or a chain of rings."""
    kind = rng.choice(
        ["rings", "shells", "spirals", "bands", "hooks", "chain"],
        p=[0.25, 0.08, 0.17, 0.22, 0.2, 0.08],
    )
    k = int(rng.choice([2, 2, 2, 3, 3, 4, 5]))
    counts = np.maximum(sizes(rng, max(n, 70 * k), k), 50)
    width, turns, bend = (
        log_uniform(rng, 0.04, 0.36),
        rng.uniform(0.7, 1.6),
        rng.choice([0, 0.5, 1.5]),
    )
    length, core, clusters = rng.uniform(3, 14), rng.choice([0, 0, 0.7, 2]), []
    for at, count in enumerate(counts):
        t, around = _along(rng, count), rng.uniform(0, 2 * np.pi, count)
        directions = rng.normal(size=(count, 3))
        curves = {
            "rings": _polar(core + at, around),
            "shells": (core + at) * directions / np.linalg.norm(directions, axis=1, keepdims=True),
            "spirals": _polar(0.2 * k + 0.4 + k * turns * t, 2 * np.pi * (turns * t + at / k)),
            "bands": np.column_stack(
                [length * t, at * (1 + bend / 3) + bend * np.sin(turns * 4 * t)]
            ),
            "hooks": _polar(1.6, np.pi * t) * [1, (-1) ** at]
            + [(1.6 if k == 2 else 2.1) * at, 0.55 * (at % 2)],
            "chain": np.insert(_polar(1.3, around), 1 + at % 2, 0, axis=1)
            + 1.65 * at * np.eye(3)[0],
        }
        clusters.append(_thicken(rng, curves[kind], width))
    points, truth = stack(clusters)
    return spoil(
        rng, points @ rotation(rng, points.shape[1]) if rng.random() < 0.5 else points, truth
    )
