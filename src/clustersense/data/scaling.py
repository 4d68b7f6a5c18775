"""Fitting a Space to a table, from sums that add up over chunks."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from clustersense.arrays import Floats, Ints
from clustersense.data.rows import Chunks, Rows, add_each
from clustersense.data.space import CategoryScale, NumberScale, Scale, Space
from clustersense.data.table import Column, SparseColumns, Table
from clustersense.errors import InputError

MAX_SLOTS = 25  # rarer levels share one, so that a postcode cannot add a thousand coordinates
SKEWED = 1.0


@dataclass(frozen=True)
class NumberSummary:
    """Power sums about a pivot near the mean, which keeps them accurate for timestamps too."""

    pivot: float
    sums: Floats
    low: float
    high: float

    @classmethod
    def of(cls, values: Floats, pivot: float) -> Self:
        present = values[~np.isnan(values)]
        offsets = present - pivot
        squares = offsets * offsets
        sums = np.array([len(offsets), offsets.sum(), squares.sum(), (squares * offsets).sum()])
        return cls(pivot, sums, present.min(initial=np.inf), present.max(initial=-np.inf))

    def __add__(self, other: Self) -> Self:
        low, high = min(self.low, other.low), max(self.high, other.high)
        return type(self)(self.pivot, self.sums + other.sums, low, high)

    @property
    def mean(self) -> float:
        return float(self.pivot + self.sums[1] / self.sums[0])

    @property
    def deviation(self) -> float:
        count, first, second, _ = self.sums
        return float(np.sqrt(max(second - first**2 / count, 0) / max(count - 1, 1)))

    @property
    def skewness(self) -> float:
        _, first, second, third = self.sums / self.sums[0]
        with np.errstate(all="ignore"):
            return float((third - 3 * first * second + 2 * first**3) / (second - first**2) ** 1.5)


def fit_space(name: str, table: Table, chunks: Chunks, left_out: Mapping[str, str]) -> Space:
    """`table` holds the columns to use, and at least a sample of the rows."""
    if table.sparse:
        return Space(name, _sparse_scales(name, table.sparse), left_out)
    numbers = [column for column in table.columns if not column.is_category]
    categories = [column for column in table.columns if column.is_category]
    reasons = dict(left_out)
    if name == "raw":
        reasons |= {
            column.name: "a category, and the raw space holds only numbers" for column in categories
        }
        categories = []
    fitted = _number_scales(name, numbers, chunks) + _category_scales(name, categories, chunks)
    by_name = {scale.name: scale for scale in fitted}
    reasons = {n: "a single value and gaps" for n in table.names if n not in by_name} | reasons
    if not by_name:
        raise no_usable_feature(reasons)
    return Space(name, tuple(by_name[n] for n in table.names if n in by_name), reasons)


def no_usable_feature(reasons: Mapping[str, str]) -> InputError:
    listed = "; ".join(f"{name!r}: {reason}" for name, reason in list(reasons.items())[:8])
    return InputError(
        f"There is no usable feature ({listed or 'the table has no columns'}). "
        "Give at least one number, date or category that varies."
    )


def _summarise(
    scales: Sequence[NumberScale], columns: Sequence[Column], chunks: Chunks
) -> list[NumberSummary]:
    pivots = [_pivot(scale, column) for scale, column in zip(scales, columns, strict=True)]

    def summaries(rows: Rows) -> list[NumberSummary]:
        return [
            NumberSummary.of(scale.transform(rows.table[scale.name]), pivot)
            for scale, pivot in zip(scales, pivots, strict=True)
        ]

    return chunks.total(summaries, add_each) if scales else []


def _pivot(scale: NumberScale, column: Column) -> float:
    spread_out = column.take(slice(None, None, max(1, len(column.values) // 100)))
    values = scale.transform(column if spread_out.missing().all() else spread_out)
    return 0.0 if np.isnan(values).all() else float(np.nanmean(values))


def _number_scales(space: str, columns: Sequence[Column], chunks: Chunks) -> list[Scale]:
    scales = [NumberScale(column.name, mean=0.0) for column in columns]
    summaries = _summarise(scales, columns, chunks)
    if space == "log":
        scales = [_with_log(*parts) for parts in zip(scales, columns, summaries, strict=True)]
        summaries = _summarise(scales, columns, chunks)
    # A spread may underflow. The raw space never divides by it, and keeps an array's columns.
    return [
        _calibrate(space, scale, summary)
        for scale, summary in zip(scales, summaries, strict=True)
        if summary.high > summary.low and (space == "raw" or summary.deviation > 0)
    ]


def _with_log(scale: NumberScale, column: Column, summary: NumberSummary) -> NumberScale:
    if column.kind != "number" or summary.low < 0 or not summary.skewness > SKEWED:
        return scale
    return replace(scale, log_shift=0.0 if summary.low > 0 else 1.0, lowest=float(summary.low))


def _calibrate(space: str, scale: NumberScale, summary: NumberSummary) -> NumberScale:
    scale = replace(scale, mean=summary.mean)
    if space == "raw":
        return scale
    if space == "gower":
        return replace(scale, centre=float(summary.low), unit=float(summary.high - summary.low))
    return replace(scale, centre=summary.mean, unit=summary.deviation)


def _category_scales(space: str, columns: Sequence[Column], chunks: Chunks) -> list[Scale]:
    n_levels = {column.name: len(column.levels) for column in columns}

    def level_counts(rows: Rows) -> list[Ints]:
        return [
            np.bincount(rows.table[name].values + 1, minlength=count + 1)[1:]
            for name, count in n_levels.items()
        ]

    totals = chunks.total(level_counts, add_each) if columns else []
    return [
        _category_scale(space, name, counts)
        for name, counts in zip(n_levels, totals, strict=True)
        if np.count_nonzero(counts) > 1
    ]


def _category_scale(space: str, name: str, counts: Ints) -> CategoryScale:
    slots = np.arange(len(counts))
    if len(counts) > MAX_SLOTS:
        slots = np.minimum(np.argsort(np.argsort(-counts, kind="stable")), MAX_SLOTS - 1)
    shares = np.bincount(slots, weights=counts) / counts.sum()
    # Gower: two levels are 1 apart. Otherwise the column's total variance is 1, as a z-score's.
    weight = np.sqrt(0.5 if space == "gower" else 1 / (1 - shares @ shares))
    return CategoryScale(name, slots, shares, float(weight))


def _sparse_scales(space: str, columns: SparseColumns) -> tuple[Scale, ...]:
    """Centring would fill the matrix, and it changes no distance."""
    if space not in ("raw", "standard"):
        raise InputError(f"A sparse matrix takes space='raw' or 'standard', not {space!r}.")
    n_rows, width = columns.matrix.shape
    gaps = np.isnan(columns.matrix.data)
    owners, values = columns.matrix.indices[~gaps], columns.matrix.data[~gaps]
    present = n_rows - np.bincount(columns.matrix.indices[gaps], minlength=width)
    means = np.bincount(owners, values, width) / np.maximum(present, 1)
    zeros = present - np.bincount(owners, minlength=width)
    squares = np.bincount(owners, (values - means[owners]) ** 2, width) + zeros * means**2
    deviations = np.sqrt(squares / np.maximum(present - 1, 1))
    units = np.where(deviations > 0, deviations, 1) if space == "standard" else np.ones(width)
    return tuple(
        NumberScale(name, mean, unit=unit)
        for name, mean, unit in zip(columns.names, means.tolist(), units.tolist(), strict=True)
    )
