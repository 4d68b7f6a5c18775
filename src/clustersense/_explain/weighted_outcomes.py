"""An outcome's mean in each cluster, where rows have sampling weights. A share is a mean of 0 and 1."""

from collections.abc import Callable
from typing import NamedTuple, TypeAlias

import numpy as np

from clustersense._data.dataset import Dataset
from clustersense._data.rows import Rows
from clustersense._stats.mean_test import Population, bin_z_scores, permutation_test
from clustersense._stats.means import Means, weighted_sums
from clustersense._utils.arrays import Floats

ValuesOf: TypeAlias = Callable[[Rows], Floats]  # with NaN for a gap


class WeightedMeans(NamedTuple):
    """One entry per cluster."""

    inside: Means
    outside: Means
    standard_errors: Floats
    p_values: Floats


def compare_weighted(dataset: Dataset, values_of: ValuesOf, pivot: float) -> WeightedMeans:
    """As without weights, a difference must pass both Welch's test and a permutation test."""
    k, n_rows = dataset.partition.k, dataset.partition.n_rows
    sums = dataset.chunks.total(
        lambda rows: weighted_sums(values_of(rows) - pivot, rows.codes, rows.weights, k)
    )
    groups = Means(sums, pivot)
    inside, outside = groups[:-1], groups.others[:-1]
    standard_errors = np.sqrt(inside.squared_error * n_rows / (n_rows - 1))
    p_values = np.maximum(
        inside.welch_test(outside), _permutation_tests(dataset, values_of, groups)
    )
    return WeightedMeans(inside, outside, standard_errors, p_values)


def _permutation_tests(dataset: Dataset, values_of: ValuesOf, groups: Means) -> Floats:
    """Of each cluster's sum of weighted residuals, which go with their rows when labels are shuffled."""
    total, inside = groups.total, groups[:-1]
    mean = total.mean.item()
    deviation = (
        np.sqrt(total.squared_error.item() / max(total.rows.item(), 1)) * total.weight.item()
    )
    if not 0 < deviation < np.inf:
        return np.ones(len(inside.rows))

    def binned(rows: Rows) -> Floats:
        assert rows.weights is not None
        residuals = rows.weights * (values_of(rows) - mean)
        return bin_z_scores(residuals[~np.isnan(residuals) & (rows.weights > 0)] / deviation)

    population = Population.of(dataset.chunks.total(binned))
    sums = np.nan_to_num(inside.weight * (inside.mean - mean) / deviation)
    clusters = zip(inside.rows, sums, strict=True)
    return np.array([permutation_test(population, int(size), own) for size, own in clusters])
