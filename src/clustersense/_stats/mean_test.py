"""Does a cluster's mean differ from that of the other rows? From statistics that add up over chunks.

Welch's test raises false alarms for a skewed amount in a small cluster, and a permutation test does
so where a small cluster is merely more spread out. A difference must pass both.
"""

from typing import NamedTuple, Self

import numpy as np
import scipy  # its parts load on first use, and so never on a Dask worker
from scipy.special import expit, logit

from clustersense._utils.arrays import Floats

# Bins are 0.001 standard deviations wide at the mean, and 1.6% of their distance from it far out.
_BINS_PER_E_FOLD = 64
_LINEAR_WITHIN = 1 / 16
_BINS_EACH_SIDE = 1024  # which reach past any z-score of 10¹⁰ rows
_NEAR_THE_MEAN = 0.1  # standard errors, within which the saddlepoint formula nears 0 / 0


def bin_z_scores(z_scores: Floats) -> Floats:
    """The count and the sum in each of a fixed set of narrow bins."""
    steps = np.rint(_BINS_PER_E_FOLD * np.arcsinh(z_scores / _LINEAR_WITHIN))
    bins = steps.clip(-_BINS_EACH_SIDE, _BINS_EACH_SIDE).astype(np.int64) + _BINS_EACH_SIDE
    n_bins = 2 * _BINS_EACH_SIDE + 1
    return np.array([np.bincount(bins, minlength=n_bins), np.bincount(bins, z_scores, n_bins)])


class Population(NamedTuple):
    """All rows' z-scores, as rising values with their counts."""

    values: Floats
    counts: Floats

    @classmethod
    def of(cls, binned: Floats) -> Self:
        counts, sums = binned[:, binned[0] > 0]
        return cls(sums / counts, counts)


def welch_test(sizes: Floats, means: Floats, squares: Floats) -> Floats:
    """Each argument is side × cluster. `squares` are sums of squares about the side's mean."""
    with np.errstate(all="ignore"):  # a side may have one row, or one value
        deviations = np.sqrt(squares / (sizes - 1))
        inside, outside = zip(means, deviations, sizes, strict=True)
        p_values = scipy.stats.ttest_ind_from_stats(*inside, *outside, equal_var=False).pvalue
    return np.asarray(np.nan_to_num(p_values, nan=1))


def permutation_test(population: Population, size: int, total: float) -> float:
    """Twice the chance that `size` random rows have a sum as far out, on its side, as `total`."""
    values, counts = population
    n = counts.sum()
    if not 0 < size < n or len(values) < 2:
        return 1.0
    if total < 0:
        values, counts, total = -values[::-1], counts[::-1], -total

    # Half a step for continuity, which also keeps the sum short of the largest possible one.
    rows_above = n - np.cumsum(counts)
    largest = values @ np.clip(size - rows_above, 0, counts)
    total = min(total, largest) - np.diff(values).min() / 2
    standard_error = np.sqrt(size * (n - size) / (n - 1))
    if total < _NEAR_THE_MEAN * standard_error:
        return float(min(1, 2 * scipy.stats.norm.sf(total / standard_error)))
    return min(1.0, 2 * _upper_tail(Population(values, counts), size, total))


def _upper_tail(population: Population, size: int, total: float) -> float:
    """Skovgaard's double saddlepoint: each row is drawn by a coin's toss, given how many are."""
    values, counts = population
    share = size / counts.sum()
    design = np.array([np.ones(len(values)), values])
    observed = np.array([size, total])

    def objective(tilt: Floats) -> tuple[float, Floats]:
        odds = logit(share) + tilt @ design
        cumulant = counts @ (np.logaddexp(0, odds) + np.log1p(-share))
        return cumulant - tilt @ observed, design @ (counts * expit(odds)) - observed

    def curvature(tilt: Floats) -> Floats:
        odds = logit(share) + tilt @ design
        return np.asarray(design * counts * expit(odds) * expit(-odds) @ design.T)

    saddle = scipy.optimize.minimize(
        objective, np.zeros(2), jac=True, hess=curvature, method="trust-exact"
    )
    root = np.sqrt(-2 * saddle.fun)
    information = np.linalg.det(curvature(saddle.x)) / (size * (1 - share))
    with np.errstate(all="ignore"):  # at the very edge, the information vanishes
        wald = saddle.x[1] * np.sqrt(information)
        tail = scipy.stats.norm.sf(root + np.log(wald / root) / root)
    return float(np.fmin(tail, np.exp(saddle.fun)))  # Chernoff's bound always holds
