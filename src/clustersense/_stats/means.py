"""Weighted means of groups of rows, with their standard errors, from sums that add up over chunks.

The errors are by linearisation, for rows that were drawn independently, as in R's `survey` (Lumley 2004).
"""

from dataclasses import dataclass
from typing import Self

import numpy as np
import scipy  # its parts load on first use, and so never on a Dask worker

from clustersense._utils.arrays import Floats, Ints, for_kernel, read_only
from clustersense._utils.jit import kernel

_N_SUMS = 7


def pivot_of(edges: Floats) -> float:
    """Sums are taken about the median, so that large values do not cancel in the variance."""
    return float(np.median(edges)) if len(edges) else 0.0


def weighted_sums(values: Floats, codes: Ints, weights: Floats | None, k: int) -> Floats:
    """Sum × group: rows, then Σw, Σwy, Σwy², then the same with w². The last group is the rows in no cluster."""
    sums = np.zeros((k + 1, _N_SUMS))
    _add_sums(
        read_only(values), read_only(codes.astype(np.int64, copy=False)), for_kernel(weights), sums
    )
    return sums.T


@dataclass(frozen=True)
class Means:
    """Each property has one entry per group, which is NaN for a group with no values."""

    sums: Floats
    pivot: float = 0.0  # was subtracted from the values, so that large ones do not cancel

    def __getitem__(self, groups: Ints | slice) -> Self:
        return type(self)(self.sums[:, groups], self.pivot)

    def __add__(self, other: Self) -> Self:
        return type(self)(self.sums + other.sums, self.pivot)

    @property
    def total(self) -> Self:
        return type(self)(self.sums.sum(axis=1, keepdims=True), self.pivot)

    @property
    def others(self) -> Self:
        """For each group, all the rest."""
        rest = self.total.sums - self.sums
        return type(self)(np.where(rest[0] > 0, rest, 0), self.pivot)

    @property
    def rows(self) -> Floats:
        return np.asarray(self.sums[0])

    @property
    def weight(self) -> Floats:
        return np.where(self.sums[1] > 0, self.sums[1], np.nan)

    @property
    def effective_rows(self) -> Floats:
        return np.asarray(self.weight**2 / np.where(self.sums[4] > 0, self.sums[4], np.nan))

    @property
    def mean(self) -> Floats:
        return self.pivot + self._offset

    @property
    def variance(self) -> Floats:
        """Of the values."""
        return np.asarray((self.sums[3] / self.weight - self._offset**2).clip(0))

    @property
    def squared_error(self) -> Floats:
        """Of the mean, before any allowance for having few rows."""
        return np.asarray(self._residual_squares / self.weight**2)

    @property
    def _offset(self) -> Floats:
        return np.asarray(self.sums[2] / self.weight)

    @property
    def _residual_squares(self) -> Floats:
        """Σw²(y − mean)²."""
        zeroth, first, second = self.sums[4:]
        return np.asarray((second - 2 * self._offset * first + self._offset**2 * zeroth).clip(0))

    def welch_test(self, other: Self) -> Floats:
        """Two-sided, at the effective numbers of rows."""
        with np.errstate(all="ignore"):  # a side may have one row, or one value
            freedoms = [side.effective_rows - 1 for side in (self, other)]
            errors = [
                side.squared_error * (1 + 1 / own)
                for side, own in zip((self, other), freedoms, strict=True)
            ]
            freedom = (errors[0] + errors[1]) ** 2 / (
                errors[0] ** 2 / freedoms[0] + errors[1] ** 2 / freedoms[1]
            )
            score = np.abs(self._offset - other._offset) / np.sqrt(errors[0] + errors[1])
        is_exact = np.isinf(score) & (
            np.minimum(*freedoms) >= 1
        )  # each side has one value, its own
        return np.where(is_exact, 0, np.nan_to_num(2 * scipy.stats.t.sf(score, freedom), nan=1))

    def pooled_test(self, other: Self) -> Floats:
        """Two-sided, against the spread that shuffling the rows between the two sides would give."""
        both = self + other
        with np.errstate(all="ignore"):
            per_row = both._residual_squares / (both.rows - 1)
            error = np.sqrt(per_row * (self.rows / self.weight**2 + other.rows / other.weight**2))
            score = np.abs(self._offset - other._offset) / error
        return np.asarray(np.nan_to_num(2 * scipy.stats.norm.sf(score), nan=1))


@kernel
def _add_sums(values: Floats, codes: Ints, weights: Floats, sums: Floats) -> None:
    for row in range(len(values)):
        value, weight = values[row], weights[row] if len(weights) else 1.0
        if value == value and weight > 0:
            own = sums[codes[row] if codes[row] >= 0 else len(sums) - 1]
            own[0] += 1
            for start, factor in ((1, weight), (4, weight * weight)):
                own[start] += factor
                own[start + 1] += factor * value
                own[start + 2] += factor * value * value
