"""Each cluster's nearest neighbour, and its typical and borderline rows."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from clustersense import words
from clustersense.arrays import Ints
from clustersense.data.excerpt import Excerpt
from clustersense.data.labels import Label
from clustersense.data.rows import Rows
from clustersense.data.table import Column
from clustersense.errors import InputError
from clustersense.metrics.internal import silhouettes
from clustersense.stats.distances import row_distances
from clustersense.stats.measures import choose_measure

_MEASURED_ROWS = 5000
_TYPICAL, _BORDERLINE = 3, 2
_LONGEST_TEXT = 200


@dataclass(frozen=True)
class Example:
    row: int
    """Its position in the table, from 0."""
    values: Mapping[str, Any]
    neighbour: Label
    """The other cluster that it is nearest to."""


@dataclass(frozen=True)
class Surroundings:
    """Per cluster. Rows are positions in the excerpt, each with its nearest other cluster."""

    nearest: Sequence[int]
    typical: Sequence[Ints]
    borderline: Sequence[Ints]


def surroundings(excerpt: Excerpt) -> Surroundings | None:
    """None if there is nothing to measure distances with or to."""
    dataset = excerpt.dataset
    if dataset.partition.k < 2:
        return None
    positions = dataset.sample_positions(_MEASURED_ROWS, clustered=True)
    rows = dataset.rows.take(positions)
    try:
        measure, points = choose_measure(dataset.space.metric, dataset.space.distance_points(rows))
    except InputError:
        return None
    distances = row_distances(points, rows.codes, measure, dataset.workers)
    widths, nearest, typical, borderline = np.abs(silhouettes(distances)), [], [], []
    pairs = np.column_stack([positions, distances.neighbour])
    for cluster in range(dataset.partition.k):
        members = np.flatnonzero(rows.codes == cluster)
        nearest.append(int(np.bincount(distances.neighbour[members]).argmax()))
        central, rest = np.split(
            members[np.argsort(distances.own[members], kind="stable")], [_TYPICAL]
        )
        typical.append(pairs[central])
        borderline.append(pairs[rest[np.argsort(widths[rest], kind="stable")][:_BORDERLINE]])
    return Surroundings(nearest, typical, borderline)


def quote(excerpt: Excerpt, pairs: Ints, features: Sequence[str]) -> tuple[Example, ...]:
    """Only these features, any `text=` columns, and an identifier if one was asked for."""
    rows, labels = excerpt.dataset.rows, excerpt.whole.labels
    return tuple(
        Example(int(excerpt.positions[row]), _values(rows, row, features), labels[neighbour])
        for row, neighbour in pairs.tolist()
    )


def _values(rows: Rows, row: int, features: Sequence[str]) -> dict[str, Any]:
    texts = {name: cells[row].as_py() for name, cells in rows.texts.items()}
    shortened = {
        n: t[:_LONGEST_TEXT] + "…" if t and len(t) > _LONGEST_TEXT else t for n, t in texts.items()
    }
    return shortened | {name: _cell(rows.table[name], row) for name in features}


def _cell(column: Column, row: int) -> Any:
    value = column.values[row].item()
    if column.take(slice(row, row + 1)).missing()[0]:
        return None
    if column.is_category:
        return column.levels[value]
    return str(words.moment(value)).removesuffix(" 00:00:00") if column.kind == "date" else value
