"""Reading more rows exactly as an earlier table was read."""

import hashlib
import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any, Self

import numpy as np
from scipy import sparse

from clustersense._data.checks import check_values
from clustersense._data.columns import read_column
from clustersense._data.dataset import Dataset
from clustersense._data.roles import select_columns
from clustersense._data.sources import NO_FILE, Source, open_source
from clustersense._data.table import Column, Kind, Level, SparseColumns, Table
from clustersense._io import DataFile
from clustersense._utils.arrays import Ints
from clustersense._utils.errors import InputError, unknown_name

_EMPTY_TIME = re.compile(r"(?<=-\d\d) 00:00:00(\.0+)?$|(?<=:\d\d)\.0+$")  # after a date


@dataclass(frozen=True)
class Field:
    """What a column was, as far as reading it again depends on that."""

    name: str
    kind: Kind
    levels: tuple[Level, ...] = ()
    zone: str | None = None
    is_clock: bool | None = False  # None if it was not recorded
    has_unlisted: bool = False  # whether the category had more levels than these
    digests: Mapping[str, int] = field(default_factory=dict)  # of the steps that go unnamed

    @classmethod
    def of(cls, column: Column) -> Self:
        return cls(column.name, column.kind, column.levels, column.zone, column.is_clock)

    def read(self, source: Source) -> Column:
        """A category's new level gets the code after the last. On a scale it has no place."""
        if self.kind in ("category", "ordinal"):
            return Column(self.name, self.kind, self._codes(source), self.levels)
        if source.table:
            source.typed(self.name)  # as for the first table; it is kept, with its notices
        column = read_column(source, self.name, self.kind, self.zone)
        if self.is_clock not in (None, column.is_clock) and not column.missing().all():
            kinds = ["plain numbers", "durations or times of day"]
            raise InputError(
                f"Column {self.name!r} held {kinds[not column.is_clock]}, and now holds {kinds[column.is_clock]}. "
                "Plain numbers do not say their unit, so store the column as it was. "
                "CSV and Parquet keep durations, which pandas writes to Excel as plain days."
            )
        return column

    def _codes(self, source: Source) -> Ints:
        column = read_column(source, self.name, "category")
        is_flag = bool(self.levels) and isinstance(self.levels[0], bool)
        known = {_spelling(level, is_flag): code for code, level in enumerate(self.levels)}
        unknown = len(self.levels) if self.kind == "category" else -1
        exact = {level: code for code, level in enumerate(self.levels)}

        def code_of(level: Level) -> int:
            if level in exact:  # two levels may share a spelling
                return exact[level]
            if self.digests and digest(level) in self.digests:
                return self.digests[digest(level)]
            return known.get(_spelling(level, is_flag), unknown)

        codes = map(code_of, column.levels)
        return np.asarray(np.array([*codes, -1], np.int32)[column.values])


def digest(level: Level) -> str:
    """Recognises a level without naming it."""
    return hashlib.sha256(_spelling(level, is_flag=False).encode()).hexdigest()[:16]


def _spelling(level: Level, is_flag: bool) -> str:
    """A file spells as text what a table held as 7 or True, and Excel keeps 15 digits."""
    text = f"{level:.15g}" if isinstance(level, float) else str(level).strip().removesuffix(".0")
    text = _EMPTY_TIME.sub("", text)
    if is_flag or text.lower() in ("true", "false"):
        return {"1": "true", "0": "false"}.get(text, text.lower())
    return text


@dataclass(frozen=True)
class Schema:
    fields: tuple[Field, ...]
    array_names: tuple[str, ...] | None = None  # all its columns, if the data was an array

    @classmethod
    def of(cls, dataset: Dataset, names: Iterable[str]) -> Self:
        table, source = dataset.rows.table.select(names), dataset.source
        fields = [Field.of(column) for column in table.columns]
        if table.sparse and table.sparse.kind == "number":
            fields += [Field(name, "number") for name in table.sparse.names]
        return cls(tuple(fields), source.names if source.is_matrix and not source.layer else None)

    def open(self, data: Any, options: DataFile = NO_FILE, layer: str | None = None) -> Source:
        source = open_source(data, layer=layer, options=options)
        if not source.is_matrix or source.layer or self.array_names is None:
            return source
        if len(source.names) != len(self.array_names):
            raise InputError(
                f"The array has {len(source.names):,} columns, but {len(self.array_names):,} were expected."
            )
        return open_source(source.matrix, names=self.array_names)

    def read(self, source: Source, required: Iterable[str]) -> Table:
        """The fields that the source has."""
        present = set(source.names)
        for name in required:
            if name not in present:
                raise InputError(
                    f"The segments need column {name!r}. {unknown_name('column', name, source.names)}"
                )
        fields = [field for field in self.fields if field.name in present]
        names = [field.name for field in fields]
        if sparse.issparse(source.matrix):
            matrix = select_columns(source, names)
            check_values(matrix, names, gaps=True)
            return Table(source.n_rows, sparse=SparseColumns(tuple(names), "number", matrix))
        return Table(source.n_rows, tuple(field.read(source) for field in fields))
