"""Would these clusters come back in another sample? (Hennig 2007; R's clusterboot.)"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any, NamedTuple, Unpack

import numpy as np

from clustersense._clustering.clusterers import Clusterer, Failure, as_clusterer
from clustersense._clustering.fitting import fit_dataset, nearest_in_sample
from clustersense._data.checks import whole_number
from clustersense._data.dataset import Dataset
from clustersense._data.labels import Label, row_labels
from clustersense._data.sampling import bootstrap_rows, spawn_seeds
from clustersense._load import Options, load
from clustersense._results import pitfalls
from clustersense._results.result import Basis, Plottable, TableResult, keyed, records
from clustersense._stats.crosstab import cross_table
from clustersense._utils import words
from clustersense._utils.arrays import Array, Flags, Floats, Ints, Points, read_only
from clustersense._utils.errors import InputError
from clustersense._utils.notices import Notice, Topic
from clustersense._validate.choose_k import choose_for_dataset
from clustersense._validate.sweep import failure_warning, restarts_for
from clustersense.metrics._pairs import adjusted_rand

RESAMPLE_ROWS = 5000
RECOVERED, DISSOLVED = 0.75, 0.5
_SEEDS = 10


@dataclass(frozen=True, kw_only=True, repr=False, eq=False)
class Stability(TableResult, Plottable):
    jaccard: Mapping[Label, float]
    """Each cluster's overlap with its best match, averaged over the resamples."""
    ari: float
    """The mean agreement between the clustering and those of the resamples."""
    seed_ari: float
    """The same for other seeds on the same rows."""
    labels: Array
    firmness: Floats
    """Per row, the share of resamples in which it stayed with its cluster. NaN for noise."""
    sizes: Mapping[Label, int]
    clusterer: str
    resamples: int
    """How many succeeded."""
    rows_used: int

    def reading(self, cluster: Label) -> str:
        jaccard = self.jaccard[cluster]
        if np.isnan(jaccard):
            return "never drawn"
        if jaccard > RECOVERED:
            return "highly stable" if jaccard >= 0.85 else "stable"
        return "doubtful" if jaccard > DISSOLVED else "dissolves"

    def summary(self) -> dict[str, Any]:
        """`to_dict` without what is per row."""
        return replace(self, labels=self.labels[:0], firmness=self.firmness[:0]).to_dict()

    def _fields(self) -> dict[str, Any]:
        clusters = [
            {**record, "reading": self.reading(record["label"])}
            for record in records(self.jaccard, "jaccard")
        ]
        plain = ("ari", "seed_ari", "clusterer", "resamples", "rows_used", "labels", "firmness")
        return {"jaccard": clusters, **{name: getattr(self, name) for name in plain}}

    def _columns(self) -> dict[str, Sequence[Any]]:
        return {
            "cluster": list(self.jaccard),
            "rows": list(self.sizes.values()),
            "jaccard": list(self.jaccard.values()),
            "reading": [self.reading(label) for label in self.jaccard],
        }


def stability(
    data: Any,
    clusterer: Any = None,
    *,
    resamples: int = 100,
    k: int | None = None,
    **options: Unpack[Options],
) -> Stability:
    """Would these clusters come back in another sample?

    `clusterer` is an estimator, or the name of a built-in family with `k` clusters. Without `k`,
    a family takes the number that `choose_k` recommends from 2 to 12.
    """
    chosen, resamples = as_clusterer(clusterer), whole_number("resamples", resamples, 1)
    dataset = load(data, **options)
    if k is None and chosen.needs_k:
        k = choose_for_dataset(dataset, range(2, 13), chosen).k
    labelled = dataset.with_labels(fit_dataset(dataset, chosen, k))
    result = assess_stability(labelled, chosen, k, resamples, every_row=True)
    if isinstance(result, Failure):
        raise InputError(f"{chosen.name} failed on every resample: {result.reason}")
    return result


class _Refit(NamedTuple):
    rows: Ints
    jaccard: Floats  # NaN for a cluster with no row in the resample
    stayed: Flags
    ari: float


def assess_stability(
    dataset: Dataset, clusterer: Clusterer, k: int | None, resamples: int, *, every_row: bool
) -> Stability | Failure:
    """Without `every_row`, rows outside the subsample get no firmness."""
    partition = dataset.partition
    positions = dataset.sample_positions(min(RESAMPLE_ROWS, clusterer.most_rows or RESAMPLE_ROWS))
    sample = dataset.rows.take(positions)
    points = dataset.space.points(sample)
    seeds = spawn_seeds(dataset.seed, resamples + min(_SEEDS, max(2, resamples // 4)), "stability")
    tasks = [(seed, number < resamples) for number, seed in enumerate(seeds)]
    refit = partial(_refit, points, sample.codes, partition.k, clusterer, k)
    outcomes = dataset.workers.map_fits(refit, tasks, "Reclustering resamples")
    failures = [outcome for outcome in outcomes if isinstance(outcome, Failure)]
    resampled, reseeded = (
        [o for o in part if isinstance(o, _Refit)]
        for part in (outcomes[:resamples], outcomes[resamples:])
    )
    if not resampled:
        return failures[0]
    firmness = np.full(len(dataset.rows), np.nan)
    firmness[positions] = _firmness(resampled, len(positions))
    if every_row and len(positions) < len(firmness):
        firmness = firmness[positions][nearest_in_sample(dataset, points)]
    overlaps = (
        np.ma.masked_invalid([refit.jaccard for refit in resampled]).mean(axis=0).filled(np.nan)
    )
    return Stability(
        jaccard=keyed(partition.labels, overlaps.tolist()),
        ari=float(np.mean([refit.ari for refit in resampled])),
        seed_ari=float(np.mean([refit.ari for refit in reseeded])) if reseeded else np.nan,
        labels=row_labels(dataset.rows.codes, partition),
        firmness=read_only(np.where(dataset.rows.codes >= 0, firmness, np.nan)),
        sizes=keyed(partition.labels, partition.sizes.tolist()),
        clusterer=clusterer.name,
        resamples=len(resampled),
        rows_used=len(positions),
        basis=Basis.of(dataset),
        notices=(
            *dataset.notices,
            *pitfalls.about_partition(partition),
            *(
                Notice(Topic.FAILED_FIT, fact)
                for fact in failure_warning(clusterer, failures, len(outcomes), "refits")
            ),
            *(
                Notice(Topic.STABILITY, fact)
                for fact in _thinning_warning(clusterer, len(positions), partition.n_rows)
            ),
        ),
        library=dataset.source.library,
    )


def _refit(
    points: Points,
    codes: Ints,
    n_clusters: int,
    clusterer: Clusterer,
    k: int | None,
    task: tuple[int, bool],
) -> _Refit | Failure:
    seed, resample = task
    rows = bootstrap_rows(len(codes), seed) if resample else np.arange(len(codes))
    new = clusterer.fit(points[rows], k, seed, restarts_for(clusterer, len(rows)))
    if isinstance(new, Failure):
        return new
    # Noise takes place 0 on both sides: it counts against an overlap, but is nobody's match.
    table = cross_table(codes[rows] + 1, new + 1, (n_clusters + 1, int(new.max()) + 2))
    shared = table.dense()
    overlap = (shared / np.maximum(table.row_sums[:, None] + table.column_sums - shared, 1))[1:, 1:]
    jaccard = np.where(table.row_sums[1:] > 0, overlap.max(axis=1), np.nan)
    return _Refit(rows, jaccard, overlap.argmax(axis=1)[codes[rows]] == new, adjusted_rand(table))


def _firmness(refits: Sequence[_Refit], n_rows: int) -> Floats:
    drawn, stayed = np.zeros((2, n_rows))
    for refit in refits:
        drawn[refit.rows] += 1
        stayed[refit.rows] += refit.stayed
    return np.asarray(stayed / np.where(drawn > 0, drawn, np.nan))


def _thinning_warning(clusterer: Clusterer, rows_used: int, n_rows: int) -> list[str]:
    if rows_used == n_rows or clusterer.takes_k or clusterer.estimator is None:
        return []
    return [
        f"Resamples were drawn from {words.count(rows_used, 'row')} of {n_rows:,}. If {clusterer.name} "
        "has settings tuned to the density of the whole table, it will look less stable than it is."
    ]
