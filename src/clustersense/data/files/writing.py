"""Tables out, in a form that is safe to open in a spreadsheet."""

import codecs
from collections.abc import Iterable
from pathlib import Path

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv as arrow_csv

from clustersense.data.files.cells import count, is_text, matches
from clustersense.data.files.numbers import NUMBER
from clustersense.data.files.output import AnyPath, check_output, write_whole
from clustersense.data.files.parquet import as_text, simplified
from clustersense.data.files.workbook import workbook_bytes

TABLE_SUFFIXES = (".csv", ".tsv", ".parquet", ".xlsx")


def write_table(table: pa.Table, path: AnyPath, *, inputs: Iterable[AnyPath] = ()) -> None:
    """Write a table in the format that the path's extension names."""
    inputs = list(inputs)
    check_output(path, inputs=inputs, suffixes=TABLE_SUFFIXES)
    match Path(path).suffix.lower():
        case ".parquet":
            content = _parquet_bytes(table)
        case ".xlsx":
            content = workbook_bytes(table)
        case suffix:
            content = _delimited_bytes(table, "," if suffix == ".csv" else "\t")
    write_whole(path, content, inputs=inputs)


def _parquet_bytes(table: pa.Table) -> bytes:
    import pyarrow.parquet as pq

    sink = pa.BufferOutputStream()
    pq.write_table(table, sink)
    return bytes(sink.getvalue())


def _delimited_bytes(table: pa.Table, delimiter: str) -> bytes:
    names = _defused(pa.array(table.column_names, pa.string()))
    header = pa.table([[name] for name in names.to_pylist()], names=table.column_names)
    body = pa.table([_for_text_file(column) for column in table.columns], names=table.column_names)
    content = _rows(header, delimiter) + _rows(body, delimiter)
    return content if content.isascii() else codecs.BOM_UTF8 + content  # Excel needs the mark


def _rows(table: pa.Table, delimiter: str) -> bytes:
    # Arrow quotes all text or none, and numbers kept as text read better without.
    texts = (column for column in table.columns if is_text(column))
    quote = any(count(pc.match_substring_regex(text, r'[,;"\t\r\n]')) for text in texts)
    options = arrow_csv.WriteOptions(
        include_header=False, delimiter=delimiter, quoting_style="needed" if quote else "none"
    )
    sink = pa.BufferOutputStream()
    arrow_csv.write_csv(table, sink, options)
    return bytes(sink.getvalue())


def _for_text_file(column: pa.ChunkedArray) -> pa.ChunkedArray:
    if pa.types.is_integer(column.type) or pa.types.is_floating(column.type):
        return column
    if pa.types.is_timestamp(column.type):
        return pc.replace_substring_regex(as_text(column), r"\.0+($|[-+Z])", r"\1")
    return _defused(as_text(simplified(column) if pa.types.is_dictionary(column.type) else column))


def _defused(text: pa.ChunkedArray) -> pa.ChunkedArray:
    """Put an apostrophe before whatever a spreadsheet would run as a formula."""
    risky = pc.match_substring_regex(text, r"^\s*[-+=@]")
    if not count(risky):
        return text
    formula = pc.and_not(risky, matches(text, rf"\s*(?:{NUMBER}|-+|\+)\s*"))
    return pc.if_else(formula, pc.binary_join_element_wise("'", text, ""), text)
