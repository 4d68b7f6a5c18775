"""Reading more rows exactly as an earlier table was read."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from scipy import sparse

from clustersense._data.checks import check_values
from clustersense._data.columns import READERS
from clustersense._data.dataset import Dataset
from clustersense._data.roles import select_columns
from clustersense._data.sources import Source, open_source
from clustersense._data.table import Column, Kind, Level, SparseColumns, Table
from clustersense._utils.errors import InputError, unknown_name


@dataclass(frozen=True)
class Field:
    name: str
    kind: Kind
    levels: tuple[Level, ...] = ()

    def read(self, source: Source) -> Column:
        """A level that was not seen before gets the code after the last."""
        column = READERS[self.kind](self.name, source.cells(self.name))
        if not column.is_category:
            return column
        is_flag = isinstance(self.levels[0], bool) if self.levels else False
        known = {_spelling(level, is_flag): code for code, level in enumerate(self.levels)}
        codes = [known.get(_spelling(level, is_flag), len(self.levels)) for level in column.levels]
        return Column(
            self.name, self.kind, np.array([*codes, -1], np.int32)[column.values], self.levels
        )


def _spelling(level: Level, is_flag: bool) -> str:
    """A file spells as text what a table held as 7 or True."""
    text = str(level).removesuffix(".0")
    return {"1": "true", "0": "false"}.get(text, text.lower()) if is_flag else text


@dataclass(frozen=True)
class Schema:
    fields: tuple[Field, ...]
    array_names: tuple[str, ...] | None = None  # all its columns, if the data was an array

    @classmethod
    def of(cls, dataset: Dataset, names: Iterable[str]) -> Self:
        table = dataset.rows.table.select(names)
        fields = [Field(column.name, column.kind, column.levels) for column in table.columns]
        if table.sparse and table.sparse.kind == "number":
            fields += [Field(name, "number") for name in table.sparse.names]
        return cls(tuple(fields), None if dataset.source.matrix is None else dataset.source.names)

    def open(self, data: Any) -> Source:
        source = open_source(
            data, roles={field.name: field.kind for field in self.fields}, strict=False
        )
        if source.matrix is None or self.array_names is None:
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
