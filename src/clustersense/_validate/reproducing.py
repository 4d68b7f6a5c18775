"""Given only labels: which built-in family could have made them?"""

from collections.abc import Iterator
from contextlib import suppress
from typing import NamedTuple

import numpy as np

from clustersense._clustering import families
from clustersense._clustering.axes import dense, unit_scale
from clustersense._clustering.clusterers import BUILT_IN, Clusterer, Failure
from clustersense._data.dataset import Dataset
from clustersense._stats.crosstab import cross_table
from clustersense._utils.arrays import Floats, Ints
from clustersense._validate.sweep import in_place
from clustersense.metrics._pairs import adjusted_rand

LEAST_ARI = 0.75
_SAMPLE_ROWS = 5000
_GOOD_ENOUGH = 0.95
_CLEARLY_BETTER = 0.03


class Reproduction(NamedTuple):
    clusterer: Clusterer
    ari: float


def best_family(dataset: Dataset) -> Reproduction:
    """The simplest family that does about as well as any."""
    sample = dataset.sample(_SAMPLE_ROWS)
    best = Reproduction(BUILT_IN["kmeans"], -1.0)
    for name, codes in _refits(
        dense(dataset.space.points(sample)), sample.codes, dataset.random_state
    ):
        ari = adjusted_rand(cross_table(sample.codes, codes + 1))
        if ari > best.ari + _CLEARLY_BETTER:
            best = Reproduction(BUILT_IN[name], ari)
        if best.ari >= _GOOD_ENOUGH:
            break
    return best


def _refits(points: Floats, codes: Ints, seed: int) -> Iterator[tuple[str, Ints]]:
    """k-means and mixtures have many solutions, so they start from the labels and must stay."""
    members, k = np.flatnonzero(codes >= 0), int(codes.max()) + 1
    compact = unit_scale(points[members])
    by_centres = families.lloyd(compact, families.centroids(compact, codes[members]), 5).labels_
    yield "kmeans", in_place(by_centres, members, len(codes))
    with suppress(ValueError):  # too few distinct rows for a covariance
        flat = families.mixture_space(points[members])
        by_mixture = families.fit_mixture(flat, codes[members], steps=15).predict(flat)
        yield "gmm", in_place(by_mixture, members, len(codes))
    shuffled = np.random.default_rng(seed).permutation(len(codes))
    for name in ("ward", "hdbscan", "spectral"):
        rows = np.sort(shuffled if name == "ward" else shuffled[:2000])
        fit = BUILT_IN[name].fit(points[rows], k, seed)
        if not isinstance(fit, Failure):
            # A row that was not drawn is left out of the table, where noise, at −1, is kept.
            yield name, in_place(fit, rows, len(codes), elsewhere=-2)
