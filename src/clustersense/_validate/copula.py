"""Reference tables with the same columns and correlations as the real one, but no groups.

A Gaussian copula, after Hennig and Lin (2015).
"""

from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.polynomial import hermite_e
from scipy.special import factorial, ndtri

from clustersense._utils.arrays import Floats, Ints

_TERMS = 8


@dataclass(frozen=True)
class Copula:
    factor: Floats  # times its transpose, the latent correlation
    ordered: Floats  # each column's smoothed values, in the order of its measured ones
    ties: Ints  # for those, which were one measured value

    @classmethod
    def of(cls, measured: Floats, smoothed: Floats) -> Self:
        order = np.lexsort((smoothed, measured), axis=0)
        steps = np.diff(np.take_along_axis(measured, order, axis=0), axis=0, prepend=-np.inf)
        ties = np.cumsum(steps > 0, axis=0) - 1
        values, vectors = np.linalg.eigh(_latent_correlation(order, ties))
        return cls(
            vectors * np.sqrt(values.clip(0)), np.take_along_axis(smoothed, order, axis=0), ties
        )

    def draw(self, seed: int) -> Floats:
        """Ties are broken afresh, as smoothing broke the real ones."""
        rng = np.random.default_rng(seed)
        latent = rng.normal(size=self.ordered.shape) @ self.factor.T
        within_ties = np.argsort(self.ties + rng.random(latent.shape), axis=0)
        reference = np.empty_like(latent)
        np.put_along_axis(
            reference,
            np.argsort(latent, axis=0),
            np.take_along_axis(self.ordered, within_ties, axis=0),
            axis=0,
        )
        return reference


def _latent_correlation(order: Ints, ties: Ints) -> Floats:
    """Ties shrink a correlation. Mehler's formula says by how much, and bisection undoes it."""
    n = len(order)
    bell = ndtri((np.arange(n) + 0.5) / n)
    tied = np.column_stack([(np.bincount(t, bell) / np.bincount(t))[t] for t in ties.T])
    scores = np.empty_like(tied)
    np.put_along_axis(scores, order, tied, axis=0)
    observed = scores.T @ scores / n
    polynomials = hermite_e.hermevander(bell, _TERMS)[:, 1:] / np.sqrt(
        factorial(np.arange(1, _TERMS + 1))
    )
    terms = np.linalg.lstsq(polynomials, tied, rcond=None)[0] * np.where(
        ties[-1] < n / 2, 1, np.eye(_TERMS)[:, :1]
    )
    products = terms[:, :, None] * terms[:, None, :] * bell.var()
    low, high = -np.ones_like(observed), np.ones_like(observed)
    for _ in range(14):
        middle = (low + high) / 2
        too_low = (
            middle * np.polynomial.polynomial.polyval(middle, products, tensor=False) < observed
        )
        low, high = np.where(too_low, middle, low), np.where(too_low, high, middle)
    np.fill_diagonal(middle, 1)
    return np.asarray(middle)
