"""The best cuts through a table, whether or not it has natural groups.

They are k-means clusters of the space itself, from enough starts that the seed hardly matters. Of
several k, the one that explains the most is taken, among those that come back about as well as any.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np
from scipy import sparse
from sklearn.cluster import KMeans

from clustersense import _defaults as defaults
from clustersense._clustering.clusterers import KMEANS, Clusterer, with_restarts
from clustersense._clustering.families.kmeans import centroids, lloyd
from clustersense._clustering.labelling import extend, label_rows
from clustersense._clustering.one_column import disguised_column
from clustersense._clustering.reproducibility import Halves
from clustersense._data.dataset import Dataset
from clustersense._spaces.axes import dense, unit_scale
from clustersense._utils.arrays import Floats, Ints

CAREFUL_KMEANS: Clusterer = with_restarts(KMEANS, defaults.CUT_REFIT_RESTARTS)


@dataclass(frozen=True)
class Cuts:
    """k-means at one k, on some rows."""

    positions: Ints
    codes: Ints
    reproducibility: float
    is_balanced: bool
    rests_on_one_column: bool

    @property
    def k(self) -> int:
        return int(self.codes.max()) + 1

    def labels(self, dataset: Dataset) -> Ints:
        """For every row."""
        if len(self.positions) < len(dataset.rows):
            points = dataset.space.points(dataset.rows.take(self.positions))
            if not sparse.issparse(points):
                return label_rows(
                    dataset, centroids(points, self.codes), [np.arange(self.k)], voters=1
                )[0]
        return extend(dataset, self.positions, [self.codes])[0]


def find_cuts(halves: Halves, ks: Sequence[int], least_rows: int) -> list[Cuts]:
    """Those whose every segment has `least_rows`, best first."""
    dataset = halves.dataset
    positions = dataset.shuffled_positions(defaults.CUT_ROWS)
    rows = dataset.rows.take(positions)
    points = dense(dataset.space.points(rows))
    n_distinct = len(np.unique(points[: defaults.CUT_START_ROWS], axis=0))
    ks = [k for k in ks if 1 < k <= n_distinct and k < len(points)]
    if not ks:
        return []
    fit = partial(best_kmeans, unit_scale(points), dataset.random_state)
    fits = dataset.workers.map_fits(fit, ks, "Cutting")
    cuts = []
    for k, codes, agreement in zip(ks, fits, halves.agreements(CAREFUL_KMEANS, ks), strict=True):
        shares = np.bincount(codes, minlength=k) / len(codes)
        if round(shares.min() * len(dataset.rows), 6) >= least_rows:
            column = (
                None if rows.table.sparse else disguised_column(dataset.space, rows, points, codes)
            )
            is_balanced = bool(shares.min() >= defaults.CUT_LEAST_SHARE)
            cuts.append(Cuts(positions, codes, agreement, is_balanced, column is not None))
    return _best_first(cuts)


def best_kmeans(points: Floats, seed: int, k: int) -> Ints:
    """Many starts on a few rows, of which the best few are run to the end on all."""
    few = points[: defaults.CUT_START_ROWS]
    rng = np.random.RandomState(seed)
    starts = [
        KMeans(k, n_init=1, tol=1e-3, random_state=rng).fit(few) for _ in range(defaults.CUT_STARTS)
    ]
    starts.sort(key=lambda model: model.inertia_)
    finished = (
        lloyd(points, model.cluster_centers_, defaults.CUT_STEPS, exactly=True)
        for model in starts[: defaults.CUT_FINALISTS]
    )
    return np.asarray(min(finished, key=lambda model: model.inertia_).labels_)


def _best_first(cuts: Sequence[Cuts]) -> list[Cuts]:
    usable = [one for one in cuts if one.is_balanced and not one.rests_on_one_column]
    best = max((one.reproducibility for one in usable or cuts), default=0)

    enough = best - defaults.CUT_REPRODUCIBILITY_MARGIN
    if best >= defaults.COMES_BACK_ARI:
        enough = max(enough, defaults.COMES_BACK_ARI)

    def merit(one: Cuts) -> tuple[bool, bool, bool, float]:
        comes_back = one.reproducibility >= enough
        return (
            one.is_balanced,
            not one.rests_on_one_column,
            comes_back,
            one.k if comes_back else one.reproducibility,
        )

    return sorted(cuts, key=merit, reverse=True)
