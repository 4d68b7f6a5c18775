"""Each difference in words, with the figures that back it in the user's own units."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from clustersense import words
from clustersense.data.rows import Chunks
from clustersense.explanation.quantiles import Quantiles
from clustersense.explanation.shapes import Direction, Shape, diagnose
from clustersense.explanation.sides import Sides

_SPREAD_PHRASES = {
    "more spread": "more spread in {}",
    "less spread": "less spread in {}",
    "in the middle": "{} being in the middle",
    "at the extremes": "{} being at both extremes",
}
_LEVELS = {"higher": (0.5,), "lower": (0.5,)} | dict.fromkeys(_SPREAD_PHRASES, (0.1, 0.9))


@dataclass(frozen=True)
class Difference:
    """For example "low Recency", backed by "median 4 against 62"."""

    feature: str
    direction: Direction
    phrase: str
    evidence: str


def describe(comparisons: Sequence[Sides], chunks: Chunks | None) -> list[Difference]:
    shapes = [diagnose(sides) for sides in comparisons]
    pairs = list(zip(comparisons, shapes, strict=True))
    needed = [(sides, q) for sides, shape in pairs for q in _LEVELS.get(shape.direction, ())]
    quantiles = Quantiles(needed, chunks)
    return [
        Difference(sides.feature.name, shape.direction, *_in_words(sides, shape, quantiles))
        for sides, shape in pairs
    ]


def _in_words(sides: Sides, shape: Shape, quantiles: Quantiles) -> tuple[str, str]:
    if shape.direction in ("higher", "lower"):
        return _shift(sides, shape.direction == "higher", quantiles)
    if shape.direction in _SPREAD_PHRASES:
        return _SPREAD_PHRASES[shape.direction].format(sides.feature.name), _ranges(
            sides, quantiles
        )
    if shape.direction == "shape":
        return f"a different pattern in {sides.feature.name}", _commonest_stretch(sides)
    return _one_bin(sides, shape), _against(*sides.shares[:, shape.bin])


def _against(inside: float, outside: float, what: str = "") -> str:
    return f"{words.percent(inside)}{what and ' ' + what + ','} against {words.percent(outside)}"


def _amounts(sides: Sides, values: Sequence[float]) -> list[str]:
    return words.amounts(values, dates=sides.feature.kind == "date")


def _shift(sides: Sides, higher: bool, quantiles: Quantiles) -> tuple[str, str]:
    adjectives = ("early", "late") if sides.feature.kind == "date" else ("low", "high")
    phrase = f"{adjectives[higher]} {sides.feature.name}"
    medians = quantiles.at(sides, 0.5)
    if medians[0] != medians[1] and (medians[0] > medians[1]) == higher:
        inside, outside = _amounts(sides, medians)
        return phrase, f"median {'' if quantiles.exact else 'about '}{inside} against {outside}"
    # The medians hide it, as when most rows are 0: use the edge that divides the sides best.
    above = 1 - np.cumsum(sides.present, axis=1)[:, 2::2]
    edge = int(((above[0] - above[1]) * (1 if higher else -1)).argmax())
    (threshold,) = _amounts(sides, [sides.feature.edges[edge]])
    inside, outside = np.clip(above[:, edge].round(12), 0, 1)
    return phrase, _against(inside, outside, f"above {threshold}")


def _ranges(sides: Sides, quantiles: Quantiles) -> str:
    low_in, low_out, high_in, high_out = _amounts(
        sides, quantiles.at(sides, 0.1) + quantiles.at(sides, 0.9)
    )
    if (low_in, high_in) == (low_out, high_out):
        return _commonest_stretch(sides)
    inside = f"at {low_in}" if low_in == high_in else f"from {low_in} to {high_in}"
    outside = low_out if low_out == high_out else f"{low_out} to {high_out}"
    return f"8 in 10 {inside}, against {outside}"


def _commonest_stretch(sides: Sides) -> str:
    """The run of bins in which the cluster's excess is largest."""
    excess = np.cumsum(sides.present[0] - sides.present[1])
    last = int((excess - np.minimum.accumulate(excess)).argmax())
    first = last - int(excess[: last + 1][::-1].argmin()) + 1
    low, high = _amounts(sides, [sides.value(first), sides.value(min(last + 1, len(excess) - 1))])
    inside, outside = sides.present[:, first : last + 1].sum(axis=1).round(12)
    return _against(inside, outside, f"at {low}" if low == high else f"from {low} to {high}")


def _one_bin(sides: Sides, shape: Shape) -> str:
    feature, how_often = sides.feature, _how_often(*sides.shares[:, shape.bin])
    if feature.kind == "term":
        return f"{feature.name} appearing {how_often.replace('mostly', 'in most rows')}"
    if shape.direction != "level":
        return f"{feature.name} being {how_often} {shape.direction}"
    if feature.kind == "category":
        return (
            f"{feature.name} being {how_often} “{words.level_name(feature.levels[shape.bin - 1])}”"
        )
    return f"{feature.name} being {how_often} {_amounts(sides, [sides.value(shape.bin)])[0]}"


def _how_often(inside: float, outside: float) -> str:
    if inside > outside:
        return "mostly" if inside > 0.5 else "more often"
    return "never" if inside == 0 else "rarely" if inside < min(0.15, outside / 2) else "less often"
