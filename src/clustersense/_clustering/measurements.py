"""A sample's columns as plain numbers: categories put in an order, and gaps filled."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import numpy as np
from scipy import sparse

from clustersense._clustering.axes import Axes, reduce
from clustersense._data.dataset import Dataset
from clustersense._data.rows import Rows
from clustersense._data.space import Space
from clustersense._spaces.scaled import ScaledSpace
from clustersense._spaces.scales import CategoryScale, NumberScale
from clustersense._stats.neighbours import Graph
from clustersense._utils.arrays import Flags, Floats, Ints

_SPARSE_AXES = 30
_MOST_COLUMNS = 1000


@dataclass(frozen=True)
class Measurements:
    names: tuple[str, ...]
    values: Floats  # row × column
    weights: Floats  # each column's standard deviation in the space
    ranks_only: Flags  # categories and dates, whose own gaps mean nothing
    read: Callable[[Rows], Floats]  # the same columns for other rows, with NaN for a gap


def measure(dataset: Dataset, sample: Rows, rng: np.random.Generator) -> Measurements:
    space = dataset.space
    points = space.points(sample)
    if (
        sparse.issparse(points)
        or not isinstance(space, ScaledSpace)
        or len(space.columns) > _MOST_COLUMNS
    ):
        is_wide = sparse.issparse(points) or points.shape[1] > _MOST_COLUMNS
        read = partial(_read_coordinates, space, Axes.of(points, _SPARSE_AXES) if is_wide else None)
        values = read(sample)
        names = tuple(f"dimension {axis + 1}" for axis in range(values.shape[1]))
        return Measurements(names, values, values.std(axis=0), np.zeros(len(names), bool), read)
    read_table = partial(_read_columns, space, _level_orders(space, sample, points))
    weights = np.sqrt(np.bincount(space.owners, points.var(axis=0, dtype=np.float64)))
    ranks_only = np.array([sample.table[name].kind != "number" for name in space.columns])
    return Measurements(
        space.columns, _fill(read_table(sample), points, rng), weights, ranks_only, read_table
    )


def _read_coordinates(space: Space, axes: Axes | None, rows: Rows) -> Floats:
    return axes.project(space.points(rows)) if axes else np.asarray(space.points(rows), dtype=float)


def _read_columns(space: ScaledSpace, orders: dict[str, Floats], rows: Rows) -> Floats:
    return np.column_stack([
        scale.transform(rows.table[scale.name])
        if isinstance(scale, NumberScale)
        else orders[scale.name][rows.table[scale.name].values]
        for scale in space.scales
    ])  # fmt: skip


def _level_orders(space: ScaledSpace, sample: Rows, points: Floats) -> dict[str, Floats]:
    """Each level's rank along the table's main axis, then NaN for a new level and for a gap."""
    categories = [scale for scale in space.scales if isinstance(scale, CategoryScale)]
    main_axis = reduce(points, 1)[:, 0] if categories else np.empty(0)
    orders: dict[str, Floats] = {}
    for scale in categories:
        codes = sample.table[scale.name].values
        slots, width = scale.slots[codes[codes >= 0]], len(scale.shares)
        means = np.bincount(slots, main_axis[codes >= 0], width) / (
            np.bincount(slots, minlength=width) + 1
        )
        orders[scale.name] = np.append(np.argsort(np.argsort(means))[scale.slots], [np.nan, np.nan])
    return orders


def _fill(values: Floats, points: Floats, rng: np.random.Generator) -> Floats:
    """A gap takes the value of the nearest row that has one. The mean would build a false pile."""
    gaps = np.isnan(values)
    if not gaps.any() or len(values) < 2:
        return np.nan_to_num(values)
    neighbours = Graph.of(reduce(points, 10).round(9), 20).neighbours
    filled = values.copy()
    for column in np.flatnonzero(gaps.any(axis=0)):
        filled[gaps[:, column], column] = _borrow(
            values[:, column], neighbours[gaps[:, column]], rng
        )
    return filled


def _borrow(values: Floats, neighbours: Ints, rng: np.random.Generator) -> Floats:
    """From a random neighbour that has a value or, failing that, from any row."""
    present = values[~np.isnan(values)]
    if len(present) == 0:
        return np.zeros(len(neighbours))
    offers = np.column_stack(
        [values[rng.permuted(neighbours, axis=1)], rng.choice(present, len(neighbours))]
    )
    return np.asarray(offers[np.arange(len(offers)), (~np.isnan(offers)).argmax(axis=1)])
