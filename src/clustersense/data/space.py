"""The space in which distances are taken: how each column becomes coordinates."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from clustersense.arrays import Floats, Ints, Points
from clustersense.data.rows import Rows
from clustersense.data.table import Column, Table

SPACES = ("auto", "raw", "standard", "log", "gower")


@dataclass(frozen=True)
class NumberScale:
    """(x − centre) / unit, after an optional logarithm. A gap takes the column's mean."""

    name: str
    mean: float
    centre: float = 0.0
    unit: float = 1.0
    log_shift: float | None = None
    lowest: float = 0.0

    width = 1

    def transform(self, column: Column) -> Floats:
        if self.log_shift is None:
            return column.numbers()
        return np.log(np.maximum(column.numbers(), self.lowest) + self.log_shift)

    def with_gaps(self, column: Column) -> Floats:
        return (self.transform(column) - self.centre) / self.unit

    def encode(self, column: Column) -> Floats:
        scaled = self.with_gaps(column)
        scaled[np.isnan(scaled)] = (self.mean - self.centre) / self.unit
        return scaled[:, None]


@dataclass(frozen=True)
class CategoryScale:
    """One coordinate per slot (a common level, or all the rare ones). A gap takes the average.

    So does a level that was not seen in fitting, whose code is the one after the last.
    """

    name: str
    slots: Ints  # for each level
    shares: Floats  # for each slot
    weight: float

    @cached_property
    def codebook(self) -> Floats:
        corners = np.vstack([np.eye(len(self.shares)), self.shares]) * self.weight
        # Two slots lie on a line, so one coordinate gives the same distances.
        return np.asarray(corners[:, 1:] * np.sqrt(2) if len(self.shares) == 2 else corners)

    @property
    def width(self) -> int:
        return int(self.codebook.shape[1])

    def with_gaps(self, column: Column) -> Floats:
        return np.where(column.missing(), np.nan, column.values)

    def encode(self, column: Column) -> Floats:
        return self.codebook.take(np.append(self.slots, [-1, -1])[column.values], axis=0)


Scale = NumberScale | CategoryScale


@dataclass(frozen=True)
class Space:
    """One of SPACES, fitted to a table, or ready-made: "given" by the user, or "terms" of a text."""

    name: str
    scales: tuple[Scale, ...]
    left_out: Mapping[str, str]

    @property
    def columns(self) -> tuple[str, ...]:
        return tuple(scale.name for scale in self.scales)

    @property
    def metric(self) -> str:
        return "gower" if self.name == "gower" else "euclidean"

    @cached_property
    def owners(self) -> Ints:
        """For each coordinate, the position of the column that it comes from."""
        widths = np.array([scale.width for scale in self.scales], dtype=np.int64)
        return np.repeat(np.arange(len(widths)), widths)

    def points(self, rows: Rows) -> Points:
        """Euclidean coordinates. For Gower they are a stand-in that clusterers can work on."""
        return self.encode(rows.table) if rows.embedding is None else rows.embedding

    def encode(self, table: Table) -> Points:
        if table.sparse and table.sparse.kind == "number":
            chosen = table.select(self.columns).sparse
            assert chosen is not None
            numbers = [(s.mean, s.unit) for s in self.scales if isinstance(s, NumberScale)]
            scaled = chosen.matrix.copy()
            means, units = np.array(numbers)[scaled.indices].T
            scaled.data = np.where(np.isnan(scaled.data), means, scaled.data) / units
            return scaled
        points = np.empty((table.n_rows, len(self.owners)))
        start = 0
        for scale in self.scales:
            points[:, start : start + scale.width] = scale.encode(table[scale.name])
            start += scale.width
        return points

    def distance_points(self, rows: Rows) -> Points:
        """What distances are taken between. For Gower: numbers in 0…1, level codes, and gaps."""
        if self.name != "gower":
            return self.points(rows)
        return np.column_stack([scale.with_gaps(rows.table[scale.name]) for scale in self.scales])
