"""A sample's columns as plain numbers: categories put in an order, and gaps filled."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np
from scipy import sparse

from clustersense import _defaults as defaults
from clustersense._clustering.axes import Axes, reduce
from clustersense._data.dataset import Dataset
from clustersense._data.rows import Rows
from clustersense._data.space import Space
from clustersense._spaces.scaled import ScaledSpace
from clustersense._spaces.scales import CategoryScale, NumberScale, Scale
from clustersense._stats.neighbours import Graph
from clustersense._utils.arrays import Flags, Floats, Ints, Points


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
    if isinstance(space, ScaledSpace) and not _is_wide(points, len(space.columns)):
        return _measure_columns(space, sample, points, rng)
    return _measure_coordinates(space, sample, points)


def _is_wide(points: Points, width: int) -> bool:
    return sparse.issparse(points) or width > defaults.MOST_MEASURED_COLUMNS


def _measure_columns(
    space: ScaledSpace, sample: Rows, points: Floats, rng: np.random.Generator
) -> Measurements:
    order = _order_of_columns(points, space.owners)
    scales = tuple(space.scales[at] for at in order)
    read = partial(_read_columns, scales, _level_orders(space, sample, points))
    values = _fill(read(sample), points, rng)
    weights = np.sqrt(np.bincount(space.owners, points.var(axis=0, dtype=np.float64)))
    names = tuple(scale.name for scale in scales)
    ranks_only = np.array([sample.table[name].kind != "number" for name in names])
    return Measurements(names, values, weights[order], ranks_only, read)


def _order_of_columns(points: Floats, owners: Ints) -> Ints:
    """By their content, so that each gets the same random numbers wherever it stands in the table."""
    pattern = np.cos(np.arange(len(points)))
    centred = points - points.mean(axis=0, dtype=np.float64)
    likeness = (pattern @ centred) ** 2 / np.maximum((centred**2).sum(axis=0), 1e-300)
    return np.argsort(np.bincount(owners, likeness), kind="stable")


def _measure_coordinates(space: Space, sample: Rows, points: Points) -> Measurements:
    """Without columns to go by, or with too many, the points' own coordinates serve."""
    axes = None
    if _is_wide(points, points.shape[1]):
        axes = Axes.of(points, defaults.MEASURED_AXES)
    read = partial(_read_coordinates, space, axes)
    values = read(sample)
    names = tuple(f"dimension {axis + 1}" for axis in range(values.shape[1]))
    return Measurements(names, values, values.std(axis=0), np.zeros(len(names), bool), read)


def _read_coordinates(space: Space, axes: Axes | None, rows: Rows) -> Floats:
    points = space.points(rows)
    return axes.project(points) if axes else np.asarray(points, dtype=float)


def _read_columns(scales: Sequence[Scale], orders: dict[str, Floats], rows: Rows) -> Floats:
    columns = []
    for scale in scales:
        column = rows.table[scale.name]
        if isinstance(scale, NumberScale):
            columns.append(scale.transform(column))
        else:
            columns.append(orders[scale.name][column.values])
    return np.column_stack(columns)


def _level_orders(space: ScaledSpace, sample: Rows, points: Floats) -> dict[str, Floats]:
    """Each level's rank along the table's main axis, then NaN for a new level and for a gap."""
    categories = [scale for scale in space.scales if isinstance(scale, CategoryScale)]
    if not categories:
        return {}
    main_axis = reduce(points, 1)[:, 0]
    orders: dict[str, Floats] = {}
    for scale in categories:
        codes = sample.table[scale.name].values
        slots = scale.slots[codes[codes >= 0]]
        sums = np.bincount(slots, main_axis[codes >= 0], len(scale.shares))
        counts = np.bincount(slots, minlength=len(scale.shares))
        ranks = np.argsort(np.argsort(sums / (counts + 1)))  # a level may have no sampled row
        orders[scale.name] = np.append(ranks[scale.slots], [np.nan, np.nan])
    return orders


def _fill(values: Floats, points: Floats, rng: np.random.Generator) -> Floats:
    """A gap takes the value of the nearest row that has one. The mean would build a false pile."""
    gaps = np.isnan(values)
    if not gaps.any() or len(values) < 2:
        return np.nan_to_num(values)
    reduced = reduce(points, defaults.GAP_FILLING_AXES).round(9)  # so that ties stay ties
    neighbours = Graph.of(reduced, defaults.GAP_FILLING_NEIGHBOURS).neighbours
    filled = values.copy()
    for column in np.flatnonzero(gaps.any(axis=0)):
        rows = gaps[:, column]
        filled[rows, column] = _borrow(values[:, column], neighbours[rows], rng)
    return filled


def _borrow(values: Floats, neighbours: Ints, rng: np.random.Generator) -> Floats:
    """From a random neighbour that has a value or, failing that, from any row."""
    present = values[~np.isnan(values)]
    if len(present) == 0:
        return np.zeros(len(neighbours))
    from_neighbours = values[rng.permuted(neighbours, axis=1)]
    from_anywhere = rng.choice(present, len(neighbours))
    offers = np.column_stack([from_neighbours, from_anywhere])
    first_present = (~np.isnan(offers)).argmax(axis=1)
    return np.asarray(offers[np.arange(len(offers)), first_present])
