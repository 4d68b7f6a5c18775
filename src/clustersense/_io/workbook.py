"""A table as an Excel workbook."""

import io
import math
from datetime import datetime
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from clustersense._io import numbers
from clustersense._io.cells import count, filled, is_text, matches
from clustersense._io.dates import TIMESTAMP
from clustersense._io.parquet import as_text, simplified
from clustersense._utils.errors import InputError

MAX_ROWS = 1_048_575  # below the header
MAX_COLUMNS = 16_384
MAX_CELL_LENGTH = 32_767
_EXACT_BELOW = 10**15  # Excel keeps 15 digits


def workbook_bytes(table: pa.Table) -> bytes:
    import xlsxwriter

    _check_limit("rows", table.num_rows, MAX_ROWS)
    _check_limit("columns", table.num_columns, MAX_COLUMNS)
    columns = [_for_excel(column) for column in table.columns]
    for name, column in zip(table.column_names, columns, strict=True):
        longest = pc.max(pc.utf8_length(column)).as_py() if is_text(column) else 0
        what = f"characters in a cell (column {name[:60]!r})"
        _check_limit(what, max(len(name), longest or 0), MAX_CELL_LENGTH)
    sink = io.BytesIO()
    options = {"in_memory": True, "default_date_format": "yyyy-mm-dd hh:mm:ss", "use_zip64": True}
    with xlsxwriter.Workbook(sink, options) as book:
        sheet = book.add_worksheet()
        sheet.freeze_panes(1, 0)
        for position, (name, column) in enumerate(zip(table.column_names, columns, strict=True)):
            sheet.set_column(position, position, 20 if column.type == TIMESTAMP else 12)
            for row, value in enumerate([name, *column.to_pylist()]):
                _write_cell(sheet, row, position, value)
    return sink.getvalue()


def _check_limit(what: str, size: int, limit: int) -> None:
    if size > limit:
        raise InputError(
            f"Excel holds at most {limit:,} {what}, and this table has {size:,}. "
            "Write .csv or .parquet instead."
        )


def _for_excel(column: pa.ChunkedArray) -> pa.ChunkedArray:
    column = simplified(column)
    if column.type in (pa.int64(), pa.float64(), pa.bool_(), TIMESTAMP):
        return column
    text = as_text(column)
    return text.cast(pa.float64()) if _is_safely_numeric(text) else text


def _is_safely_numeric(text: pa.ChunkedArray) -> bool:
    """Whether text can go in as numbers: not 007, not 1.234 that may be 1234, not 1.1 and 1.10."""
    if count(matches(text, r"-?(0|[1-9]\d{0,14})(\.\d+)?(e[-+]\d\d)?")) < filled(text):
        return False
    if numbers.has_mark(text, ".") and not numbers.evident_mark(text):
        return False
    return bool(pc.count_distinct(text) == pc.count_distinct(text.cast(pa.float64())))


def _write_cell(sheet: Any, row: int, column: int, value: object) -> None:
    if isinstance(value, str) or _is_beyond_excel(value):
        sheet.write_string(row, column, str(value))  # `write` would turn =1+1 into a formula
    elif value is not None:
        sheet.write(row, column, value)


def _is_beyond_excel(value: object) -> bool:
    if isinstance(value, datetime):
        return value < datetime(1900, 3, 1)
    if isinstance(value, int):
        return abs(value) >= _EXACT_BELOW
    return isinstance(value, float) and math.isinf(value)
