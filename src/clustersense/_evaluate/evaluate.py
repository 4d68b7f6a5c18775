"""How good is this clustering?"""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Unpack

import numpy as np

from clustersense._data.checks import check_distance_rows
from clustersense._data.dataset import Dataset
from clustersense._data.labelings import require_labels
from clustersense._data.labels import Label
from clustersense._data.rows import Rows
from clustersense._evaluate.compare import Comparison, comparison
from clustersense._evaluate.fewer_columns import FewerColumns, find_fewer_columns
from clustersense._evaluate.geometry import Geometry, centroid_scores, distance_scores
from clustersense._load import Options, load_anywhere
from clustersense._results import pitfalls
from clustersense._results.result import Basis, FrozenMap, Plottable, TableResult, keyed, records
from clustersense._spaces import GIVEN, resolve_metric
from clustersense._stats.crosstab import CrossTable, cross_table
from clustersense._stats.measures import Metric, is_precomputed
from clustersense._stats.moments import dataset_moments
from clustersense._utils.arrays import Floats, Ints, read_only
from clustersense._utils.notices import Notice, Topic
from clustersense.metrics._indices import INDICES
from clustersense.metrics._jsd import Profile, Scoring

INTERNAL = ("silhouette", "jsd", "davies_bouldin", "calinski_harabasz", "dunn", "dbcv", "inertia")
_DILUTED = ("silhouette", "davies_bouldin", "dunn", "dbcv")


@dataclass(frozen=True, kw_only=True, repr=False, eq=False)
class Evaluation(TableResult, Plottable):
    scores: Mapping[str, float]
    """By name. A score that is undefined is NaN."""
    undefined: Mapping[str, str]
    """Why each undefined score is so."""
    intervals: Mapping[str, tuple[float, float]]
    """The 95% interval of each score that is estimated. The other scores are exact."""
    coverage: float
    """The share of rows that are in a cluster."""
    metric: str
    sizes: Mapping[Label, int]
    cluster_silhouettes: Mapping[Label, float]
    """Estimated, if the silhouette is."""
    silhouettes: Floats
    """Exact, per row (for a remote table, per sampled row); NaN for one that was not scored."""
    codes: Ints
    """Per row, its cluster's position in `sizes`, or −1."""
    suggested_features: tuple[str, ...]
    """The columns that the labels clearly come from, if they are fewer than those scored."""
    comparison: Comparison | None
    """The agreement with the reference."""

    def reading(self, name: str) -> str:
        """A score in plain words."""
        if name in self.undefined:
            return self.undefined[name]
        if self.suggested_features and name in _DILUTED:
            return "understated: it includes columns that the labels do not seem to come from"
        return INDICES[name].reading(self.scores[name])

    def _fields(self) -> dict[str, Any]:
        return {
            "scores": self.scores,
            "intervals": self.intervals,
            "undefined": self.undefined,
            "estimated": ["silhouette", "cluster_silhouettes"] if self.intervals else [],
            "coverage": self.coverage,
            "metric": self.metric,
            "sizes": records(self.sizes, "rows"),
            "cluster_silhouettes": records(self.cluster_silhouettes, "silhouette"),
            "suggested_features": self.suggested_features,
            "comparison": self.comparison,
        }

    def _columns(self) -> dict[str, Sequence[Any]]:
        return {
            "score": list(self.scores),
            "value": list(self.scores.values()),
            "estimated": [name in self.intervals for name in self.scores],
            "range": [INDICES[name].range for name in self.scores],
            "better": [INDICES[name].better for name in self.scores],
            "reading": [self.reading(name) for name in self.scores],
        }


def evaluate(
    data: Any,
    labels: Any,
    *,
    reference: Any = None,
    metric: Metric = "euclidean",
    exact: bool = False,
    **options: Unpack[Options],
) -> Evaluation:
    """How good is this clustering?

    `labels` and `reference` are a column name or one value per row. `metric` is any of
    scikit-learn's, or "precomputed"; it applies to silhouette, Dunn and DBCV. Above 50,000 rows the
    silhouette is estimated, with an interval, unless `exact` is set.
    """
    if is_precomputed(metric):
        check_distance_rows(data, "The data")
        check_distance_rows(options.get("space"), "space")
    dataset = load_anywhere(data, require_labels(labels), reference, **options)
    is_distance_matrix = metric == "precomputed" and dataset.space_kind != GIVEN
    has_features = dataset.seen and not is_distance_matrix
    return evaluate_dataset(
        dataset, Profile.of(dataset) if has_features else None, metric, Scoring(), exact=exact
    )


def evaluate_dataset(
    dataset: Dataset,
    profile: Profile | None,
    metric: Metric,
    scoring: Scoring,
    *,
    exact: bool,
) -> Evaluation:
    partition, metric = dataset.partition, resolve_metric(dataset.space_kind, metric)
    notices = [*dataset.notices, *pitfalls.about_partition(partition)]
    has_pairs = 1 < partition.k < partition.n_clustered
    geometry = distance_scores(dataset, metric, exact) if has_pairs else _no_geometry(dataset)
    scores, fewer = dict(geometry.scores), None

    if metric != "precomputed":
        moments = dataset_moments(dataset)
        scores |= centroid_scores(moments) if dataset.space_kind.has_centres else {}
        notices += pitfalls.dominant_column(dataset.space, moments.within + moments.between)
        if dataset.labels_given and profile and scores.get("silhouette", 1) < 0.5:
            fewer = find_fewer_columns(dataset, moments, profile)
    if profile and profile.has_outside:
        scores["jsd"] = profile.score(scoring, dataset.seen)
        unpenalised = float(profile.cluster_scores(scoring, dataset.seen).mean())
        notices += pitfalls.about_features(profile, scoring)
        notices += pitfalls.unexplained_geometry(scores.get("silhouette", 0), unpenalised)
    if "dbcv" in scores and not fewer:
        notices += pitfalls.shape_disagreement(scores["silhouette"], scores["dbcv"])
    return _assemble(dataset, metric, geometry, scores, fewer, notices)


def _assemble(
    dataset: Dataset, metric: Metric, geometry: Geometry, scores: dict[str, float],
    fewer: FewerColumns | None, notices: list[Notice],
) -> Evaluation:  # fmt: skip
    partition, agreement = dataset.partition, _against_reference(dataset)
    basis = Basis.of(dataset, distances=metric != "precomputed")
    undefined = {name: _why_undefined(name, dataset) for name in INTERNAL if name not in scores}
    internal = {name: scores.get(name, math.nan) for name in INTERNAL}
    first = [fewer.notice(len(basis.features))] if fewer else []
    if partition.k == 1:
        fact = f"There is only one cluster, so these are undefined: {', '.join(undefined)}."
        first.append(Notice(Topic.SCORES, fact))
    return Evaluation(
        scores=FrozenMap(internal | dict(agreement.scores if agreement else {})),
        undefined=FrozenMap(undefined),
        intervals=FrozenMap(geometry.intervals),
        coverage=partition.coverage,
        metric=metric if isinstance(metric, str) else getattr(metric, "__name__", "custom"),
        sizes=keyed(partition.labels, partition.sizes.tolist()),
        cluster_silhouettes=keyed(partition.labels, geometry.cluster_silhouettes.tolist()),
        silhouettes=read_only(geometry.silhouettes),
        codes=read_only(dataset.rows.codes.astype(np.int32)),
        suggested_features=fewer.features if fewer else (),
        comparison=agreement,
        basis=basis,
        notices=(*first, *notices, *(agreement.notices if agreement else ())),
        library=dataset.source.library,
    )


def _no_geometry(dataset: Dataset) -> Geometry:
    return Geometry({}, np.full(len(dataset.rows), np.nan), np.full(dataset.partition.k, np.nan))


def _why_undefined(name: str, dataset: Dataset) -> str:
    partition = dataset.partition
    if partition.k == 1 and name != "inertia":
        return "undefined for a single cluster"
    if name == "jsd":
        return "undefined without features to describe"
    if partition.k == partition.n_clustered and name != "inertia":
        return "undefined when every row is its own cluster"
    if name == "dunn":
        return "left out for this many rows, as its extremes cannot be sampled; exact=True computes it in memory"
    if name == "dbcv":
        return "left out for this many rows, or for precomputed distances; metrics.dbcv_score computes it"
    return "undefined for these distances, which give no cluster centres"


def _against_reference(dataset: Dataset) -> Comparison | None:
    if dataset.reference is None:
        return None
    shape = dataset.reference.k, dataset.partition.k

    def count(rows: Rows) -> CrossTable:
        assert rows.reference is not None
        return cross_table(rows.reference, rows.codes, shape)

    table = dataset.chunks.total(count)
    return comparison(table, dataset.reference, dataset.partition, dataset.source.library)
