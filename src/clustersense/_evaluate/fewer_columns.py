"""Do the labels clearly come from fewer columns than were scored?

People cluster on a few columns and then pass the whole table. The unused columns drown the
distances, and good clusters look poor.
"""

from dataclasses import dataclass

import numpy as np
from scipy import sparse
from scipy.spatial.distance import cdist

from clustersense._data.dataset import Dataset
from clustersense._stats.distances import row_distances
from clustersense._stats.measures import Measure
from clustersense._stats.moments import Moments
from clustersense._utils import words
from clustersense._utils.arrays import Flags, Floats, Ints
from clustersense._utils.notices import Notice, Option, Topic
from clustersense.metrics._internal import silhouettes
from clustersense.metrics._jsd import Profile

_SAMPLE_ROWS = 1500
_MOST_CANDIDATES = 20
_MOST_CLUSTERS = 100
_NEARLY_ALL = 0.98


@dataclass(frozen=True)
class FewerColumns:
    features: tuple[str, ...]
    agreement: float
    """The share of sampled rows whose label these columns alone reproduce."""

    def notice(self, n_scored: int) -> Notice:
        fact = (
            f"The labels seem to come from {words.listing(self.features, _MOST_CANDIDATES)} alone, which reproduce "
            f"{words.percent(self.agreement)} of them. Distances over all {n_scored:,} columns "
            "understate such clusters."
        )
        return Notice(
            Topic.COLUMNS,
            fact,
            ("If that is so, pass ", Option("features", list(self.features)), "."),
        )


def find_fewer_columns(dataset: Dataset, moments: Moments, profile: Profile) -> FewerColumns | None:
    space = dataset.space
    if (
        dataset.features is not None
        or len(space.columns) < 2
        or dataset.partition.k > _MOST_CLUSTERS
    ):
        return None
    sample = dataset.sample(_SAMPLE_ROWS, clustered=True)
    points = space.points(sample)
    if sparse.issparse(points):
        return None
    distinctive = np.isin(
        space.columns, np.array(profile.bins.names)[profile.beats_chance.any(axis=0)]
    )
    with_all = _agreement(cdist(points, moments.centroids, "sqeuclidean"), sample.codes)
    found = _by_centroids(points, sample.codes, space.owners, moments, with_all)
    if found is None and with_all < _NEARLY_ALL:
        found = _by_neighbours(points, sample.codes, space.owners, np.flatnonzero(distinctive))
    if found is None or len(found[0]) == len(space.columns):
        return None
    return FewerColumns(tuple(space.columns[column] for column in sorted(found[0])), found[1])


def _by_centroids(
    points: Floats, codes: Ints, owners: Ints, moments: Moments, with_all: float
) -> tuple[list[int], float] | None:
    """For compact clusters: a few columns' centroids give the labels as well as all columns' do."""
    between = np.bincount(owners, moments.between)
    explained = between / np.maximum(between + np.bincount(owners, moments.within), 1e-300)
    candidates = [int(c) for c in np.argsort(-explained)[:_MOST_CANDIDATES] if explained[c] >= 0.05]
    squares = {
        c: cdist(points[:, owners == c], moments.centroids[:, owners == c], "sqeuclidean")
        for c in candidates
    }
    chosen, agreement = _best_columns(squares, codes)
    if agreement < max(0.9, with_all):
        return None
    inside = np.isin(owners, chosen)
    before, after = (_silhouette(p, codes) for p in (points, points[:, inside]))
    # k-means on all columns is reproduced by all columns, so a mere tie needs more evidence.
    is_better = agreement >= with_all + 0.01
    is_main_part = between[chosen].sum() >= between.sum() / 2
    is_clear = (is_better and agreement >= _NEARLY_ALL) or (
        is_main_part and (is_better or after >= 0.5 or _are_unrelated(moments, ~inside))
    )
    is_diluted = after >= max(before + 0.1, (1.3 if is_better else 1.5) * before)
    return (chosen, agreement) if is_clear and is_diluted else None


def _are_unrelated(moments: Moments, coordinates: Flags) -> bool:
    """The clusters explain hardly more of these coordinates' variance than shuffled labels would."""
    between, within = moments.between[coordinates].sum(), moments.within[coordinates].sum()
    by_chance = (len(moments.sizes) - 1) / moments.sizes.sum()
    return bool(between <= (3 * by_chance + 0.002) * (between + within))


def _best_columns(squares: dict[int, Floats], codes: Ints) -> tuple[list[int], float]:
    """Add the most helpful column each time, and keep the longest run that is as good as any."""
    order: list[int] = []
    agreements, total = [0.0], np.zeros((1, 1))
    while trials := {c: _agreement(total + squares[c], codes) for c in squares if c not in order}:
        order.append(max(trials, key=trials.__getitem__))
        agreements.append(trials[order[-1]])
        total = total + squares[order[-1]]
    length = max(range(len(agreements)), key=lambda length: (agreements[length], length))
    return _without_harmful(order[:length], agreements[length], squares, codes)


def _without_harmful(
    chosen: list[int], agreement: float, squares: dict[int, Floats], codes: Ints
) -> tuple[list[int], float]:
    """An early pick may only have stood in for the columns that it is correlated with."""
    for column in chosen:
        if rest := [c for c in chosen if c != column]:
            trial = _agreement(np.sum([squares[c] for c in rest], axis=0), codes)
            if trial > agreement:
                return _without_harmful(rest, trial, squares, codes)
    return chosen, agreement


def _by_neighbours(
    points: Floats, codes: Ints, owners: Ints, columns: Ints
) -> tuple[list[int], float] | None:
    """For any shape: the few columns that differ between clusters make neighbours agree."""
    if not 0 < len(columns) <= min(_MOST_CANDIDATES, (owners[-1] + 1) / 2):
        return None
    agreement = _neighbour_agreement(points[:, np.isin(owners, columns)], codes)
    is_clear = agreement >= max(0.95, _neighbour_agreement(points, codes) + 0.05)
    return (columns.tolist(), agreement) if is_clear else None


def _agreement(squares: Floats, codes: Ints) -> float:
    return float(np.mean(squares.argmin(axis=1) == codes))


def _neighbour_agreement(points: Floats, codes: Ints) -> float:
    distances = cdist(points, points, "sqeuclidean")
    np.fill_diagonal(distances, np.inf)
    return float(np.mean(codes[distances.argmin(axis=1)] == codes))


def _silhouette(points: Floats, codes: Ints) -> float:
    return float(silhouettes(row_distances(points, codes, Measure())).mean())
