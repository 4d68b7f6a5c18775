"""How far each feature sets each cluster apart, and the JSD score of the whole partition."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np

from clustersense._data.checks import whole_number
from clustersense._data.dataset import Dataset
from clustersense._stats.bins import (
    Bins,
    check_bin_counts,
    count_bins,
    fit_bins,
    refit_to_all_rows,
    with_equal_widths,
)
from clustersense._stats.divergence import Divergence, divergence
from clustersense._utils.arrays import Flags, Floats, Ints
from clustersense._utils.errors import unknown_name
from clustersense._utils.workers import ONE_CORE, Workers

FALSE_ALARMS = 0.05
PENALTIES = ("linear", "sigmoid", "log", "none")


@dataclass(frozen=True)
class Scoring:
    """The options of the JSD score; `explain` documents them."""

    top: int | None = 3
    penalty: str | None = "linear"
    full_size: int | None = None
    bins: int | None = None

    def __post_init__(self) -> None:
        if self.penalty is not None and str(self.penalty) not in PENALTIES:
            raise unknown_name("penalty", self.penalty, PENALTIES)
        for name, least in (("top", 1), ("full_size", 1), ("bins", 2)):
            if getattr(self, name) is not None:
                whole_number(name, getattr(self, name), least)

    def weights(self, sizes: Ints, n_rows: int) -> Floats:
        """The share of its score that each cluster keeps, given its size."""
        smaller_side = np.minimum(sizes, n_rows - sizes)
        if self.penalty == "linear":
            return np.minimum(1, smaller_side / (self.full_size or max(20, 0.05 * n_rows)))
        if self.penalty == "sigmoid":
            return np.asarray(1 / (1 + np.exp(-0.1 * (sizes - 10))))
        if self.penalty == "log":
            even_size = max(n_rows / len(sizes), 1 + 1e-9)
            return np.minimum(1, np.log(np.maximum(smaller_side, 1)) / math.log(even_size))
        return np.ones(len(sizes))


@dataclass(frozen=True)
class Profile:
    """Each cluster's counts in every feature's bins, and the divergences that follow from them."""

    bins: Bins
    counts: Ints  # the last row is for rows in no cluster
    test: bool = True
    workers: Workers = ONE_CORE

    @classmethod
    def of(cls, dataset: Dataset, equal_width: int | None = None, *, test: bool = True) -> Self:
        bins, k = fit_bins(dataset.rows.table, dataset.workers), dataset.partition.k
        bins = (
            bins
            if dataset.has_all_rows
            else refit_to_all_rows(bins, dataset.rows.table, dataset.chunks)
        )
        if equal_width is not None:
            cut = sum(len(feature.edges) > 1 for feature in bins.features)
            check_bin_counts(k, cut, cut * equal_width)  # before the edges themselves fill memory
            bins = with_equal_widths(bins, equal_width)
        counts = dataset.chunks.total(lambda rows: count_bins(rows.table, rows.codes, k, bins))
        return cls(bins, counts, test, dataset.workers)

    @cached_property
    def totals(self) -> Ints:
        return np.asarray(self.counts.sum(axis=0))

    @cached_property
    def sizes(self) -> Ints:
        return np.asarray(self.counts[:-1, self.bins.span(0)].sum(axis=1))

    @cached_property
    def n_rows(self) -> int:
        return int(self.totals[self.bins.span(0)].sum())

    @property
    def has_outside(self) -> bool:
        return bool(self.sizes[0] < self.n_rows)

    @cached_property
    def divergence(self) -> Divergence:
        """Inside against outside, as cluster × feature."""
        if not self.has_outside:
            return Divergence(*np.zeros((3, 1, len(self.bins.features))))

        def against_the_rest(cluster: int) -> Divergence:
            inside = self.counts[cluster]
            return divergence(inside, self.totals - inside, self.bins, test=self.test)

        rows = self.workers.map(against_the_rest, range(len(self.sizes)))
        return Divergence(*(np.array(part) for part in zip(*rows, strict=True)))

    @cached_property
    def beats_chance(self) -> Flags:
        """Two clusters that cover the table mirror each other, and count as one comparison."""
        mirrored = len(self.sizes) == 2 and self.sizes.sum() == self.n_rows
        return beyond_chance(self.divergence.log_chance, 1 if mirrored else len(self.sizes))

    def cluster_scores(self, scoring: Scoring, features: Sequence[str] | None = None) -> Floats:
        """Each cluster's mean JSD over its top features, before the size penalty."""
        jsd = self.divergence.jsd
        if features is not None and len(features) < jsd.shape[1]:
            jsd = jsd[:, np.isin(self.bins.names, features)]
        return np.asarray(np.sort(jsd, axis=1)[:, ::-1][:, : scoring.top].mean(axis=1))

    def score(self, scoring: Scoring, features: Sequence[str] | None = None) -> float:
        if not self.has_outside:
            return math.nan
        weights = scoring.weights(self.sizes, self.n_rows)
        return float((weights * self.cluster_scores(scoring, features)).mean())


def beyond_chance(log_chance: Floats, comparisons: int = 1) -> Flags:
    """Šidák's rule: shuffled labels give any such feature, anywhere, at most 5% of the time."""
    tests = comparisons * log_chance.shape[-1]
    return log_chance < math.log(-math.expm1(math.log1p(-FALSE_ALARMS) / tests))


def hybrid(silhouette: float, jsd: float, alpha: float) -> float:
    return (1 - alpha) * silhouette + alpha * jsd


def charged_for_noise(score: float, codes: Ints) -> float:
    """Rows that a clustering calls noise earn nothing, and excuse nothing."""
    return min(score, score * float(np.mean(codes >= 0)))
