"""In what way does a feature differ? The divergence has no sign, so the bins must tell."""

from typing import Literal, NamedTuple, TypeAlias

import numpy as np

from clustersense.arrays import Floats
from clustersense.explanation.sides import Sides, plain_jsd

Direction: TypeAlias = Literal[
    "higher", "lower", "more spread", "less spread", "in the middle", "at the extremes",
    "zero", "missing", "level", "shape",
]  # fmt: skip


class Shape(NamedTuple):
    direction: Direction
    bin: int = 0  # for a difference that lies in one bin


def diagnose(sides: Sides) -> Shape:
    if _is_about_gaps(sides):
        return Shape("missing")
    if sides.feature.kind == "category" or (sides.is_discrete and len(sides.occupied) <= 2):
        telling = _telling_level(sides)
        is_zero = sides.zero_bin == telling and sides.feature.edges[-1] != 1
        return Shape("zero" if is_zero else "level", telling)
    if sides.zero_bin and _is_about_zeros(sides, sides.zero_bin):
        return Shape("zero", sides.zero_bin)
    return Shape(_by_ranks(sides))


def _one_bin_jsd(shares: Floats) -> float:
    return plain_jsd(np.column_stack([shares, 1 - shares]))


def _coarse_jsd(sides: Sides) -> float:
    """The divergence among present values, in few enough groups that chance adds little."""
    if sides.feature.kind == "category":
        return plain_jsd(sides.present)
    groups = np.minimum(6 * _mid_ranks(sides), 5).astype(int)
    return plain_jsd(np.array([np.bincount(groups, shares) for shares in sides.present]))


def _is_about_gaps(sides: Sides) -> bool:
    gaps = sides.shares[:, 0]
    if gaps[0] == gaps[1]:
        return False
    return bool(gaps.max() == 1 or _one_bin_jsd(gaps) >= (1 - gaps.mean()) * _coarse_jsd(sides))


def _is_about_zeros(sides: Sides, zero: int) -> bool:
    inside, outside = sides.present[:, zero]
    return bool(
        inside > outside and _one_bin_jsd(sides.present[:, zero]) >= 0.6 * _coarse_jsd(sides)
    )


def _telling_level(sides: Sides) -> int:
    """The level that the cluster has most of in excess, unless one that it lacks says far more."""
    shares = sides.shares[:, sides.occupied]
    if sides.feature.kind == "term":
        return int(sides.occupied[-1])  # speak of its presence
    excess = shares[0] - shares[1]
    common, rare = int(excess.argmax()), int(excess.argmin())
    lack_says_more = _one_bin_jsd(shares[:, rare]) > 2 * _one_bin_jsd(shares[:, common])
    return int(sides.occupied[rare if lack_says_more and shares[0, common] < 0.8 else common])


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
