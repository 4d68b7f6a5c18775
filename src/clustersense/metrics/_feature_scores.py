"""scikit-learn-style functions that score how well features set the clusters apart."""

from collections.abc import Callable
from functools import partial
from typing import Any

from clustersense._data.checks import as_points, share
from clustersense._data.labels import partition_rows, strict_codes
from clustersense._data.sources import open_source
from clustersense._load import load
from clustersense._stats.measures import Metric
from clustersense._stats.neighbours import complete
from clustersense._utils.errors import InputError
from clustersense.metrics._geometry_scores import silhouette_score
from clustersense.metrics._jsd import Profile, Scoring, charged_for_noise, hybrid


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


def hybrid_scorer(alpha: float = 0.3) -> Callable[..., float]:
    """`hybrid_score` as the `scoring=` of `GridSearchCV`. Fewer than two clusters score −1.

    For a pipeline, the silhouette is taken where its last step clusters, and the JSD on X itself.
    Noise is charged for as in `clustersense.tune`.
    """
    return partial(_score_estimator, share("alpha", alpha))


def _score_estimator(alpha: float, estimator: Any, X: Any, y: Any = None) -> float:
    from sklearn.base import clone

    labels = (
        estimator.predict(X) if hasattr(estimator, "predict") else clone(estimator).fit_predict(X)
    )
    codes, partition = partition_rows(labels)
    if not 1 < partition.k < partition.n_clustered:
        return -1.0
    points = as_points(
        estimator[:-1].transform(X) if len(getattr(estimator, "steps", ())) > 1 else X
    )
    whole = complete(points, codes)
    parts = silhouette_score(points, whole), jsd_score(X, whole)
    return hybrid(charged_for_noise(parts[0], codes), charged_for_noise(parts[1], codes), alpha)
