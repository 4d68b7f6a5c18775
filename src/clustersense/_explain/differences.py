"""Each difference in words, with the figures that back it in the user's own units."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from clustersense._data.rows import Chunks
from clustersense._explain.quantiles import Quantiles
from clustersense._explain.shapes import Direction, Shape
from clustersense._explain.sides import Sides, binary_jsd
from clustersense._utils import words
from clustersense._utils.arrays import Floats

_PATTERNS = {
    "more spread": "more spread in {}",
    "less spread": "less spread in {}",
    "in the middle": "{} being in the middle",
    "at the extremes": "{} being at both extremes",
    "shape": "a different pattern in {}",
}
_TAGS = {
    "more spread": "varied {}",
    "at the extremes": "extreme {}",
    "shape": "unusual {}",
}
_LEVELS = {"higher": (0.5,), "lower": (0.5,), "more spread": (0.1, 0.9), "less spread": (0.1, 0.9)}


@dataclass(frozen=True)
class Difference:
    """For example "low Recency", backed by "median 4 against 62"."""

    feature: str
    direction: Direction
    phrase: str
    evidence: str
    tag: str
    """The shortest way to say it, for a cluster's name."""
    also: tuple[str, ...] = ()
    """Near-duplicate features that say the same."""
    ties_with_previous: bool = False
    """Whether its JSD is too close to the previous reason's to rank them."""


def describe(pairs: Sequence[tuple[Sides, Shape]], chunks: Chunks | None) -> list[Difference]:
    needed = [(sides, q) for sides, shape in pairs for q in _LEVELS.get(shape.direction, ())]
    quantiles = Quantiles(needed, chunks)
    differences = []
    for sides, shape in pairs:
        phrase, evidence = _in_words(sides, shape, quantiles)
        differences.append(
            Difference(
                sides.feature.name, shape.direction, phrase, evidence, _tag(sides, shape, phrase)
            )
        )
    return differences


def _tag(sides: Sides, shape: Shape, phrase: str) -> str:
    name = sides.feature.name
    if shape.direction in ("less spread", "in the middle"):
        middle = sides.value(int(np.searchsorted(np.cumsum(sides.present[0]), 0.5)))
        return f"{name} near {_amounts(sides, [middle])[0]}"
    if not shape.bins:
        return _TAGS.get(shape.direction, "{1}").format(name, phrase)
    is_common = np.greater(*sides.share_in(shape.bins))
    if sides.feature.term:
        return f"{'' if is_common else 'no '}“{sides.feature.term.word}”"
    return f"{name}: {'' if is_common else 'not '}{_values(sides, shape)}"


def _in_words(sides: Sides, shape: Shape, quantiles: Quantiles) -> tuple[str, str]:
    if shape.bins:
        return _levels(sides, shape), _against(*sides.share_in(shape.bins))
    if shape.direction in ("higher", "lower"):
        return _shift(sides, shape.direction == "higher", quantiles)
    is_wider = shape.direction in ("more spread", "at the extremes")
    ranges = _ranges(sides, is_wider, quantiles) if shape.direction in _LEVELS else None
    evidence = ranges or (_beyond_stretch(sides) if is_wider else _within_stretch(sides))
    return _PATTERNS[shape.direction].format(sides.feature.name), evidence


def _against(inside: float, outside: float, what: str = "") -> str:
    return f"{words.percent(inside)}{what and ' ' + what + ','} against {words.percent(outside)}"


def _amounts(sides: Sides, values: Sequence[float]) -> list[str]:
    return words.amounts(values, dates=sides.feature.kind == "date")


def _shift(sides: Sides, higher: bool, quantiles: Quantiles) -> tuple[str, str]:
    adjectives = ("early", "late") if sides.feature.kind == "date" else ("low", "high")
    phrase = f"{adjectives[higher]} {sides.feature.name}"
    medians = quantiles.at(sides, 0.5)
    leads = np.sign(sides.above[0] - sides.above[1]) == (1 if higher else -1)
    splits = binary_jsd(sides.above) * leads
    if quantiles.knows(sides, 0.5) and _medians_show_it(sides, medians, higher, splits):
        inside, outside = _amounts(sides, medians)
        return phrase, f"median {'' if quantiles.exact else 'about '}{inside} against {outside}"
    edge = int(splits.argmax())
    above, threshold = sides.above[:, edge], _edge_texts(sides, [edge])[0]
    if higher:
        return phrase, _against(above[0], above[1], f"above {threshold}")
    return phrase, _against(1 - above[0], 1 - above[1], f"at or below {threshold}")


def _medians_show_it(sides: Sides, medians: list[float], higher: bool, splits: Floats) -> bool:
    """They hide a difference that lies in one tail, as when most rows are 0."""
    if medians[0] == medians[1] or (medians[0] > medians[1]) != higher:
        return False
    first, last = np.searchsorted(sides.feature.edges, sorted(medians), "right")
    return bool(splits[max(first - 1, 0) : last + 1].max() >= 0.25 * splits.max())


def _edge_texts(sides: Sides, edges: Sequence[int]) -> list[str]:
    """With enough digits to tell them from the ends of the range, or 100.2 would read as 100."""
    return _amounts(sides, sides.feature.edges[[*edges, 0, -1]].tolist())[: len(edges)]


def _ranges(sides: Sides, is_wider: bool, quantiles: Quantiles) -> str | None:
    """Each side's central 80%, unless ties make that untrue or it does not show the difference."""
    lows, highs = quantiles.at(sides, 0.1), quantiles.at(sides, 0.9)
    narrow, wide = np.subtract(highs, lows)[:: -1 if is_wider else 1]
    if sides.present[:, 2::2].max() > 0.15 or wide < 1.25 * narrow:
        return None
    if not quantiles.knows(sides, 0.1, 0.9):
        return None
    low_in, low_out, high_in, high_out = _amounts(sides, lows + highs)
    return f"8 in 10 from {low_in} to {high_in}, against {low_out} to {high_out}"


def _stretch(sides: Sides, side: int) -> tuple[int, int, Floats]:
    """The two edges between which a side's excess is largest, and the shares there, inclusive."""
    rows = np.cumsum(sides.counts[:, 1:], axis=1)
    before, through = rows[:, :-1:2], rows[:, 1::2]
    weights = rows[::-1, -1] * np.array([1.0, -1.0] if side == 0 else [-1.0, 1.0])
    last = int((weights @ through - np.minimum.accumulate(weights @ before)).argmax())
    first = last - int((weights @ before)[last::-1].argmin())
    return first, last, (through[:, last] - before[:, first]) / rows[:, -1]


def _within_stretch(sides: Sides) -> str:
    first, last, (inside, outside) = _stretch(sides, 0)
    low, high = _edge_texts(sides, [first, last])
    return _against(inside, outside, f"at {low}" if first == last else f"from {low} to {high}")


def _beyond_stretch(sides: Sides) -> str:
    first, last, (inside, outside) = _stretch(sides, 1)
    low, high = _edge_texts(sides, [first, last])
    ends = [f"below {low}"] * (first > 0) + [f"above {high}"] * (last < sides.above.shape[1] - 1)
    return _against(1 - inside, 1 - outside, " or ".join(ends))


def _levels(sides: Sides, shape: Shape) -> str:
    feature, how_often = sides.feature, _how_often(*sides.share_in(shape.bins))
    if feature.kind == "term":
        in_rows = {"always": "in every row", "mostly": "in most rows", "never": "in no row"}
        return f"{feature.name} appearing {in_rows.get(how_often, how_often)}"
    return f"{feature.name} being {how_often} {_values(sides, shape)}"


def _values(sides: Sides, shape: Shape) -> str:
    feature = sides.feature
    if shape.direction != "level":
        return shape.direction
    if feature.kind == "category":
        names = [f"“{words.level_name(feature.levels[bin_ - 1])}”" for bin_ in shape.bins]
    else:
        names = _edge_texts(sides, [bin_ // 2 - 1 for bin_ in shape.bins])
    return words.listing(names, conjunction="or")


def _how_often(inside: float, outside: float) -> str:
    if inside > outside:
        return "always" if inside == 1 else "mostly" if inside > 0.5 else "more often"
    return "never" if inside == 0 else "rarely" if inside < min(0.15, outside / 2) else "less often"
