from sklearn.base import BaseEstimator, ClusterMixin
from sklearn.cluster import KMeans


class Fussy(ClusterMixin, BaseEstimator):
    """k-means that fails at one k, or on every table whose length `bad_multiple` divides."""

    def __init__(self, n_clusters=3, bad_k=None, bad_multiple=None):
        self.n_clusters, self.bad_k, self.bad_multiple = n_clusters, bad_k, bad_multiple

    def fit(self, X, y=None):
        if self.n_clusters == self.bad_k:
            raise RuntimeError(f"I dislike {self.bad_k}")
        if self.bad_multiple and len(X) % self.bad_multiple == 0:
            raise RuntimeError("an unlucky length")
        self.labels_ = KMeans(self.n_clusters, n_init=3, random_state=0).fit_predict(X)
        return self
