"""The best cuts through a table, whether or not it has natural groups.

They are k-means clusters of the space itself, from enough starts that the seed hardly matters. Of
several k, the one that explains the most is taken, among those that come back about as well as any.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from typing import Protocol, TypeVar

import numpy as np
from scipy import sparse

from clustersense import _defaults as defaults
from clustersense._clustering.clusterers import KMEANS, Clusterer, with_restarts
from clustersense._clustering.codes import centroids, explained_share
from clustersense._clustering.labelling import extend, label_rows
from clustersense._clustering.one_column import disguised_column
from clustersense._clustering.reproducibility import Halves
from clustersense._data.dataset import Dataset
from clustersense._spaces.axes import dense, unit_scale
from clustersense._stats.lloyd import lloyd, seeded_centres
from clustersense._utils.arrays import Floats, Ints, part_of

CAREFUL_KMEANS: Clusterer = with_restarts(KMEANS, defaults.CUT_REFIT_RESTARTS)


@dataclass(frozen=True)
class Cuts:
    """k-means at one k, on some rows."""

    positions: Ints
    codes: Ints
    reproducibility: float
    smallest_share: float
    explained: float  # the share of the variance
    rests_on_one_column: bool

    @property
    def k(self) -> int:
        return int(self.codes.max()) + 1

    def labels(self, dataset: Dataset) -> Ints:
        """For every row. One outside the sample joins the nearest centre, as k-means would have it."""
        points = dataset.space.points(dataset.rows.take(self.positions))
        if len(self.positions) == len(dataset.rows) or sparse.issparse(points):
            return extend(dataset, self.positions, [self.codes])[0]
        centres = centroids(points, self.codes, part_of(dataset.rows.weights, self.positions))
        return label_rows(dataset, centres, [np.arange(self.k)], voters=1)[0]


def find_cuts(halves: Halves, ks: Sequence[int]) -> list[Cuts]:
    """At each k for which there are enough different rows."""
    dataset = halves.dataset
    positions = dataset.shuffled_positions(defaults.CUT_ROWS)
    if dataset.rows.weights is not None:
        positions = positions[dataset.rows.weights[positions] > 0]
    rows = dataset.rows.take(positions)
    points = dense(dataset.space.points(rows))
    n_distinct = len(np.unique(points[: defaults.CUT_START_ROWS], axis=0))
    ks = [k for k in ks if 1 < k <= n_distinct and k < len(points)]
    if not ks:
        return []
    fit = partial(best_kmeans, unit_scale(points), rows.weights, dataset.random_state)
    fits = dataset.workers.map_fits(fit, ks, "Cutting")
    return [
        Cuts(
            positions,
            codes,
            reproducibility=agreement,
            smallest_share=np.bincount(codes, rows.weights).min()
            / np.bincount(codes, rows.weights).sum(),
            explained=explained_share(points, codes, rows.weights),
            rests_on_one_column=disguised_column(dataset.space, rows, points, codes) is not None,
        )
        for k, codes, agreement in zip(ks, fits, halves.agreements(CAREFUL_KMEANS, ks), strict=True)
        if len(np.unique(codes)) == k
    ]


def best_kmeans(points: Floats, weights: Floats | None, seed: int, k: int) -> Ints:
    """Many starts on a few rows, of which the best few are run to the end on all."""
    few = points[: defaults.CUT_START_ROWS]
    rng = np.random.RandomState(seed)
    few_weights, steps = part_of(weights, slice(len(few))), defaults.KMEANS_RESTART_STEPS
    starts = [
        lloyd(
            few,
            seeded_centres(few, k, rng, few_weights),
            steps,
            tolerance=1e-3,
            weights=few_weights,
        )
        for _ in range(defaults.CUT_STARTS)
    ]
    starts.sort(key=lambda fit: fit.inertia)
    finished = (
        lloyd(points, fit.centres, steps, tolerance=0, weights=weights)
        for fit in starts[: defaults.CUT_FINALISTS]
    )
    return min(finished, key=lambda fit: fit.inertia).labels


class LikeCuts(Protocol):
    @property
    def reproducibility(self) -> float: ...

    @property
    def smallest_share(self) -> float: ...

    @property
    def explained(self) -> float: ...

    @property
    def rests_on_one_column(self) -> bool: ...


AnyCuts = TypeVar("AnyCuts", bound=LikeCuts)


def is_balanced(cuts: LikeCuts) -> bool:
    return cuts.smallest_share >= defaults.CUT_LEAST_SHARE


def enough_reproducibility(rivals: Sequence[LikeCuts]) -> float:
    """From here up, cuts come back about as well as any that could be used."""
    usable = [one for one in rivals if is_balanced(one) and not one.rests_on_one_column]
    best = max((one.reproducibility for one in usable or rivals), default=0)
    enough = best - defaults.CUT_REPRODUCIBILITY_MARGIN
    return max(enough, defaults.COMES_BACK_ARI) if best >= defaults.COMES_BACK_ARI else enough


def best_cuts_first(rivals: Sequence[AnyCuts]) -> list[AnyCuts]:
    enough = enough_reproducibility(rivals)

    def merit(one: AnyCuts) -> tuple[bool, bool, bool, float]:
        comes_back = one.reproducibility >= enough
        lead = one.explained if comes_back else one.reproducibility
        return is_balanced(one), not one.rests_on_one_column, comes_back, lead

    return sorted(rivals, key=merit, reverse=True)
