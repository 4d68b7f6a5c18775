"""One face for a built-in family and for any scikit-learn-style estimator."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
from sklearn.base import clone

from clustersense._clustering import families
from clustersense._clustering.axes import dense
from clustersense._clustering.families import Cut
from clustersense._data.labels import Label, partition_rows
from clustersense._utils.arrays import Floats, Ints, Points
from clustersense._utils.errors import InputError, unknown_name

_K_PARAMETERS = ("n_clusters", "n_components", "k")


@dataclass(frozen=True)
class Failure:
    """A fit that did not work. The rest of the run goes on."""

    reason: str

    @classmethod
    def of(cls, error: Exception) -> "Failure":
        return cls(f"{type(error).__name__}: {' '.join(str(error).split())[:300]}")


@dataclass(frozen=True)
class Clusterer:
    name: str
    prepare: Callable[[Points, int, int], Callable[[Any], Any]]  # (points, seed, restarts) → cut
    takes_k: bool = True
    most_rows: int | None = None  # it is fitted on a sample of a larger table
    estimator: Any = None

    @property
    def needs_k(self) -> bool:
        """A built-in family must be told its k. An estimator carries its own."""
        return self.takes_k and self.estimator is None

    def sweep(
        self,
        points: Points,
        ks: Sequence[int | None],
        seed: int,
        restarts: int = 0,
        noise: Label = "auto",
    ) -> list[Ints | Failure]:
        """Cluster codes for each k, with −1 for noise. None stands for the estimator's own k."""
        try:
            cut = self.prepare(points, seed, restarts)
        except Exception as error:
            return [Failure.of(error)] * len(ks)
        return [_attempt(cut, k, points.shape[0], noise) for k in ks]

    def fit(self, points: Points, k: int | None, seed: int, restarts: int = 0) -> Ints | Failure:
        return self.sweep(points, [k], seed, restarts)[0]


def _attempt(cut: Callable[[Any], Any], k: int | None, n_rows: int, noise: Label) -> Ints | Failure:
    if k == 1:
        return np.zeros(n_rows, dtype=np.int64)
    try:
        codes, partition = partition_rows(cut(k), noise, "Its labels")
    except Exception as error:  # someone else's code may raise anything
        return Failure.of(error)
    if len(codes) != n_rows:
        return Failure(f"it gave {len(codes):,} labels for {n_rows:,} rows")
    return codes if partition.k else Failure("it called every row noise")


def _on_dense(
    family: Callable[[Floats, int, int], Cut], points: Points, seed: int, restarts: int
) -> Cut:
    return family(dense(points), seed, restarts)


BUILT_IN = {
    "kmeans": Clusterer("k-means", partial(_on_dense, families.kmeans), most_rows=50_000),
    "gmm": Clusterer("a Gaussian mixture", partial(_on_dense, families.mixture), most_rows=20_000),
    "ward": Clusterer("Ward's method", partial(_on_dense, families.ward), most_rows=5_000),
    "spectral": Clusterer(
        "spectral clustering", partial(_on_dense, families.spectral), most_rows=3_000
    ),
    "hdbscan": Clusterer("HDBSCAN", partial(_on_dense, families.hdbscan), False, most_rows=5_000),
}
KMEANS = BUILT_IN["kmeans"]
_ALIASES = {"gaussianmixture": "gmm", "mixture": "gmm", "agglomerative": "ward"}


def as_clusterer(clusterer: Any, *, needs_k: bool = False) -> Clusterer:
    if clusterer is None or isinstance(clusterer, str):
        name = "".join(filter(str.isalpha, (clusterer or "kmeans").lower()))
        if _ALIASES.get(name, name) not in BUILT_IN:
            raise unknown_name("built-in clusterer", clusterer, BUILT_IN)
        chosen = BUILT_IN[_ALIASES.get(name, name)]
    elif isinstance(clusterer, type) or not (
        hasattr(clusterer, "fit_predict") or hasattr(clusterer, "fit")
    ):
        raise InputError(
            f"clusterer must be an estimator, such as KMeans(4), or one of {', '.join(BUILT_IN)}; got {clusterer!r}."
        )
    else:
        chosen = _from_estimator(clone(clusterer, safe=False))
    if needs_k and not chosen.takes_k:
        raise InputError(
            f"{chosen.name} has no n_clusters or n_components to vary. Pass a clusterer that takes k."
        )
    return chosen


def _from_estimator(estimator: Any) -> Clusterer:
    final = estimator.steps[-1][1] if hasattr(estimator, "steps") else estimator
    prepare = partial(_prepare_estimator, estimator)
    return Clusterer(
        type(final).__name__, prepare, k_parameter(estimator) is not None, estimator=estimator
    )


def _parameters(estimator: Any) -> dict[str, Any]:
    return dict(
        estimator.get_params()
        if hasattr(estimator, "get_params")
        else getattr(estimator, "__dict__", {})
    )


def k_parameter(estimator: Any) -> str | None:
    """In a pipeline it is the last step's: an earlier n_components belongs to a projection."""
    prefix = f"{estimator.steps[-1][0]}__" if hasattr(estimator, "steps") else ""
    return next(
        (prefix + name for name in _K_PARAMETERS if prefix + name in _parameters(estimator)), None
    )


def _prepare_estimator(
    estimator: Any, points: Points, seed: int, restarts: int
) -> Callable[[int | None], Any]:
    """A careful fit, one with restarts, is the user's own and keeps their random_state."""
    seeds = {
        name: seed
        for name, value in _parameters(estimator).items()
        if name.endswith("random_state") and (value is None or not restarts)
    }

    def cut(k: int | None) -> Any:
        settings = seeds if k is None else {**seeds, str(k_parameter(estimator)): k}
        return fit_labels(configured(estimator, settings), points.copy())

    return cut


def configured(estimator: Any, settings: dict[str, Any]) -> Any:
    model = clone(estimator, safe=False)
    if hasattr(model, "set_params"):
        return model.set_params(**settings)
    vars(model).update(settings)
    return model


def fit_labels(model: Any, points: Points) -> Any:
    if hasattr(model, "fit_predict"):
        return model.fit_predict(points)
    model.fit(points)
    return model.labels_ if hasattr(model, "labels_") else model.predict(points)
