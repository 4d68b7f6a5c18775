"""How real is the border between two neighbouring clusters?"""

from dataclasses import dataclass

import numpy as np

from clustersense._stats.jit import kernel
from clustersense._stats.neighbours import Graph
from clustersense._utils.arrays import Flags, Floats, Ints

_PARTNERS = 3
# Along the line from one centre (0) to the other (1), rows are counted in cells, then smoothed.
_CELLS, _FIRST, _CELL = 56, -0.9, 0.05
_STOPS = np.linspace(-0.3, 1.3, 17)
_SMOOTHING = np.exp(
    -(((_FIRST + _CELL * (np.arange(_CELLS)[:, None] + 0.5) - _STOPS) / 0.11) ** 2) / 2
)


@dataclass(frozen=True)
class Borders:
    """One entry per pair of neighbouring clusters."""

    first: Ints
    second: Ints
    dip: Floats
    """The density in the valley between the two, over that of the lower peak: 1 is no valley."""
    dip_score: Floats
    """The depth of that valley, in standard errors."""
    waist: Floats
    """Neighbour links that cross the border, over those cut by halving the thinner cluster."""
    crossing: Floats
    """Links that cross the border, per row of the smaller cluster."""
    saddle: Floats
    """How much thinner the densest crossing is than the sparser cluster, as a log radius."""
    spacing: Floats
    """The distance between the centres, in the clusters' own standard deviations."""

    @property
    def is_clear(self) -> Flags:
        """A deep valley suits compact clusters, and a narrow waist suits any shape."""
        return (self.dip <= 0.25) | (self.waist <= 0.12)


@dataclass(frozen=True)
class Shapes:
    """Each cluster as a Gaussian."""

    sizes: Ints
    means: Floats
    scatters: Floats  # cluster × axis × axis: sums of products of deviations


def shapes(points: Floats, codes: Ints) -> Shapes:
    """Codes run from 0 to k − 1, with none unused."""
    sizes, width = np.bincount(codes), points.shape[1]
    means, scatters = np.zeros((len(sizes), width)), np.zeros((len(sizes), width, width))
    _add_moments(points, codes, sizes, means, scatters)
    return Shapes(sizes, means, scatters)


def find_borders(points: Floats, graph: Graph, codes: Ints, clusters: Shapes) -> Borders:
    k, sizes = len(clusters.sizes), clusters.sizes
    links, saddles, girths = np.zeros((k, k)), np.full((k, k), -np.inf), np.zeros(k)
    _add_links(
        graph.links,
        graph.density,
        _along_length(points, codes, clusters),
        codes,
        links,
        saddles,
        girths,
    )
    first, second = _neighbouring_pairs(links, clusters)
    counts, spacing = _count_between(points, codes, clusters, first, second)
    dip, dip_score = _valleys(counts @ _SMOOTHING)
    typical = np.bincount(codes, graph.density) / sizes
    thinnest = np.maximum(saddles[first, second], graph.density.min() - 0.5)
    return Borders(
        first, second, dip, dip_score,
        waist=(links[first, second] + 1) / (np.minimum(girths[first], girths[second]) + 5),
        crossing=links[first, second] / np.minimum(sizes[first], sizes[second]),
        saddle=np.minimum(typical[first], typical[second]) - thinnest,
        spacing=spacing,
    )  # fmt: skip


def _along_length(points: Floats, codes: Ints, clusters: Shapes) -> Floats:
    """Each row's place on its cluster's long axis, where the middle half is about −0.5 to 0.5."""
    variances, axes = np.linalg.eigh(clusters.scatters / clusters.sizes[:, None, None])
    long_axes = axes[:, :, -1] / (1.5 * np.sqrt(variances[:, -1:].clip(0)) + 1e-12)
    return np.asarray(np.einsum("ij,ij->i", points - clusters.means[codes], long_axes[codes]))


def _neighbouring_pairs(links: Floats, clusters: Shapes) -> tuple[Ints, Ints]:
    """Each cluster with its most-linked neighbours, and with the nearest centre."""
    k = len(links)
    gaps = ((clusters.means[:, None] - clusters.means) ** 2).sum(axis=2) + np.diag(
        np.full(k, np.inf)
    )
    paired = np.zeros((k, k), dtype=bool)
    np.put_along_axis(paired, np.argsort(-links, axis=1)[:, :_PARTNERS], True, axis=1)
    paired &= links > 0
    paired[np.arange(k), gaps.argmin(axis=1)] = True
    first, second = np.nonzero(np.triu(paired | paired.T, 1))
    return first, second


def _count_between(
    points: Floats, codes: Ints, clusters: Shapes, first: Ints, second: Ints
) -> tuple[Floats, Floats]:
    """Count each pair's rows along its ridge discriminant."""
    n_first, n_second, width = clusters.sizes[first], clusters.sizes[second], points.shape[1]
    n_both = n_first + n_second
    pooled = (clusters.scatters[first] + clusters.scatters[second]) / n_both[:, None, None]
    ridge = np.trace(pooled, axis1=1, axis2=2) / width * (width / n_both + 1e-4) ** 2 + 1e-12
    apart = clusters.means[second] - clusters.means[first]
    directions = np.linalg.solve(pooled + ridge[:, None, None] * np.eye(width), apart[:, :, None])[
        :, :, 0
    ]
    squared = np.einsum("ij,ij->i", directions, apart) + 1e-12
    # A row helps to choose the direction, and so seems farther from the other cluster than it is.
    pulls = np.minimum(
        0.45,
        (width - 1)
        * (1 / np.array([n_first, n_second]).T / squared[:, None] + 0.5 / n_both[:, None]),
    )
    origins = np.einsum("ij,ij->i", directions, clusters.means[first]) / squared
    counts = np.zeros((len(first), _CELLS))
    order, starts = np.argsort(codes, kind="stable"), np.append(0, np.cumsum(clusters.sizes))
    pairs = np.column_stack([first, second])
    _count_along(
        points[order],
        starts,
        pairs,
        directions / squared[:, None],
        origins,
        np.ascontiguousarray(pulls),
        counts,
    )
    return counts, np.sqrt(squared)


def _valleys(density: Floats) -> tuple[Floats, Floats]:
    """The deepest point between the centres, against the lower of the peaks on its two sides."""
    left = np.maximum.accumulate(density, axis=1)
    right = np.maximum.accumulate(density[:, ::-1], axis=1)[:, ::-1]
    between = (_STOPS > 0.15) & (_STOPS < 0.85)
    peak, floor = np.minimum(left, right)[:, between], density[:, between]
    return ((floor + 0.5) / (peak + 0.5)).min(axis=1), (
        (peak - floor) / np.sqrt(0.7 * (peak + floor) + 1)
    ).max(axis=1)


@kernel
def _add_moments(points: Floats, codes: Ints, sizes: Ints, means: Floats, scatters: Floats) -> None:
    width = points.shape[1]
    for row in range(len(codes)):
        for axis in range(width):
            means[codes[row], axis] += points[row, axis] / sizes[codes[row]]
    for row in range(len(codes)):
        mean, scatter = means[codes[row]], scatters[codes[row]]
        for i in range(width):
            deviation = points[row, i] - mean[i]
            for j in range(width):
                scatter[i, j] += deviation * (points[row, j] - mean[j])


@kernel
def _add_links(
    neighbours: Ints,
    density: Floats,
    along: Floats,
    codes: Ints,
    links: Floats,
    saddles: Floats,
    girths: Floats,
) -> None:
    for row in range(len(codes)):
        own = codes[row]
        for neighbour in neighbours[row]:
            other = codes[neighbour]
            if other == own:  # the chance that a random cut through the middle half severs it
                girths[own] += abs(
                    min(max(along[row], -0.5), 0.5) - min(max(along[neighbour], -0.5), 0.5)
                )
                continue
            links[own, other] += 1
            links[other, own] += 1
            height = max(saddles[own, other], min(density[row], density[neighbour]))
            saddles[own, other] = saddles[other, own] = height


@kernel
def _count_along(
    points: Floats,
    starts: Ints,
    pairs: Ints,
    directions: Floats,
    origins: Floats,
    pulls: Floats,
    counts: Floats,
) -> None:
    for pair in range(len(pairs)):
        for side in range(2):
            cluster = pairs[pair, side]
            shift = (1 - 2 * side) * pulls[pair, side] - origins[pair] - _FIRST
            for row in range(starts[cluster], starts[cluster + 1]):
                place = shift
                for axis in range(points.shape[1]):
                    place += points[row, axis] * directions[pair, axis]
                if 0 <= place < _CELLS * _CELL - 1e-9:
                    counts[pair, int(place / _CELL)] += 1
