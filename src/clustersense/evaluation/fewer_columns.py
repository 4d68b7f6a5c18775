"""Do the labels clearly come from fewer columns than were scored?

People cluster on a few columns and then pass the whole table. The unused columns drown the
distances, and good clusters look poor.
"""

from dataclasses import dataclass

import numpy as np
from scipy import sparse
from scipy.spatial.distance import cdist

from clustersense import words
from clustersense.arrays import Floats, Ints
from clustersense.data.dataset import Dataset
from clustersense.metrics.distinctiveness import Profile
from clustersense.metrics.internal import silhouettes
from clustersense.stats.distances import row_distances
from clustersense.stats.measures import Measure
from clustersense.stats.moments import Moments

_SAMPLE_ROWS = 1500
_MOST_CANDIDATES = 20
_MOST_CLUSTERS = 100


@dataclass(frozen=True)
class FewerColumns:
    features: tuple[str, ...]
    agreement: float
    """The share of sampled rows whose label these columns alone reproduce."""

    def message(self, n_scored: int) -> str:
        return (
            f"The labels seem to come from {words.listing(self.features, _MOST_CANDIDATES)} alone, which reproduce "
            f"{words.percent(self.agreement)} of them. Distances over all {n_scored:,} columns "
            f"understate such clusters. If that is so, pass features={list(self.features)!r}."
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
    found = _by_centroids(points, sample.codes, space.owners, moments) or _by_neighbours(
        points, sample.codes, space.owners, np.flatnonzero(distinctive)
    )
    if found is None or len(found[0]) == len(space.columns):
        return None
    return FewerColumns(tuple(space.columns[column] for column in sorted(found[0])), found[1])


def _by_centroids(
    points: Floats, codes: Ints, owners: Ints, moments: Moments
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
    with_all = _agreement(cdist(points, moments.centroids, "sqeuclidean"), codes)
    if agreement < max(0.9, with_all) or between[chosen].sum() < between.sum() / 2:
        return None
    before, after = (_silhouette(p, codes) for p in (points, points[:, np.isin(owners, chosen)]))
    return (chosen, agreement) if after >= max(before + 0.1, 1.3 * before) else None


def _best_columns(squares: dict[int, Floats], codes: Ints) -> tuple[list[int], float]:
    """Add the most helpful column each time, and keep the longest run that is as good as any."""
    order: list[int] = []
    agreements, total = [0.0], np.zeros((1, 1))
    while trials := {c: _agreement(total + squares[c], codes) for c in squares if c not in order}:
        order.append(max(trials, key=trials.__getitem__))
        agreements.append(trials[order[-1]])
        total = total + squares[order[-1]]
    length = max(range(len(agreements)), key=lambda length: (agreements[length], length))
    return order[:length], agreements[length]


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
