"""What in a column of numbers would drown the rest: codes for "no answer", wild values and long tails."""

import re
from collections.abc import Iterator

import numpy as np
from scipy.optimize import brentq

from clustersense import _defaults as defaults
from clustersense._data.table import Column, Table
from clustersense._utils import words
from clustersense._utils.arrays import Floats
from clustersense._utils.notices import Notice, Option, Topic

_SENTINEL = re.compile(r"-[1-9]|-?9*[789]|-?9{2,}\.9+|-?8{2,}|-?7{2,}")


def sentinels(column: Column) -> tuple[float, ...]:
    """Values such as −999 or 99 that several rows hold, far outside the range of all the others."""
    if column.notation != "number" or column.has_levels:
        return ()
    distinct, counts = np.unique(column.numbers()[~column.missing()], return_counts=True)
    at_the_ends = {*range(len(distinct))[:3], *range(len(distinct))[-3:]}
    codes = [
        at
        for at in sorted(at_the_ends)
        if counts[at] > 1 and _SENTINEL.fullmatch(f"{distinct[at]:.12g}")
    ]
    others = np.delete(distinct, codes)
    if len(others) < 2:
        return ()
    low, high = others[0], others[-1]
    # Beside just two values, −1 or 3 may well be a third step of the scale.
    reach = (
        defaults.SENTINEL_DISTANCE if len(others) > 2 else defaults.SENTINEL_DISTANCE_FROM_FLAG
    ) * (high - low)
    found = [
        distinct[at] for at in codes if distinct[at] > high + reach or distinct[at] < low - reach
    ]
    # A price of 99 that many rows hold is a price.
    most_rows = defaults.SENTINEL_MOST_SHARE * counts.sum()
    found = [code for code in found if not 0 < code < 100 or counts[distinct == code] <= most_rows]
    # Among amounts, which cannot be negative, −999 is a code however wide their range is.
    found += [distinct[at] for at in codes if distinct[at] <= -99 and low >= 0]
    return tuple(sorted(set(map(float, found))))


def without_sentinels(column: Column) -> Floats:
    values = column.numbers()
    return np.where(np.isin(values, sentinels(column)), np.nan, values)


def _bulk(values: Floats, share: float) -> Floats:
    """In order, less this share at each end, and less at least one value where that can be spared."""
    cut = max(int(share * len(values)), int(len(values) >= defaults.WILD_LEAST_ROWS))
    return np.sort(values)[cut : len(values) - cut]


def fences(values: Floats) -> tuple[float, float]:
    """Beyond these a value is wild. They lie about five standard deviations out on a bell curve."""
    bulk = _bulk(values, defaults.WILD_SHARE)
    if len(np.unique(bulk)) < 3:  # a rare flag or count has no bulk to go by
        return -defaults.MAX_MAGNITUDE, defaults.MAX_MAGNITUDE
    margin = defaults.WILD_MARGIN * (bulk[-1] - bulk[0])
    return float(bulk[0] - margin), float(bulk[-1] + margin)


def log_shift(values: Floats) -> float | None:
    """For an amount with a long tail, the c with which ln(x + c) has lost enough of it.

    It changes smoothly with the skewness, or two samples of one table would get different spaces.
    """
    bulk = _bulk(values, defaults.TAIL_TRIMMED_SHARE)
    if bulk[0] < 0 or len(np.unique(bulk)) <= defaults.RATING_SCALE_VALUES:
        return None
    median = float(np.median(bulk[bulk > 0]))
    skewness = _skewness(bulk / median)
    if not skewness > defaults.SKEWED:
        return None
    allowed = max(defaults.SYMMETRIC, 2 * defaults.SKEWED - skewness)

    def excess(log_of_shift: float) -> float:
        return _skewness(np.log1p(bulk / median / np.exp(log_of_shift))) - allowed

    # A pile of zeros stays skewed at any shift, and a small one would only push it far away.
    least = float(
        np.interp(np.mean(bulk == 0), [0, defaults.LARGE_PILE_SHARE], defaults.LEAST_LOG_SHIFTS)
    )
    low, high = np.log([least, defaults.MOST_LOG_SHIFT])
    if excess(high) <= 0:
        return None
    if excess(low) >= 0:
        return median * least
    return median * round(float(np.exp(brentq(excess, low, high))), 3)


def _skewness(values: Floats) -> float:
    centred = values - values.mean()
    with np.errstate(all="ignore"):
        return float(np.mean((centred / np.sqrt(np.mean(centred**2))) ** 3))


def limits(values: Floats, shift: float | None) -> tuple[float, float]:
    """The fences in the column's own units, where they were set after any logarithm."""
    if shift is None:
        return fences(values)
    low, high = np.exp(np.clip(fences(np.log(values.clip(0) + shift)), -700, 700)) - shift
    return max(0.0, float(low)), float(high)


def about_odd_values(table: Table, *, are_cleaned: bool) -> Iterator[Notice]:
    """Of the sentinels and wild values in some sampled rows."""
    coded, wild = [], []
    for column in table.columns[: defaults.CLEANED_COLUMNS_TOLD]:
        if column.has_levels or column.missing().all():
            continue
        if codes := sentinels(column):
            coded.append(f"{words.listing([f'{code:g}' for code in codes])} in {column.name}")
        values = without_sentinels(column)
        values = values[~np.isnan(values)]
        low, high = limits(values, log_shift(values))
        beyond = np.maximum(values.max() - high, low - values.min())
        if beyond > high - low:  # a long tail often passes the fence a little, which is no news
            wild.append(column.name)
    advice = (
        ("To take them as they are, pass ", Option("space", "standard"), ".")
        if are_cleaned
        else ("To keep them out of the distances, pass ", Option("space", "prepared"), ".")
    )
    if coded:
        treated = (
            "They count as gaps in the distances."
            if are_cleaned
            else "They count as amounts in the distances."
        )
        yield Notice(
            Topic.COLUMNS,
            f"These look like codes for a missing value: {words.listing(coded)}. {treated}",
            advice,
        )
    if wild:
        treated = (
            "They are reined in for the distances."
            if are_cleaned
            else "They can drown the other values."
        )
        yield Notice(
            Topic.COLUMNS,
            f"A few wild values lie far beyond the rest in {words.listing(wild)}. {treated}",
            advice,
        )
