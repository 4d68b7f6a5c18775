"""The conditions worth trying on one feature, with round thresholds."""

import math
from collections.abc import Iterator
from dataclasses import replace
from itertools import pairwise

import numpy as np

from clustersense import _defaults as defaults
from clustersense._data.table import Column
from clustersense._explain.rules.conditions import Condition
from clustersense._utils.arrays import Flags, Floats

# Thresholds are tried between these quantiles of each side, which are denser in the tails.
_QUANTILES = np.array([0, 0.01, 0.03, *np.linspace(0.06, 0.94, 15), 0.97, 0.99, 1])
_DATE_STEPS = (86_400, 3600, 60, 1)  # seconds


def conditions_on(column: Column, inside: Flags) -> list[Condition]:
    if column.term:
        term, text = column.term
        if not term.isascii():  # SQL lowers only ASCII
            return []
        return [Condition(text, "contains", term)]
    present = ~column.missing()
    if column.kind == "ordinal":
        on_values = list(_ends_of_scale(column))
    elif column.has_levels:
        on_values = list(_level_sets(column.take(np.flatnonzero(present)), inside[present]))
    else:
        on_values = list(_thresholds(column, column.numbers()[present], inside[present]))
    if present.all():
        return on_values
    on_missing = [Condition(column.name, "missing"), Condition(column.name, "present")]
    return [
        *on_values,
        *on_missing,
        *(replace(condition, or_missing=True) for condition in on_values),
    ]


def _level_sets(column: Column, inside: Flags) -> Iterator[Condition]:
    """The few levels that are most, or least, typical of the cluster."""
    sizes = np.bincount(column.values, minlength=len(column.levels))
    hits = np.bincount(column.values, inside, len(column.levels))
    common = np.flatnonzero(sizes >= max(2, defaults.RULE_LEAST_LEVEL_SHARE * len(inside)))
    expected = sizes * inside.sum() / max(len(inside), 1)
    by_rate = common[np.argsort(-hits[common] / sizes[common], kind="stable")]
    by_excess = common[np.argsort((expected - hits)[common], kind="stable")]
    wanted = [(level,) for level in by_excess[: defaults.RULE_SINGLE_LEVELS].tolist()]
    unwanted = []
    for count in range(1, min(defaults.RULE_MOST_LEVELS, len(common) - 1) + 1):
        for order in (by_rate, by_excess):
            wanted.append(tuple(sorted(order[:count])))
            unwanted.append(tuple(sorted(order[-count:])))
    # The earlier condition wins a tie, and "in" is the easier to read.
    for codes in dict.fromkeys(wanted):
        yield Condition(column.name, "in", tuple(column.levels[code] for code in codes))
    for codes in dict.fromkeys(unwanted):
        yield Condition(column.name, "not in", tuple(column.levels[code] for code in codes))


def _ends_of_scale(column: Column) -> Iterator[Condition]:
    """The steps from one up, or below it. Two such conditions give a run in the middle."""
    for step in np.unique(column.values[~column.missing()])[1:].tolist():
        yield Condition(column.name, "in", column.levels[step:])
        yield Condition(column.name, "in", column.levels[:step])


def _thresholds(column: Column, values: Floats, inside: Flags) -> Iterator[Condition]:
    sides = [side for side in (values[inside], values[~inside]) if len(side)]
    marks = np.unique([np.quantile(side, _QUANTILES, method="nearest") for side in sides]).tolist()
    is_date = column.kind == "date"
    is_whole = bool((values == values.round()).all())
    if marks == [0, 1] and is_whole and not is_date:
        yield from (Condition(column.name, "in", (value,)) for value in (0, 1))
        return
    cuts = {
        _round_date(a, b) if is_date else _round_number(a, b, is_whole) for a, b in pairwise(marks)
    }
    for cut in sorted(cuts, key=lambda cut: (_n_digits(cut), cut)):  # the rounder wins a tie
        yield Condition(column.name, ">=", cut, is_date=is_date)
        yield Condition(column.name, "<", cut, is_date=is_date)


def _n_digits(number: float) -> int:
    """The length of its mantissa, as written without trailing zeros."""
    mantissa = f"{number:e}".partition("e")[0]
    return len(mantissa.rstrip("0"))


def _round_number(low: float, high: float, is_whole: bool) -> float:
    """The roundest number that parts the two, clear of both so that new rows fall the right way."""
    margin = (high - low) / 5
    start, stop = low + margin, high - margin
    if is_whole and high - low < 5:
        start, stop = low + 1, high
    digits = -math.floor(math.log10(max(abs(start), abs(stop), 1e-300))) - 1
    for places in range(digits, digits + 18):
        for halves in (1, 2):  # 250 is rounder than 240
            nearest = round(round((start + stop) / 2 * halves, places) / halves, places + 1)
            if start <= nearest <= stop:
                return nearest + 0.0  # never -0.0
    return high


def _round_date(low: float, high: float) -> float:
    """Midnight if one lies between them, or else the hour, the minute or the second."""
    for step in _DATE_STEPS:
        nearest = math.ceil((low + high) / 2 / step) * step
        for cut in (nearest, nearest - step):
            if low < cut <= high:
                return float(cut)
    return float(math.ceil(high))
