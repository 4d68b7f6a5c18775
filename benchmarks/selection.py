"""How well `segment` finds known groups, beside its peers.

`python -m benchmarks.selection SUITE CACHE`, where SUITE is a copy of clustering-data-v1, and CACHE
is that of `benchmarks.fit_model`.
"""

import sys
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import Any

import numpy as np
from joblib import Parallel, delayed
from sklearn.cluster import HDBSCAN, KMeans
from sklearn.mixture import GaussianMixture

import clustersense as cs
from benchmarks import labelled, problems
from benchmarks.held_out import unseen
from benchmarks.labelled import Labelled
from benchmarks.timing import print_table
from clustersense._load import load
from clustersense._utils.arrays import Floats, Ints

UNSEEN_SEEDS = range(100_000, 100_100)
PEER_KS = range(2, 13)


def best_kmeans(points: Floats) -> Ints:
    fits = (KMeans(k, n_init=3, random_state=0).fit_predict(points) for k in PEER_KS)
    return max(fits, key=lambda labels: cs.metrics.silhouette_score(points, labels, n_jobs=1))


def best_mixture(points: Floats) -> Ints:
    fits = (
        GaussianMixture(k, random_state=0, reg_covar=1e-6 * points.var()).fit(points)
        for k in [1, *PEER_KS]
    )
    return min(fits, key=lambda model: model.bic(points)).predict(points)


PEERS: dict[str, Callable[[Floats], Ints]] = {
    "k-means, silhouette": best_kmeans,
    "mixture, BIC": best_mixture,
    "HDBSCAN": lambda points: HDBSCAN(copy=True).fit_predict(points),
}


def standard_points(data: Any) -> Floats:
    """How peers get a mixed table."""
    dataset = load(data)
    return dataset.space.points(dataset.rows)


def all_labels(data: Any) -> list[Ints]:
    points = standard_points(data)
    return [cs.segment(data, n_jobs=1).labels, *(peer(points) for peer in PEERS.values())]


def held_out_labels(one: Labelled, cache: Path) -> list[Ints]:
    with unseen(one.name, cache):
        return all_labels(one.points)


def mean_aris(sets: Sequence[Labelled], cache: Path) -> list[str]:
    labelings = Parallel(-1)(delayed(held_out_labels)(one, cache) for one in sets)
    aris = [[one.ari(labels) for labels in own] for one, own in zip(sets, labelings, strict=True)]
    return [f"{mean:.3f}" for mean in np.mean(aris, axis=0)]


def rows(suite: Path, cache: Path) -> Iterator[list[str]]:
    generated = [Labelled(p.family, p.data, [p.truth]) for p in map(problems.grouped, UNSEEN_SEEDS)]
    groups = {"sets of the suite": list(labelled.suite(suite))}
    groups |= {"real tables": list(labelled.real_tables()), "unseen generated problems": generated}
    for name, sets in groups.items():
        yield [f"mean ARI, {len(sets)} {name}", *mean_aris(sets, cache)]
    empty = Parallel(-1)(
        delayed(all_labels)(problems.structureless(seed).data) for seed in UNSEEN_SEEDS
    )
    ones = np.mean([[labels.max() <= 0 for labels in own] for own in empty], axis=0)
    yield [f"k = 1, {len(empty)} unseen tables with no groups", *(f"{share:.0%}" for share in ones)]


if __name__ == "__main__":
    print_table(["", "`segment`", *PEERS], rows(*map(Path, sys.argv[1:])))
