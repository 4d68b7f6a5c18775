"""Parquet files, and their many types brought down to a few."""

import pyarrow as pa
import pyarrow.compute as pc

from clustersense._io.cells import RawTable, null_where
from clustersense._io.dates import TIMESTAMP
from clustersense._io.streams import check_unpacked_size, check_width
from clustersense._utils.errors import InputError


def read_parquet(raw: bytes) -> RawTable:
    import pyarrow.parquet as pq

    try:
        file = pq.ParquetFile(pa.BufferReader(raw))
        about = file.metadata
        check_width(about.num_columns)
        check_unpacked_size(about.num_rows * about.num_columns * 8)
        groups = map(about.row_group, range(about.num_row_groups))
        check_unpacked_size(sum(group.total_byte_size for group in groups))
        table = file.read()
        table.validate(full=True)
        names = table.column_names
    except (pa.ArrowException, OSError, UnicodeError) as error:
        raise InputError(f"The Parquet file is damaged or cut short ({error}).") from error
    return RawTable(names, table.columns, lambda row: f"row {row + 1}", "parquet")


def simplified(column: pa.ChunkedArray) -> pa.ChunkedArray:
    """A stored column in the type that a CSV file would give it. Lists and the like are kept."""
    kind = column.type
    if pa.types.is_dictionary(kind):
        return simplified(column.cast(kind.value_type))
    if pa.types.is_integer(kind):
        fits = (pc.max(column).as_py() or 0) < 2**63
        return column.cast(pa.int64() if fits else pa.string())
    if pa.types.is_floating(kind) or pa.types.is_decimal(kind) or pa.types.is_null(kind):
        column = column.cast(pa.float64())
        return null_where(pc.is_nan(column), column)
    if pa.types.is_timestamp(kind) or pa.types.is_date(kind):
        return column.cast(TIMESTAMP, safe=False)
    if pa.types.is_large_string(kind) or pa.types.is_string_view(kind):
        return column.cast(pa.string())
    return column


def as_text(column: pa.ChunkedArray) -> pa.ChunkedArray:
    """Any column as text, lists and bytes included."""
    try:
        return column.cast(pa.string())
    except pa.ArrowException:
        cells = [None if cell is None else str(cell) for cell in column.to_pylist()]
        return pa.chunked_array([cells], pa.string())
