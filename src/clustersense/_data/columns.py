"""A source's column becomes a feature of a given kind."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from clustersense._data.checks import check_values
from clustersense._data.ordinals import declared_order, given_order, without_no_answers
from clustersense._data.sources import Source
from clustersense._data.table import Column, Kind
from clustersense._io.cells import is_text, null_where
from clustersense._io.clock import is_clock, local_seconds, seconds
from clustersense._io.stored import as_text, decoded, sorted_levels
from clustersense._utils.arrays import Array
from clustersense._utils.errors import InputError

KINDS: tuple[Kind, ...] = ("number", "ordinal", "category", "date")


def read_column(source: Source, name: str, kind: str, zone: str | None = None) -> Column:
    """Dates that have a zone are read at their local time, or at the time in `zone`."""
    if kind == "number":
        return _number_column(name, _forced(source, name, "number"))
    if kind == "date":
        return _date_column(name, _forced(source, name, "date"), zone)
    return _level_column(name, level_cells(source, name), is_ordinal=kind == "ordinal")


def _forced(source: Source, name: str, kind: str) -> pa.ChunkedArray:
    cells = source.table.forced(name, kind).cells if source.table else source.plain(name)
    if kind == "date" and not pa.types.is_timestamp(cells.type):
        raise InputError(f"Column {name!r} holds {cells.type}, not dates.")
    return cells


def numbers_of(cells: pa.ChunkedArray) -> Array:
    """Without a copy where Arrow can spare one. A gap is NaN."""
    if is_clock(cells.type):
        cells = seconds(cells)
    elif not (pa.types.is_floating(cells.type) or pa.types.is_integer(cells.type)):
        cells = cells.cast(pa.float64())
    return np.asarray(cells.to_numpy())


def _number_column(name: str, cells: pa.ChunkedArray) -> Column:
    try:
        values = numbers_of(cells)
    except pa.ArrowException:
        raise InputError(f"Column {name!r} holds {cells.type}, not numbers.") from None
    check_values(values[:, None], [name], gaps=True)
    return Column(name, "number", values, is_clock=is_clock(cells.type))


def _date_column(name: str, cells: pa.ChunkedArray, zone: str | None) -> Column:
    zone = (zone or cells.type.tz) if cells.type.tz else None
    try:
        return Column(name, "date", numbers_of(local_seconds(cells, zone)), zone=zone)
    except pa.ArrowInvalid:
        raise InputError(
            f"Column {name!r} needs the time zone {zone!r}, which is not known here."
        ) from None


def level_cells(source: Source, name: str) -> pa.ChunkedArray:
    """The cells as levels: whole numbers and flags as such, and the rest as they were written."""
    typed = source.typed(name).cells
    if pa.types.is_floating(typed.type):
        typed = whole_if_possible(typed)
    if pa.types.is_boolean(typed.type) or pa.types.is_dictionary(typed.type) or is_text(typed):
        return typed
    written = source.plain(name)
    if not is_text(written):
        return typed
    # "$5" and "1.10" are not the levels 5 and 1.1.
    if not pa.types.is_integer(typed.type):
        return written
    spelt = pc.replace_substring_regex(written, r"\.0$", "")
    is_plain = pc.all(pc.equal(typed.cast(written.type), spelt)).as_py()
    return typed if is_plain else written


def whole_if_possible(cells: pa.ChunkedArray) -> pa.ChunkedArray:
    """A gap turns a column of codes into floats; 7.0 is still the code 7."""
    cells = null_where(pc.is_nan(cells), cells)
    try:
        return cells.cast(pa.int64())
    except pa.ArrowInvalid:
        return as_text(cells).cast(pa.float64()) if cells.type == pa.float32() else cells


def _level_column(name: str, cells: pa.ChunkedArray, *, is_ordinal: bool) -> Column:
    """A category's levels are sorted, so that the order of the rows leaves no trace."""
    if pa.types.is_nested(cells.type):
        raise InputError(f"Column {name!r} holds {cells.type}, which cannot be a category.")
    order = declared_order(cells) if is_ordinal else None
    cells = decoded(cells)
    if pa.types.is_floating(cells.type):
        check_values(numbers_of(cells)[:, None], [name], gaps=True)
    elif not (pa.types.is_integer(cells.type) or pa.types.is_boolean(cells.type)):
        cells = as_text(cells)
    codes, distinct = sorted_levels(cells)
    levels = distinct.to_pylist()
    if not is_ordinal:
        return Column(name, "category", codes, tuple(levels))
    order = without_no_answers(order) if order else given_order(name, levels)
    steps = {level: step for step, level in enumerate(order)}
    renumber = np.array([*(steps.get(level, -1) for level in levels), -1], dtype=np.int32)
    return Column(name, "ordinal", renumber[codes], tuple(order))
