"""The built-in pool of candidate clusterings, which `tune` and `segment` both choose from."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple, TypeAlias

import numpy as np
from scipy.sparse.linalg import ArpackError

from clustersense._clustering import families
from clustersense._clustering.peaks import density_peaks
from clustersense._stats.neighbours import Graph, complete
from clustersense._utils.arrays import Floats, Ints
from clustersense._utils.workers import Workers

MOST_CLUSTERS = 64
_EVERY_K = 16  # above this, only the most promising k are tried
_ROWS_PER_CLUSTER = 8

Fits: TypeAlias = Iterator[tuple[str, Ints]]


class Proposal(NamedTuple):
    methods: tuple[str, ...]  # all that gave exactly these clusters
    codes: Ints  # largest cluster first, and no noise

    @property
    def k(self) -> int:
        return int(self.codes.max()) + 1


@dataclass(frozen=True)
class Pool:
    points: Floats  # at unit scale
    graph: Graph
    seed: int
    least_rows: int
    """A smaller cluster is dissolved into its neighbours."""
    wanted: Sequence[int] | None = None
    """The values of k to try; by default, each family's own."""

    def propose(self, workers: Workers) -> list[Proposal]:
        jobs: list[Callable[[], Fits]] = [
            partial(self._mixtures, "full"), self._kmeans_and_ward, partial(self._spectral, 14, 20),
            partial(self._mixtures, "tied"), partial(self._spectral, 6, 10), self._by_density,
        ]  # fmt: skip
        found: dict[bytes, Proposal] = {}
        for fits in workers.map_fits(self._run, jobs, "Trying clusterings"):
            for method, codes in fits:
                earlier = found.get(codes.tobytes(), Proposal((), codes))
                found[codes.tobytes()] = Proposal((*earlier.methods, method), codes)
        return [proposal for proposal in found.values() if proposal.k > 1]

    def _run(self, job: Callable[[], Fits]) -> list[tuple[str, Ints]]:
        fits = []
        with suppress(ValueError, ArpackError):  # degenerate rows; the other families still stand
            for method, labels in job():
                fits.append((method, self._tidy(labels)))
        return fits

    def _tidy(self, labels: Ints) -> Ints:
        is_large = np.bincount(labels + 1)[labels + 1] >= self.least_rows
        kept = np.where(is_large, labels, -1)
        return by_size(complete(self.points, kept) if kept.max() >= 0 else kept)

    def _ks(self, most: int) -> list[int]:
        if self.wanted is not None:
            return [k for k in self.wanted if 1 < k < len(self.points)]
        return list(range(2, min(most, max(2, len(self.points) // _ROWS_PER_CLUSTER)) + 1))

    def _kmeans_and_ward(self) -> Fits:
        points, tree = self.points, families.ward(self.points)
        yield from (("Ward", tree(k)) for k in self._ks(12))
        fresh = families.kmeans(points, self.seed, restarts=2)
        yield from (("k-means", fresh(k)) for k in self._ks(8))
        models = {
            k: families.lloyd(points, families.centroids(points, tree(k)))
            for k in self._ks(MOST_CLUSTERS)
        }
        for k in _promising({k: model.inertia_ for k, model in models.items()}):
            yield "k-means", models[k].labels_

    def _mixtures(self, covariance: str) -> Fits:
        points = families.mixture_space(self.points)
        name = "Gaussian mixture" if covariance == "full" else "tied Gaussian mixture"
        spreads = points.std(axis=0)
        # Whitening finds groups that lie across the direction of greatest spread.
        for start, most in (
            (points, 10 if covariance == "full" else 8),
            (points / np.where(spreads > 0, spreads, 1), 5),
        ):
            cut = families.kmeans(start, self.seed, restarts=int(start is not points))
            for k in [
                k
                for k in self._ks(most)
                if k <= most or (start is points and len(self._ks(most)) < 12)
            ]:
                yield (
                    name,
                    families.fit_mixture(points, cut(k), covariance, steps=40).predict(points),
                )

    def _spectral(self, links: int, most: int) -> Fits:
        cut = families.spectral_on(self.graph, self.seed, links)
        yield from (("spectral", cut(k)) for k in self._ks(most) if k <= MOST_CLUSTERS)

    def _by_density(self) -> Fits:
        for smoothing in (10, 30):
            cut, strengths = density_peaks(self.graph, smoothing)
            drops = (strengths[:-1] / strengths[1:])[:MOST_CLUSTERS]
            ks = {*self._ks(10), *(np.argsort(-drops)[:4] + 1).tolist()}
            yield from (("density peaks", cut(k)) for k in sorted(ks))
        for share in (100, 25):
            least = min(max(5, len(self.points) // share), len(self.points))
            yield "HDBSCAN", families.dense_regions(self.points, least)


def _promising(inertia: dict[int, float]) -> list[int]:
    """Every small k, and the large ones at which the fall in inertia slows most sharply."""
    ks, logs = list(inertia), np.log(np.array(list(inertia.values())) + 1e-12)
    large = [at for at in range(3, len(ks) - 1) if ks[at] > _EVERY_K]
    if len(large) < 12:
        return ks

    def bend(at: int, reach: int) -> float:
        steps = [max(0, at - reach), at, min(len(ks) - 1, at + reach)]
        before, after = np.diff(logs[steps]) / np.diff(np.log(ks)[steps])
        return float(after - before)

    best = {at for reach in (1, 3, 8) for at in sorted(large, key=lambda at: -bend(at, reach))[:3]}
    return [k for at, k in enumerate(ks) if k <= _EVERY_K or at in best]


def by_size(labels: Ints) -> Ints:
    """Number the clusters from the largest down, so that equal partitions get equal codes."""
    _, first, codes, sizes = np.unique(
        labels, return_index=True, return_inverse=True, return_counts=True
    )
    return np.argsort(np.lexsort((first, -sizes)))[codes]
