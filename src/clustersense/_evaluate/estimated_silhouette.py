"""The silhouette of a large table: a stratified sample, scored against all the rows.

A rough silhouette, against a few rows of each cluster, is cheap for a large pool of rows. The exact
one, for a small sample of that pool, then only has to measure the rough one's error. This is
two-phase sampling with a difference estimator (Cochran 1977, chapter 12).
"""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from clustersense._data.dataset import Dataset
from clustersense._data.rows import Rows
from clustersense._data.sampling import draw_by_group, quotas_for
from clustersense._data.space import Space
from clustersense._stats.distances import RowDistances, distance_sums
from clustersense._stats.measures import Measure
from clustersense._utils.arrays import Floats, Ints, Points, spans
from clustersense.metrics._internal import silhouettes

POOL_ROWS = 100_000
SCORED_ROWS = 2000
_LANDMARK_ROWS = 1000
_BLOCK_ROWS = 2048


@dataclass(frozen=True)
class Estimate:
    by_cluster: Floats
    variances: Floats
    scored: Ints  # the rows whose exact silhouette is known
    widths: Floats

    def overall(self, sizes: Ints) -> tuple[float, tuple[float, float]]:
        shares = sizes / sizes.sum()
        mean, margin = (
            float(shares @ self.by_cluster),
            1.96 * float(np.sqrt(shares**2 @ self.variances)),
        )
        return mean, (mean - margin, mean + margin)


def estimate_silhouette(dataset: Dataset, measure: Measure) -> Estimate:
    sizes, codes = dataset.partition.sizes, dataset.rows.codes
    at_hand = np.bincount(codes + 1, minlength=len(sizes) + 1)[1:]
    pools = draw_by_group(
        codes + 1, np.append(0, quotas_for(at_hand, POOL_ROWS, least=200)), dataset.seed
    )[1:]
    n_scored, n_landmarks = (
        quotas_for(at_hand, max(n, 8 * len(sizes)), least=40) for n in (SCORED_ROWS, _LANDMARK_ROWS)
    )
    scored = np.concatenate([pool[:n] for pool, n in zip(pools, n_scored, strict=True)])
    landmarks = np.concatenate([pool[::-1][:n] for pool, n in zip(pools, n_landmarks, strict=True)])
    rough = _rough_silhouettes(dataset, measure, np.concatenate(pools), landmarks)
    exact = against_all_rows(dataset, measure, dataset.rows.take(scored))
    rough_by_cluster = np.split(rough, np.cumsum([len(pool) for pool in pools])[:-1])
    strata = zip(rough_by_cluster, np.split(exact, np.cumsum(n_scored)[:-1]), sizes, strict=True)
    means, variances = np.array([_stratum(*stratum) for stratum in strata]).T
    return Estimate(means, variances, scored, exact)


def _stratum(rough: Floats, exact: Floats, size: int) -> tuple[float, float]:
    """The exact rows are the first of the rough ones."""
    errors = exact - rough[: len(exact)]
    variance = 0.0
    if len(exact) > 1:
        variance = errors.var(ddof=1) * (1 / len(exact) - 1 / len(rough)) + rough.var(ddof=1) * (
            1 / len(rough) - 1 / size
        )
    return float(rough.mean() + errors.mean()), float(variance)


def _prepared(space: Space, measure: Measure, rows: Rows) -> Points:
    return measure.prepare(space.distance_points(rows))


def _rough_silhouettes(dataset: Dataset, measure: Measure, pool: Ints, landmarks: Ints) -> Floats:
    space, marks = dataset.space, dataset.rows.take(landmarks)
    mark_points, sizes = _prepared(space, measure, marks), np.bincount(marks.codes)

    def score(block: slice) -> Floats:
        rows = dataset.rows.take(pool[block])
        sums = distance_sums(
            _prepared(space, measure, rows), mark_points, marks.codes, len(sizes), measure
        )
        return silhouettes(RowDistances.from_sums(sums, rows.codes, sizes))

    return np.concatenate(list(dataset.workers.map(score, spans(len(pool), _BLOCK_ROWS))))


def against_all_rows(dataset: Dataset, measure: Measure, rows: Rows) -> Floats:
    """The exact silhouettes of some clustered rows. Their distance sums add up over chunks."""
    space, sizes = dataset.space, dataset.partition.sizes
    points = _prepared(space, measure, rows)

    def sums_to(chunk: Rows) -> Floats:
        members = chunk.clustered()
        if len(members) == 0:
            return np.zeros((len(sizes), points.shape[0]))
        return distance_sums(
            points, _prepared(space, measure, members), members.codes, len(sizes), measure
        )

    sums = dataset.chunks.total(sums_to, title="Measuring distances")
    return silhouettes(RowDistances.from_sums(sums, rows.codes, sizes))


def partition_by_partition(dataset: Dataset, measure: Measure) -> Iterator[Floats]:
    """For the exact silhouette of a remote table: each partition's sums of widths, by cluster."""
    assert dataset.remote is not None
    for rows in dataset.remote.one_by_one():
        if len(members := rows.clustered()):
            yield np.bincount(
                members.codes, against_all_rows(dataset, measure, members), dataset.partition.k
            ).astype(float)
