"""scikit-learn-style functions that score how well features set the clusters apart."""

from typing import Any

from clustersense.data.checks import share
from clustersense.data.labels import strict_codes
from clustersense.data.loading import load
from clustersense.data.sources import open_source
from clustersense.errors import InputError
from clustersense.metrics.distinctiveness import Profile, Scoring, hybrid
from clustersense.metrics.geometry_scores import silhouette_score
from clustersense.stats.measures import Metric


def jsd_score(
    X: Any,
    labels: Any,
    *,
    top: int | None = 3,
    penalty: str | None = "linear",
    full_size: int | None = None,
    bins: int | None = None,
) -> float:
    """How strongly each cluster's top features set it apart, from 0 to 1.

    X may hold categories and gaps. The options are those of `clustersense.explain`.
    """
    scoring = Scoring(top, penalty, full_size, bins)
    codes, k = strict_codes(labels, "labels")
    if k < 2:
        raise InputError(f"Number of labels is {k}. This score needs at least 2 clusters.")
    source = open_source(X)
    dataset = load(source, codes, features=None if source.frame is None else source.names)
    return Profile.of(dataset, bins, test=False).score(scoring)


def hybrid_score(
    X: Any, labels: Any, alpha: float = 0.3, *, metric: Metric = "euclidean", **options: Any
) -> float:
    """(1 − alpha) · silhouette + alpha · JSD score. `options` are those of `jsd_score`."""
    alpha = share("alpha", alpha)
    return hybrid(
        silhouette_score(X, labels, metric=metric), jsd_score(X, labels, **options), alpha
    )
