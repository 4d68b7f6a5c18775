"""What the ranking knows about a candidate: first about each border, then about the whole."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy.sparse.csgraph import minimum_spanning_tree
from scipy.special import expit

from clustersense._clustering.borders import Borders, Shapes, find_borders, shapes
from clustersense._clustering.pool import Proposal
from clustersense._stats.distances import shared_row_distances
from clustersense._stats.jit import kernel
from clustersense._stats.measures import Measure
from clustersense._stats.neighbours import Graph
from clustersense._utils.arrays import Floats, Ints
from clustersense.metrics._internal import silhouettes

_COMPARED_ROWS = 700
_LIKELIHOOD_AXES = 12
_FAMILIES = (
    "k-means",
    "Ward",
    "Gaussian mixture",
    "tied Gaussian mixture",
    "spectral",
    "density peaks",
    "HDBSCAN",
)


class Inspection(NamedTuple):
    """One candidate, looked at alone."""

    sizes: Ints
    borders: Borders
    about_borders: Floats  # border × measure
    about_fit: Floats


def about_table(points: Floats, graph: Graph) -> Floats:
    """Rows, axes, the dimension that the rows locally fill, and how uneven their density is."""
    low, middle, high = np.quantile(graph.density, [0.05, 0.5, 0.95])
    sizes = np.log([len(points), points.shape[1], graph.dimension])
    return np.array([*sizes, min(middle - low, 3), min(high - middle, 3)])


def inspect(points: Floats, graph: Graph, table: Floats, codes: Ints) -> Inspection:
    clusters = shapes(points, codes)
    borders = find_borders(points, graph, codes, clusters)
    sizes = clusters.sizes[borders.first], clusters.sizes[borders.second]
    density = np.bincount(codes, graph.density) / clusters.sizes
    measures = [
        borders.dip,
        np.log(borders.dip + 0.02),
        np.log1p(borders.dip_score),
        np.log(borders.waist + 0.02),
        np.log(borders.crossing + 0.01),
        np.arcsinh(3 * borders.saddle),
        np.arcsinh(2 * borders.saddle * graph.dimension),
        np.log(borders.spacing.clip(0.5, 30)),
        np.log(np.minimum(*sizes)),
        np.log(np.maximum(*sizes)),
        np.abs(density[borders.first] - density[borders.second]).clip(0, 3),
        (np.minimum(density[borders.first], density[borders.second]) - graph.density.mean()).clip(
            -3, 2
        ),
        _split_gain(clusters, borders),
        np.full(len(borders.dip), np.log(len(clusters.sizes))),
    ]
    about_borders = np.column_stack([*measures, np.tile(table, (len(borders.dip), 1))])
    return Inspection(clusters.sizes, borders, about_borders, _fit(points, clusters))


def _covariances(scatters: Floats, sizes: Ints) -> Floats:
    """Shrunk a little towards their average, so that a small cluster's is not singular."""
    width = scatters.shape[1]
    pooled = scatters.sum(axis=0) / sizes.sum()
    prior = pooled + (1e-4 * np.trace(pooled) / width + 1e-9) * np.eye(width)
    return np.asarray((scatters + width / 2 * prior) / (sizes + width / 2)[:, None, None])


def _split_gain(clusters: Shapes, borders: Borders) -> Floats:
    """Per row, how much better two Gaussians fit a pair of clusters than one does."""
    a, b, sizes = borders.first, borders.second, clusters.sizes
    covariances, share = _covariances(clusters.scatters, sizes), sizes[a] / (sizes[a] + sizes[b])
    apart, weight = clusters.means[a] - clusters.means[b], share[:, None, None]
    merged = weight * covariances[a] + (1 - weight) * (
        covariances[b] + weight * apart[:, :, None] * apart[:, None]
    )
    volumes, width = np.linalg.slogdet(covariances)[1], apart.shape[1]
    gain = (np.linalg.slogdet(merged)[1] - share * volumes[a] - (1 - share) * volumes[b]) / 2
    gain += share * np.log(share) + (1 - share) * np.log1p(-share)
    return np.asarray(np.arcsinh(3 * (gain - width * (width + 3) / 4 / (sizes[a] + sizes[b]))))


def _fit(points: Floats, clusters: Shapes) -> Floats:
    """Per row, the penalised log-likelihood as a mixture of full, tied and round Gaussians."""
    n, k, width = len(points), len(clusters.sizes), min(points.shape[1], _LIKELIHOOD_AXES)
    covariances, shares = (
        _covariances(clusters.scatters[:, :width, :width], clusters.sizes),
        clusters.sizes / n,
    )
    deviations = points[None, :_COMPARED_ROWS, :width] - clusters.means[:, None, :width]
    tied = np.tensordot(shares, covariances, 1)[None]
    models = [
        (covariances, width * (width + 3) / 2),
        (tied, width),
        (np.trace(tied[0]) / width * np.eye(width)[None], width),
    ]
    fits = []
    for covariance, parameters in models:
        whitening = np.linalg.cholesky(np.linalg.inv(covariance))
        whitened = deviations @ whitening
        heights = np.log(shares) + np.log(np.diagonal(whitening, axis1=1, axis2=2)).sum(axis=1)
        densities = (
            heights[:, None] - np.einsum("kni,kni->kn", whitened, whitened).clip(0, 1000) / 2
        )
        likeliest = densities.max(axis=0)
        odds = np.exp(densities - likeliest).sum(axis=0)
        fits += [
            np.mean(likeliest + np.log(odds)) - 2 * k * (parameters + 1) / n,
            np.mean(1 / odds),
        ]
    within = np.trace(clusters.scatters.sum(axis=0)) / n / points.shape[1] + 1e-9
    return np.array([*fits, np.log(max(1 - within, 1e-9) / within * max(n - k, 1) / (k - 1))])


@dataclass(frozen=True)
class Inspected:
    """A whole pool, measured. Only the chances of its borders are still to come."""

    proposals: Sequence[Proposal]
    inspections: Sequence[Inspection]
    table: Floats
    silhouettes: Floats

    def about_candidates(self, odds: Sequence[Floats]) -> Floats:
        """Candidate × measure, given the log-odds that each candidate's borders are real."""
        trees = [_weakest_tree(i, o) for i, o in zip(self.inspections, odds, strict=True)]
        own = np.array(
            [_about_tree(i, o, t) for i, o, t in zip(self.inspections, odds, trees, strict=True)]
        )
        agreement, missed = self._against_each_other(odds, trees)
        fit = np.array([inspection.about_fit for inspection in self.inspections])
        makers = np.array([[family in p.methods for family in _FAMILIES] for p in self.proposals])
        by_family = np.column_stack(
            [agreement[:, made].max(axis=1, initial=0) for made in makers.T]
        )
        contest = np.column_stack([fit[:, [0, 2, 4, 6]], self.silhouettes, own[:, :4]])
        behind = contest.max(axis=0) - contest
        return np.column_stack([
            own, missed, fit[:, [1, 3, 5]], self.silhouettes,
            np.log1p(30 * behind[:, :5]), np.log1p(2 * behind[:, 5:]), behind / (behind.max(axis=0) + 0.02),
            np.sort(by_family, axis=1)[:, [0, 2, 4, 5]], agreement.mean(axis=1),
            np.tile(self.table, (len(own), 1)),
        ])  # fmt: skip

    def _against_each_other(
        self, odds: Sequence[Floats], trees: Sequence[Ints]
    ) -> tuple[Floats, Floats]:
        """The ARI of each pair, and for each candidate the real borders of others that it lacks."""
        codes = np.array([proposal.codes[:_COMPARED_ROWS] for proposal in self.proposals])
        count, most = len(codes), int(max(len(i.sizes) for i in self.inspections))
        agreement, homes = np.ones((count, count)), np.full((count, count, most), -1)
        _compare_all(
            codes,
            np.array([len(i.sizes) for i in self.inspections]),
            np.zeros((most + 1, most + 1)),
            agreement,
            homes,
        )
        missed = np.zeros((count, count, 3))
        for other, (inspection, tree) in enumerate(zip(self.inspections, trees, strict=True)):
            a, b = inspection.borders.first[tree], inspection.borders.second[tree]
            lacks = (homes[:, other, a] == homes[:, other, b]) & (homes[:, other, a] >= 0)
            chance, shares = expit(odds[other][tree]), inspection.sizes / inspection.sizes.sum()
            at_stake = shares[a] * shares[b] / (shares @ shares)
            missed[:, other, 0] = (lacks * chance).max(axis=1)
            missed[:, other, 1] = np.log1p((lacks * (2 * chance - 1)).sum(axis=1).clip(0))
            missed[:, other, 2] = np.sqrt((lacks * (2 * chance - 1) * at_stake).sum(axis=1).clip(0))
        return agreement, np.column_stack([missed.max(axis=1), np.quantile(missed, 0.9, axis=1)])


def sample_silhouettes(points: Floats, proposals: Sequence[Proposal]) -> Floats:
    rows = slice(_COMPARED_ROWS)
    partitions = [np.unique(proposal.codes[rows], return_inverse=True)[1] for proposal in proposals]
    return np.array(
        [silhouettes(d).mean() for d in shared_row_distances(points[rows], partitions, Measure())]
    )


def _weakest_tree(inspection: Inspection, odds: Floats) -> Ints:
    """The borders at which the clusters would merge, weakest first, until one is left."""
    borders, k = inspection.borders, len(inspection.sizes)
    order, ranks = np.argsort(odds, kind="stable"), np.zeros((k, k))
    ranks[borders.first[order], borders.second[order]] = np.arange(1, len(order) + 1)
    return np.asarray(order[np.sort(minimum_spanning_tree(ranks).data).astype(int) - 1])


def _about_tree(inspection: Inspection, odds: Floats, tree: Ints) -> list[float]:
    borders, shares = inspection.borders, inspection.sizes / inspection.sizes.sum()
    chance, measures = expit(odds[tree]), inspection.about_borders[tree]
    at_stake = shares[borders.first[tree]] * shares[borders.second[tree]] / (shares @ shares)
    entropy = -float(shares @ np.log(shares))
    return [
        *(float(np.arcsinh((chance - bar).sum())) for bar in (0.35, 0.6, 0.85)),
        entropy * float(np.average(chance, weights=at_stake)),
        float(np.clip(odds[tree[0]], -6, 6)), float(np.clip(odds[tree[-1]], -6, 6)), float(chance.mean()),
        float(np.sqrt((1 - chance) @ at_stake)),
        np.log(len(shares)), float(len(shares) == 2), entropy, np.log(shares.min()), shares.max(),
        *measures[0, [0, 3, 5, 7]], *measures[:, [0, 2, 3, 5, 7, 12]].mean(axis=0),
    ]  # fmt: skip


@kernel
def _compare_all(codes: Ints, ks: Ints, table: Floats, agreement: Floats, homes: Ints) -> None:
    """`homes[a, b, c]` is the cluster of a that holds most of b's cluster c, if one does."""
    n = codes.shape[1]
    for a in range(len(codes)):
        for b in range(len(codes)):
            for i in range(ks[a] + 1):
                for j in range(ks[b] + 1):
                    table[i, j] = 0
            both = in_a = in_b = 0.0
            for row in range(n):  # the last row and column hold the totals
                i, j = codes[a, row], codes[b, row]
                both, in_a, in_b = (
                    both + table[i, j],
                    in_a + table[i, ks[b]],
                    in_b + table[ks[a], j],
                )
                table[i, j] += 1
                table[i, ks[b]] += 1
                table[ks[a], j] += 1
            by_chance = in_a * in_b / (n * (n - 1) / 2)
            agreement[a, b] = (both - by_chance) / ((in_a + in_b) / 2 - by_chance + 1e-9)
            for i in range(ks[a]):
                for j in range(ks[b]):
                    if table[i, j] > 0.8 * table[ks[a], j]:
                        homes[a, b, j] = i
