"""Turning a column's cells into a feature of a given kind."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from clustersense._data.checks import check_values
from clustersense._data.sources import Cells, arrow_from_objects
from clustersense._data.table import Column
from clustersense._io import parse_text
from clustersense._utils.arrays import Array, Floats
from clustersense._utils.errors import InputError

_PER_SECOND = {"s": 1, "ms": 1e3, "us": 1e6, "ns": 1e9}


def plain(cells: Cells) -> pa.ChunkedArray:
    """Cells as Arrow, with one type for all kinds of text and no dictionary encoding."""
    if isinstance(cells, np.ndarray):
        return arrow_from_objects(cells)
    if pa.types.is_dictionary(cells.type):
        return _decoded(cells)
    if isinstance(cells.type, pa.BaseExtensionType):  # such as UUIDs
        return pa.chunked_array([[c if c is None else str(c) for c in cells.to_pylist()]], "str")
    return cells.cast(pa.large_string()) if is_text(cells.type) else cells


def _decoded(cells: pa.ChunkedArray) -> pa.ChunkedArray:
    chunks = cells.chunks or [cells.combine_chunks()]
    parts = [plain(pa.chunked_array([chunk.dictionary])).take(chunk.indices) for chunk in chunks]
    return pa.chunked_array([part.combine_chunks() for part in parts])


def is_text(kind: pa.DataType) -> bool:
    return kind in (pa.string(), pa.large_string(), pa.string_view())


def is_date(kind: pa.DataType) -> bool:
    return bool(pa.types.is_timestamp(kind) or pa.types.is_date(kind))


def as_text(cells: Cells) -> pa.ChunkedArray:
    return plain(cells).cast(pa.large_string())


def number_column(name: str, cells: Cells) -> Column:
    values = cells if isinstance(cells, np.ndarray) else _numbers(name, plain(cells))
    check_values(values[:, None], [name], gaps=True)
    return Column(name, "number", values)


def _numbers(name: str, cells: pa.ChunkedArray) -> Floats:
    if is_text(cells.type):
        cells = parse_text(name, cells.cast(pa.string()), "number")
    if pa.types.is_duration(cells.type) or pa.types.is_time(cells.type):
        return _seconds(cells)
    try:
        return _floats(cells)
    except pa.ArrowException:
        raise InputError(f"Column {name!r} holds {cells.type}, not numbers.") from None


def date_column(name: str, cells: Cells) -> Column:
    cells = plain(cells)
    if is_text(cells.type):
        cells = parse_text(name, cells.cast(pa.string()), "date")
    if pa.types.is_date(cells.type) or cells.null_count == len(cells):
        cells = cells.cast(pa.timestamp("ms")) if is_date(cells.type) else _no_dates(len(cells))
    if not is_date(cells.type):
        raise InputError(f"Column {name!r} holds {cells.type}, not dates.")
    return Column(name, "date", _seconds(pc.local_timestamp(cells) if cells.type.tz else cells))


def _no_dates(count: int) -> pa.ChunkedArray:
    return pa.chunked_array([pa.nulls(count, pa.timestamp("s"))])


def _seconds(cells: pa.ChunkedArray) -> Floats:
    ticks = cells.cast(pa.int32() if cells.type.bit_width == 32 else pa.int64())
    return _floats(ticks) / _PER_SECOND[cells.type.unit]


def _floats(cells: pa.ChunkedArray) -> Floats:
    return np.asarray(cells.cast(pa.float64(), safe=False).to_numpy())


def category_column(name: str, cells: Cells) -> Column:
    """Levels are sorted, so that the order of the rows leaves no trace."""
    cells = plain(cells)
    if pa.types.is_nested(cells.type):
        raise InputError(f"Column {name!r} holds {cells.type}, which cannot be a category.")
    if pa.types.is_floating(cells.type):
        cells = _whole_if_possible(number_column(name, cells).numbers())
    elif not (pa.types.is_integer(cells.type) or pa.types.is_boolean(cells.type)):
        cells = as_text(cells)
    levels = cells.unique().drop_null().sort()
    codes = pc.index_in(cells, value_set=levels).fill_null(-1).to_numpy()
    return Column(name, "category", codes, tuple(levels.to_pylist()))


def _whole_if_possible(values: Array) -> pa.ChunkedArray:
    """A gap turns a column of codes into floats; 7.0 is still the code 7."""
    cells = arrow_from_objects(values)
    try:
        return cells.cast(pa.int64())
    except pa.ArrowInvalid:
        return cells


READERS = {"number": number_column, "date": date_column, "category": category_column}
