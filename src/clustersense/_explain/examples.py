"""Each cluster's nearest neighbour, and its typical and borderline rows."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from clustersense._data.labels import Label
from clustersense._data.rows import Rows
from clustersense._data.sample import Sample
from clustersense._data.table import Column
from clustersense._stats.distances import row_distances
from clustersense._stats.measures import choose_measure
from clustersense._utils import words
from clustersense._utils.arrays import Ints
from clustersense._utils.errors import InputError
from clustersense.metrics._internal import silhouettes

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
    """Per cluster. Rows are positions in the sample, each with its nearest other cluster."""

    nearest: Sequence[int]
    typical: Sequence[Ints]
    borderline: Sequence[Ints]


def surroundings(sample: Sample) -> Surroundings | None:
    """None if there is nothing to measure distances with or to."""
    dataset = sample.dataset
    if dataset.partition.k < 2:
        return None
    positions = dataset.sample_positions(_MEASURED_ROWS, clustered=True)
    rows = dataset.rows.take(positions)
    try:
        measure, points = choose_measure(
            dataset.space.kind.metric, dataset.space.distance_points(rows)
        )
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


def quote(sample: Sample, pairs: Ints, features: Sequence[str]) -> tuple[Example, ...]:
    """Only these features, any `text=` columns, and an identifier if one was asked for."""
    rows, labels = sample.dataset.rows, sample.whole.labels
    return tuple(
        Example(int(sample.positions[row]), _values(rows, row, features), labels[neighbour])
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
