"""From a column of text to numbers, dates or booleans."""

from typing import Literal

import pyarrow as pa
import pyarrow.compute as pc

from clustersense.data.files import dates, numbers
from clustersense.data.files.cells import (
    TextColumn,
    count,
    filled,
    glimpse,
    matches,
    trimmed,
    without_missing_words,
)
from clustersense.data.files.conventions import Conventions
from clustersense.data.files.options import DataFile
from clustersense.data.files.strays import judge_mixture, note_on_units, stray_error
from clustersense.errors import InputError

_TRUE = "true|wahr|vrai|verdadero"
_FALSE = "false|falsch|faux|falso"


def parse_text(
    name: str, column: pa.ChunkedArray, role: Literal["number", "date"]
) -> pa.ChunkedArray:
    """A text column of an in-memory table as numbers or dates. Rows count from 1 in messages."""
    values = without_missing_words(trimmed(column.cast(pa.large_string())))
    text = TextColumn(name, values, lambda row: f"row {row + 1}")
    return _force(text, role, Conventions(DataFile(name), "parquet", [text]))


def parse(column: TextColumn, conventions: Conventions) -> pa.ChunkedArray | None:
    """The column in the type of its role, or that its cells show. None if that is text."""
    if column.role:
        return _force(column, column.role, conventions)
    if conventions.file.strict:
        return _infer(column, conventions)
    noted = len(conventions.notes)
    try:
        return _infer(column, conventions)
    except InputError:
        return None
    finally:
        del conventions.notes[noted:]


def _force(column: TextColumn, role: str, conventions: Conventions) -> pa.ChunkedArray:
    """The column as numbers or dates, or an error for the first cell that is not one."""
    if role == "number":
        return _complete(column, _as_numbers(column, conventions), role)
    return _complete(column, _as_dates(column, conventions, terse=True), role)


def _infer(column: TextColumn, conventions: Conventions) -> pa.ChunkedArray | None:
    text, sample = column.values, glimpse(column.values)
    if not len(sample):
        return text.cast(pa.float64())
    if numbers.is_number(sample[0].as_py()) or count(matches(sample, numbers.NUMBER)):
        return _infer_numbers(column, conventions)
    if count(matches(sample, dates.DATE)):
        return _infer_dates(column, conventions)
    if all(count(matches(cells, f"{_TRUE}|{_FALSE}")) == filled(cells) for cells in (sample, text)):
        return matches(text, _TRUE)
    conventions.notes += note_on_units(column)
    return None


def _infer_numbers(column: TextColumn, conventions: Conventions) -> pa.ChunkedArray | None:
    text = column.values
    if numbers.is_code(text):
        return None
    plain = numbers.plain_numbers(text)
    if plain is not None and (plain.type == pa.int64() or conventions.decimal_mark(column) == "."):
        return plain
    readable = matches(text, numbers.NUMBER)
    if count(readable) == filled(text):
        return None if numbers.overflows(text) else _force(column, "number", conventions)
    if 2 * count(matches(text, dates.DATE)) > filled(text):
        return _infer_dates(column, conventions)
    conventions.notes += judge_mixture(column, readable, "number")
    return None


def _infer_dates(column: TextColumn, conventions: Conventions) -> pa.ChunkedArray | None:
    readable = matches(column.values, dates.DATE)
    if count(readable) < filled(column.values):
        conventions.notes += judge_mixture(column, readable, "date")
        return None
    parsed = _as_dates(column, conventions, terse=False)
    if 2 * filled(parsed) < filled(column.values):
        return None  # codes with the shape of a date, such as 40-47-84
    return _complete(column, parsed, "date")


def _as_numbers(column: TextColumn, conventions: Conventions) -> pa.ChunkedArray:
    distinct = pc.unique(column.values).drop_null()
    parsed = numbers.parse_numbers(distinct, conventions.decimal_mark(column))
    units = numbers.units(distinct.filter(pc.not_equal(parsed, 0)))
    if len(units) > 1:
        listed = ", ".join(unit or "none" for unit in units)
        conventions.notes.append(f"Column {column.name!r} mixes units ({listed}), left as written.")
    return pa.chunked_array([parsed]).take(pc.index_in(column.values, distinct))


def _as_dates(column: TextColumn, conventions: Conventions, *, terse: bool) -> pa.ChunkedArray:
    if (parsed := dates.iso_dates(column.values)) is not None:
        return parsed
    return dates.parse_dates(column.values, day_first=conventions.day_first(column), terse=terse)


def _complete(column: TextColumn, parsed: pa.ChunkedArray, kind: str) -> pa.ChunkedArray:
    if parsed.null_count > column.values.null_count:
        raise stray_error(column, pc.and_(parsed.is_null(), column.values.is_valid()), kind)
    return parsed
