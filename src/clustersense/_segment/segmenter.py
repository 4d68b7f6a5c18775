"""`segment` and `tune` as a scikit-learn clusterer."""

from typing import Any, Self

import narwhals as nw
import numpy as np
from sklearn.base import BaseEstimator, ClusterMixin
from sklearn.utils.validation import check_is_fitted, validate_data

from clustersense._clustering.ranking import LEAST_ROWS
from clustersense._clustering.search import GroupSearch
from clustersense._data.checks import k_values, share
from clustersense._data.rows import Rows
from clustersense._data.schema import Schema
from clustersense._load import load
from clustersense._segment.candidates import read_recipes
from clustersense._segment.segment import Segmentation, find_segments
from clustersense._segment.tune import Tuning, tune_dataset
from clustersense._spaces import GIVEN
from clustersense._utils.arrays import Ints
from clustersense._utils.errors import InputError, unknown_name
from clustersense._utils.workers import Workers
from clustersense._validate.check_structure import find_structure


class Segmenter(ClusterMixin, BaseEstimator):  # type: ignore[misc]
    """Finds segments with `method`, "segment" or "tune", and assigns new rows to them.

    The other parameters are those of the two verbs; `alpha` and `candidates` serve "tune" alone.
    After `fit` it has `labels_`, `n_clusters_` and `result_`, the verb's full result.
    """

    def __init__(
        self,
        method: str = "segment",
        *,
        k: Any = None,
        min_size: float | None = None,
        alpha: float = 0.3,
        candidates: Any = None,
        features: Any = None,
        ignore: Any = None,
        roles: Any = None,
        space: str = "auto",
        seed: int = 0,
        n_jobs: int | None = None,
    ) -> None:
        self.method = method
        self.k = k
        self.min_size = min_size
        self.alpha = alpha
        self.candidates = candidates
        self.features = features
        self.ignore = ignore
        self.roles = roles
        self.space = space
        self.seed = seed
        self.n_jobs = n_jobs

    def fit(self, X: Any, y: Any = None) -> Self:
        if self.method not in ("segment", "tune"):
            raise unknown_name("method", self.method, ["segment", "tune"])
        options = {
            name: getattr(self, name)
            for name in ("features", "ignore", "roles", "space", "seed", "n_jobs")
        }
        dataset, ks = (
            load(self._checked(X, reset=True), **options),
            None if self.k is None else k_values(self.k),
        )
        if dataset.space_kind == GIVEN:
            raise InputError(
                "New rows would have no place in an array given as space=. Fit on that array itself."
            )
        self.result_: Segmentation | Tuning
        if self.method == "segment":
            survey = GroupSearch(dataset)
            self.result_ = find_segments(
                survey,
                find_structure(survey),
                ks,
                LEAST_ROWS if self.min_size is None else self.min_size,
            )
        else:
            recipes = None if self.candidates is None else read_recipes(self.candidates, ks)
            self.result_ = tune_dataset(
                dataset,
                recipes,
                share("alpha", self.alpha),
                ks,
                0.02 if self.min_size is None else self.min_size,
            )
        self.labels_, self.n_clusters_ = self.result_.labels.astype(np.int64), self.result_.k
        self.schema_ = Schema.of(dataset, dataset.space.columns)
        return self

    def predict(self, X: Any) -> Ints:
        """Each row takes the segment of the fitted rows nearest to it."""
        check_is_fitted(self)
        table = self.schema_.read(
            self.schema_.open(self._checked(X, reset=False)), self.result_.features
        )
        rows = Rows(table, np.zeros(table.n_rows, dtype=np.int64))
        return self.result_.labeller.label(rows, Workers(self.n_jobs))[0].astype(np.int64)

    def _checked(self, X: Any, *, reset: bool) -> Any:
        """A table keeps its categories, and its columns are found by name."""
        if nw.dependencies.is_into_dataframe(X):
            return validate_data(self, X, skip_check_array=True) if reset else X
        try:
            return validate_data(
                self,
                X,
                reset=reset,
                accept_sparse="csr",
                ensure_all_finite="allow-nan",
                ensure_min_samples=1 + reset,
            )
        except ValueError as error:
            raise InputError(str(error)) from None

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = tags.input_tags.sparse = True
        return tags
