"""One column, made continuous: a flag, a count, rounding or a pile of zeros is not a group."""

from dataclasses import dataclass

import numpy as np
from scipy.special import ndtri
from scipy.stats import iqr, skew

from clustersense._clustering.valleys import valley_chance
from clustersense._utils.arrays import Flags, Floats, Ints

FEW_VALUES = 7  # a rating scale has no shape worth keeping
_PILE_SHARE = 0.05
_BLUR = 0.06
_CLEAR_VALLEY = 1e-3


@dataclass(frozen=True)
class Smoothed:
    values: Floats
    valley_chance: float | None  # None if the column has no stretch of real measurements


def smooth(values: Floats, rng: np.random.Generator, *, ranks_only: bool = False) -> Smoothed:
    """`values` has no gaps. Ties are spread at random, in a way that leaves no valley behind."""
    distinct, which, counts = np.unique(values, return_inverse=True, return_counts=True)
    if ranks_only or len(distinct) <= FEW_VALUES or _is_heaped(counts):
        return Smoothed(normal_scores(values, rng), None)
    steps = _rounding_steps(distinct, counts)
    spread = values + steps[which] * rng.uniform(-0.5, 0.5, len(values))
    piles = _piles(distinct, counts, steps)
    in_body = ~piles[which]
    spread = _without_skew(spread, in_body, distinct[0] >= 0)
    chance = valley_chance(_blurred(spread[in_body], counts[which][in_body], rng))
    shapes_the_cloud = piles & ((distinct == 0) | (counts > 3 * _PILE_SHARE * len(values)))
    shapes_the_cloud[1:-1] &= distinct[1:-1] == 0  # inside the range, equal values may be a line
    piled = shapes_the_cloud[which]
    if piled.any() and chance > _CLEAR_VALLEY:
        return Smoothed(normal_scores(values, rng), chance)
    spread[piled] = rng.choice(spread[~piled], piled.sum())  # keep the valley, and lose the pile
    return Smoothed(spread, chance)


def _blurred(values: Floats, repeats: Ints, rng: np.random.Generator) -> Floats:
    """People favour round numbers, which leaves narrow ripples that are no valleys."""
    if len(values) == 0 or np.mean(repeats > 2) < 0.3:
        return values
    return np.asarray(values + _BLUR * iqr(values) * rng.normal(size=len(values)))


def normal_scores(values: Floats, rng: np.random.Generator) -> Floats:
    """Ranks, with ties broken at random, laid on a bell curve."""
    scores = np.empty(len(values))
    scores[np.lexsort((rng.random(len(values)), values))] = ndtri(
        (np.arange(len(values)) + 0.5) / len(values)
    )
    return scores


def _beside(counts: Ints) -> Ints:
    """For each value, the count of the commoner value next to it."""
    return np.asarray(np.maximum(np.append(counts[1:], 0), np.append(0, counts[:-1])))


def _is_heaped(counts: Ints) -> bool:
    """Many rows on a few standard amounts, as with tariffs: a list of options, not a measurement."""
    heaps = (counts > 3 * _beside(counts) + 4) & (counts >= _PILE_SHARE * counts.sum())
    return bool(heaps.sum() >= 3 and counts[heaps].sum() > 0.3 * counts.sum())


def _rounding_steps(distinct: Floats, counts: Ints) -> Floats:
    """For each value, the distance to the nearest one that is about as common.

    Amounts heap on round numbers: 1000 stands for 750 to 1250 if its like are 500 and 1500.
    """
    steps = np.zeros(len(distinct))
    for count in np.unique(counts[counts > 1]).tolist():
        peers = distinct[counts >= max(1 if count <= 4 else 2, count / 4)]
        gaps = np.diff(peers, prepend=-np.inf, append=np.inf)
        own = np.flatnonzero(counts == count)
        steps[own] = np.minimum(gaps[:-1], gaps[1:])[np.searchsorted(peers, distinct[own])]
    if counts.mean() > 1.5:  # the whole column is rounded, its rare values too
        steps[counts == 1] = np.diff(distinct).min()
    return np.where(np.isinf(steps), 0, steps)


def _piles(distinct: Floats, counts: Ints, steps: Floats) -> Flags:
    """Values that hold far more rows than the values around them."""
    is_special = distinct == 0
    is_special[[0, -1]] = True
    is_large = counts >= _PILE_SHARE * counts.sum()
    has_no_peer = (counts > 4) & (steps == 0)
    return np.asarray(has_no_peer | (is_special & is_large & (counts > 1.5 * _beside(counts) + 4)))


def _without_skew(values: Floats, in_body: Flags, is_amount: bool) -> Floats:
    """A logarithm, if it makes a long-tailed amount roughly symmetric. Its tail is no cluster."""
    body = values[in_body]
    if not is_amount or len(body) < 10 or np.ptp(body) == 0:
        return values
    low, median, high = np.quantile(body, [0.05, 0.5, 0.99])
    if not (median > 0 and high > 6 * low and skew(body / median) > 1.3):
        return values
    logs = np.log(values - min(0, body.min(), values.min()) + 0.03 * median)
    return logs if skew(logs[in_body]) < min(1.0, 0.5 * skew(body / median)) else values
