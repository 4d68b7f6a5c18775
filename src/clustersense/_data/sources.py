"""Whatever holds the user's data (a file, a table, an array) becomes a Source."""

import os
from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, Literal, TypeAlias

import narwhals as nw
import numpy as np
import pyarrow as pa
from scipy import sparse

from clustersense._data.checks import as_matrix
from clustersense._data.remote import is_remote
from clustersense._io import DataFile, read_file
from clustersense._io.streams import check_width
from clustersense._utils.arrays import Array, Points
from clustersense._utils.errors import InputError, unknown_name
from clustersense._utils.notices import Notice

Library: TypeAlias = Literal["pandas", "polars", "pyarrow"]

# A column before it has a role: numbers as NumPy, anything else as Arrow.
Cells: TypeAlias = Any


@dataclass(frozen=True)
class Source:
    """Named columns, or one unnamed matrix, with what is needed to align and write rows back."""

    names: tuple[str, ...]
    n_rows: int
    frame: nw.DataFrame[Any] | None = None
    matrix: Points | None = None
    is_array: bool = False
    index: Any = None  # a pandas index
    library: Library | None = None
    path: Path | None = None
    other_inputs: tuple[Path, ...] = ()  # files of labels
    as_written: pa.Table | None = None
    roles: Mapping[str, str] = field(default_factory=dict)
    notices: tuple[Notice, ...] = ()

    @property
    def inputs(self) -> tuple[Path, ...]:
        """The files that no output may replace."""
        return (self.path, *self.other_inputs) if self.path else self.other_inputs

    def name(self, column: object) -> str:
        """The column that the user means: by name or, in an array, by position."""
        if str(column) in self.names:
            return str(column)
        if self.is_array and isinstance(column, int | np.integer) and 0 <= column < len(self.names):
            return self.names[column]
        raise unknown_name("column", column, self.names)

    def native(self, name: str) -> Any:
        """A column as its own library holds it."""
        if self.frame is not None:
            return self.frame.get_column(name).to_native()
        assert self.matrix is not None
        position = self.names.index(name)
        if sparse.issparse(self.matrix):
            return self.matrix[:, [position]].toarray().ravel()
        return self.matrix[:, position]

    def cells(self, name: str) -> Cells:
        if self.frame is None:
            return self.native(name)
        series = _portable(self.frame.get_column(name))
        if series.dtype.is_float() or (series.dtype.is_integer() and not series.null_count()):
            return series.to_numpy()
        try:
            cells = series.to_arrow()
        except (pa.ArrowException, TypeError, OverflowError):
            return arrow_from_objects(series.to_list())
        return cells if isinstance(cells, pa.ChunkedArray) else pa.chunked_array([cells])


def _portable(series: nw.Series[Any]) -> nw.Series[Any]:
    """Types that only one library has: periods become dates, and intervals their names."""
    if series.dtype == nw.Int128:
        return series.cast(nw.Float64)
    native = series.to_native()
    if not nw.dependencies.is_pandas_series(native):
        return series
    if native.dtype.name.startswith("period"):
        native = native.dt.start_time
    elif native.dtype.name.startswith("interval"):
        native = native.astype("category")
    if native.dtype.name == "category" and native.cat.categories.dtype.kind == "O":
        names = native.cat.categories.map(str)
        native = native.cat.rename_categories(names) if names.is_unique else native
    portable: nw.Series[Any] = nw.from_native(native, series_only=True)
    return portable


def open_source(
    data: Any,
    *,
    names: Sequence[str] | None = None,
    roles: Mapping[str, str] | None = None,
    ignore: Collection[str] = (),
    strict: bool = True,
) -> Source:
    """Without `strict`, a file's ambiguous columns stay text: for callers that use only a few."""
    if isinstance(data, Source):
        return data
    if is_remote(data):
        raise InputError(
            "This gives a label for every row, so it needs a table in memory, "
            "not a Dask table or a folder. Pass a sample."
        )
    if isinstance(data, str | os.PathLike):
        data = DataFile(data, strict=strict)
    is_file = isinstance(data, DataFile)
    source = _from_file(data, roles or {}, ignore) if is_file else _from_memory(data)
    if source.n_rows == 0:
        raise InputError("The data has no rows.")
    return source if names is None else _with_names(source, names)


def _from_file(file: DataFile, roles: Mapping[str, str], ignore: Collection[str]) -> Source:
    content = read_file(file, roles=roles, ignore=ignore)
    return replace(
        _from_frame(content.table),
        library=None,
        path=None if str(file.path) == "-" else Path(file.path).absolute(),
        as_written=content.cells,
        roles={content.row_names: "identifier"} if content.row_names else {},
        notices=content.notices,
    )


def _from_memory(data: Any) -> Source:
    if nw.dependencies.is_into_series(data):
        return _from_frame(nw.from_native(data, series_only=True).to_frame().to_native())
    if nw.dependencies.is_polars_lazyframe(data):
        return _from_frame(data.collect())
    if nw.dependencies.is_into_dataframe(data):
        return _from_frame(data)
    if isinstance(data, pa.RecordBatch):
        return _from_frame(pa.table(data))
    if isinstance(data, list) and data and all(isinstance(row, Mapping) for row in data):
        names = dict.fromkeys(name for row in data for name in row)
        data = {name: [row.get(name) for row in data] for name in names}
    if isinstance(data, Mapping):
        return replace(_from_frame(_table_from_lists(data)), library=None)
    if data is None or not (hasattr(data, "__len__") or hasattr(data, "__array__")):
        kind = type(data).__name__
        raise InputError(f"The data must be a table, an array or a file path; got {kind}.")
    return _from_array(data)


def _from_frame(data: Any) -> Source:
    index = None
    if nw.dependencies.is_pandas_dataframe(data):
        index, names = data.index, [str(name) for name in data.columns]
        _check_names(names)
        data = data if names == list(data.columns) else data.set_axis(names, axis=1)
    elif isinstance(data, pa.Table):
        _check_names(data.column_names)
    frame = nw.from_native(data, eager_only=True)
    library: Any = frame.implementation.value
    return Source(tuple(frame.columns), len(frame), frame=frame, index=index, library=library)


def _from_array(data: Any) -> Source:
    if not sparse.issparse(data) and (columns := _mixed_columns(data)):
        return replace(_from_memory(columns), is_array=True)
    matrix = as_matrix(data, "The data")
    names = tuple(f"x{position}" for position in range(matrix.shape[1]))
    return Source(names, matrix.shape[0], matrix=matrix, is_array=True)


def _mixed_columns(data: Any) -> dict[str, Array]:
    """The columns of an array that holds more than numbers; none if it holds only numbers."""
    array = data if isinstance(data, np.ndarray) else np.array(data, dtype=object)
    if array.dtype.names:
        return {name: array[name] for name in array.dtype.names}
    if array.dtype.kind not in "OUT" or array.ndim not in (1, 2):
        return {}
    if not any(isinstance(cell, str) for cell in array.flat):
        return {}
    return {f"x{position}": cells for position, cells in enumerate(np.atleast_2d(array.T))}


def _table_from_lists(columns: Mapping[Any, Any]) -> pa.Table:
    try:
        return pa.table({str(name): arrow_from_objects(cells) for name, cells in columns.items()})
    except (pa.ArrowException, TypeError) as error:
        raise InputError(f"Each column must be a list, all of one length: {error}.") from None


def arrow_from_objects(values: Any) -> pa.ChunkedArray:
    """Python values as Arrow. A mixture of types becomes text."""
    try:
        return pa.chunked_array([pa.array(values, from_pandas=True)])
    except (pa.ArrowException, TypeError, OverflowError):
        return pa.chunked_array([[None if is_gap(cell) else str(cell) for cell in values]], "str")


def is_gap(value: object) -> bool:
    """None, NaN, NaT or pandas' NA, which refuses to be compared."""
    try:
        return value is None or bool(value != value)
    except TypeError:
        return True
    except ValueError:
        return False


def _with_names(source: Source, names: Sequence[str]) -> Source:
    if source.matrix is None:
        raise InputError("feature_names= is for arrays; this table has column names already.")
    if len(names) != len(source.names):
        raise InputError(
            f"feature_names= has {len(names):,} names for {len(source.names):,} columns."
        )
    named = tuple(str(name) for name in names)
    _check_unique(named)
    return replace(source, names=named)


def _check_names(names: Sequence[str]) -> None:
    check_width(len(names))
    _check_unique(names)


def _check_unique(names: Sequence[str]) -> None:
    for name, count in Counter(names).most_common(1):
        if count > 1:
            raise InputError(f"{count} columns are named {name!r}. Give each its own name.")
