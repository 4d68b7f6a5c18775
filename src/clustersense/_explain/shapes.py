"""In what way does a feature differ? The divergence has no sign, so the bins must tell."""

from typing import Literal, NamedTuple, TypeAlias

import numpy as np

from clustersense._explain.sides import Sides, binary_jsd, plain_jsd
from clustersense._utils.arrays import Floats

_MOST_LEVELS = 3
_ENOUGH = 0.6  # the part of a divergence that a description must account for

Direction: TypeAlias = Literal[
    "higher", "lower", "more spread", "less spread", "in the middle", "at the extremes",
    "zero", "missing", "level", "shape",
]  # fmt: skip


class Shape(NamedTuple):
    direction: Direction
    bins: tuple[int, ...] = ()  # for a difference that lies in a few bins


def diagnose(sides: Sides) -> Shape:
    if _is_about_gaps(sides):
        return Shape("missing", (0,))
    if sides.feature.kind == "category" or (sides.is_discrete and len(sides.occupied) <= 2):
        telling = _telling_levels(sides)
        is_zero = telling == (sides.zero_bin,) and sides.feature.edges[-1] != 1
        return Shape("zero" if is_zero else "level", telling)
    return _by_one_value(sides) or Shape(_by_ranks(sides))


def _coarse_jsd(sides: Sides) -> float:
    """The divergence among present values, in a few groups, less about what chance adds."""
    shares = sides.present
    if sides.feature.kind != "category":
        groups = np.minimum(6 * _mid_ranks(sides), 5).astype(int)
        shares = np.array([np.bincount(groups, side) for side in shares])
    freedom = np.count_nonzero(shares.sum(axis=0)) - 1
    chance = freedom * (1 / sides.counts[:, 1:].sum(axis=1)).sum() / (8 * np.log(2))
    return plain_jsd(shares) - min(float(chance), plain_jsd(shares) / 2)


def _is_about_gaps(sides: Sides) -> bool:
    gaps = sides.shares[:, 0]
    if gaps[0] == gaps[1]:
        return False
    # Values can differ only as far as both sides have them.
    return bool(gaps.max() == 1 or binary_jsd(gaps) >= (1 - gaps.max()) * _coarse_jsd(sides))


def _by_one_value(sides: Sides) -> Shape | None:
    """Ranks mislead where the difference is a pile of rows on one value."""
    piles = binary_jsd(sides.present[:, 2::2])
    pile, jsd = 2 + 2 * int(piles.argmax()), piles.max()
    is_common = bool(sides.present[0, pile] > sides.present[1, pile])
    if jsd < _ENOUGH * _coarse_jsd(sides) or sides.counts[:, pile].max() < 3:
        return None
    if pile == sides.zero_bin and is_common:
        return Shape("zero", (pile,))
    if pile in sides.occupied[[0, -1]]:
        return Shape("higher" if is_common == (pile == sides.occupied[-1]) else "lower")
    is_large = sides.present[:, pile].max() >= (0.25 if is_common else 0.5)
    if not is_large or jsd <= binary_jsd(sides.above).max():
        return None
    return Shape("zero" if pile == sides.zero_bin else "level", (pile,))


def _telling_levels(sides: Sides) -> tuple[int, ...]:
    """The levels that the cluster has most of in excess, unless those it lacks say far more."""
    if sides.feature.kind == "term":
        return (int(sides.occupied[-1]),)  # speak of its presence
    excess = sides.shares[0, sides.occupied] - sides.shares[1, sides.occupied]
    common, rare = _leading_levels(sides, excess), _leading_levels(sides, -excess)
    has, lacks = sides.share_in(common), sides.share_in(rare)
    lack_says_more = binary_jsd(lacks) / len(rare) > 2 * binary_jsd(has) / len(common)
    return rare if lack_says_more and has[0] < 0.8 else common


def _leading_levels(sides: Sides, excess: Floats) -> tuple[int, ...]:
    """As few of the levels with the largest excess as account for the difference."""
    first, *others = np.argsort(-excess, kind="stable")[:_MOST_LEVELS]
    levels, enough = [int(sides.occupied[first])], _ENOUGH * _coarse_jsd(sides)
    for other in others:
        if binary_jsd(sides.share_in(levels)) < enough and excess[other] > abs(excess[first]) / 2:
            levels.append(int(sides.occupied[other]))
    return tuple(levels)


def _mid_ranks(sides: Sides) -> Floats:
    """Each bin's rank, from 0 to 1, with both sides weighing the same."""
    mixture = sides.present.mean(axis=0)
    return np.asarray(np.cumsum(mixture) - mixture / 2)


def _by_ranks(sides: Sides) -> Direction:
    """Both contrasts reach ±0.5 at most: a full shift, or one side wholly within the other."""
    ranks, excess = _mid_ranks(sides), sides.present[0] - sides.present[1]
    shift, spread = excess @ ranks, 2 * excess @ np.abs(ranks - 0.5)
    if max(shift**2, spread**2) < 0.03 * _coarse_jsd(sides):
        return "shape"
    if abs(shift) >= 0.8 * abs(spread):
        return "higher" if shift > 0 else "lower"
    if spread < 0:
        return "in the middle" if _has_hole(sides, 1) else "less spread"
    return "at the extremes" if _has_hole(sides, 0) else "more spread"


def _has_hole(sides: Sides, wider: int) -> bool:
    """Whether the wider side thins out where the narrower one lies, rather than surrounds it."""
    cumulative = np.cumsum(sides.present, axis=1)

    def density_between(side: int, low: float, high: float) -> float:
        first, last = np.searchsorted(cumulative[side], (low, high)).tolist()
        width = sides.value(last + 1) - sides.value(first)
        return float(sides.present[wider, first : last + 1].sum() / width) if width else 0.0

    core = np.searchsorted(cumulative[1 - wider], (0.25, 0.75))
    if sides.value(core[1] + 1) == sides.value(core[0]):  # the narrow side is a single value
        return bool(sides.present[wider, core[0]] < 0.05)
    return density_between(1 - wider, 0.25, 0.75) < 0.6 * density_between(wider, 0.1, 0.9)
