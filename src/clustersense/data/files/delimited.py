"""CSV and its relatives, as columns of text."""

import csv
import io
import re
from itertools import islice
from typing import Literal

import pyarrow as pa
import pyarrow.csv as arrow_csv

from clustersense.data.files.cells import RawTable
from clustersense.data.files.delimiter import find_delimiter, usual_width
from clustersense.data.files.header import NO_ROWS, find_header, lacks_index_name
from clustersense.data.files.options import DataFile, option
from clustersense.data.files.records import (
    Record,
    check_quotes,
    from_line,
    records,
    sample,
    unpad_quotes,
)
from clustersense.data.files.source import check_width
from clustersense.data.files.text import decode
from clustersense.errors import InputError

_ORIGINS: dict[str, Literal["comma", "semicolon"]] = {",": "comma", ";": "semicolon"}


def read_delimited(raw: bytes, file: DataFile) -> RawTable:
    text = _without_footer(decode(raw), file.footer_rows or 0)
    declared = re.match(r'"?sep=([\t !#-~])"?[,;\t]*\n', text, re.IGNORECASE)
    start = file.header_line or (2 if declared else 1)
    text = from_line(text, start)
    delimiter = file.delimiter or (declared.group(1) if declared else find_delimiter(text))
    text = unpad_quotes(text, delimiter)
    check_quotes(text, delimiter, start)
    header, rows, notes = _split_top(sample(text, delimiter, start), file)
    first_line = start if header is None else _line_after(header, text, delimiter, start)
    body = from_line(text, first_line - start + 1)
    names, name_notes = _names(header, rows)

    def locate(row: int) -> str:
        return f"line {next(islice(records(body, delimiter, first_line), row, None)).line}"

    columns = _parse(body, delimiter, len(names))
    columns = columns or _parse(_evened(body, delimiter, names, first_line), ",", len(names))
    if columns is None:
        raise InputError("A row is too long to read. Are the line ends missing?")
    return RawTable(names, columns, locate, _ORIGINS.get(delimiter, "text"), notes + name_notes)


def _without_footer(text: str, rows: int) -> str:
    end = len(text) - 1
    while rows and end > 0:
        start = text.rfind("\n", 0, end)
        rows -= bool(text[start + 1 : end].strip(' \t,;|"'))
        end = start
    return text[: end + 1]


def _split_top(
    top: list[Record], file: DataFile
) -> tuple[Record | None, list[Record], tuple[str, ...]]:
    """The header, the first rows of data, and notes."""
    if len(top) < (1 if file.header_line == 0 else 2):
        raise InputError(NO_ROWS)
    check_width(max(len(row.cells) for row in top))
    if file.header_line == 0:
        return None, top, ()
    header, notes = (top[0], ()) if file.header_line else find_header(top)
    return header, [row for row in top if row.line > header.line], notes


def _line_after(header: Record, text: str, delimiter: str, start: int) -> int:
    return next(row.line for row in records(text, delimiter, start) if row.line > header.line)


def _names(header: Record | None, rows: list[Record]) -> tuple[list[str], tuple[str, ...]]:
    """One name for each cell of a row, and notes."""
    if header is None:
        return [f"column_{n + 1}" for n in range(usual_width(rows))], ()
    if lacks_index_name(header, rows):
        note = "The header is one name short, so the first column was read as row names."
        return ["", *header.cells], (note,)
    return header.cells, ()


def _parse(body: str, delimiter: str, width: int) -> list[pa.ChunkedArray] | None:
    """The columns, or None unless every row has the right number of cells."""
    names = [str(n) for n in range(width)]
    try:
        table = arrow_csv.read_csv(
            pa.BufferReader(body.encode()),
            arrow_csv.ReadOptions(column_names=names, block_size=2**25),
            arrow_csv.ParseOptions(
                delimiter=delimiter, newlines_in_values=True, ignore_empty_lines=False
            ),
            arrow_csv.ConvertOptions(
                column_types=dict.fromkeys(names, pa.string()),
                null_values=[""],
                strings_can_be_null=True,
            ),
        )
    except pa.ArrowInvalid:
        return None
    return list(table.columns)


def _evened(body: str, delimiter: str, names: list[str], first_line: int) -> str:
    """The rows as CSV of one width, where only empty cells at their ends stand in the way."""
    width = len(names)
    named = max((position + 1 for position, name in enumerate(names) if name), default=width)
    evened = io.StringIO()
    writer = csv.writer(evened, lineterminator="\n")
    for row in records(body, delimiter, first_line):
        if (len(row.cells) < named and row.filled) or "".join(row.cells[width:]).strip():
            raise InputError(
                f"Line {row.line} has {len(row.cells)} cell(s), but the table has {named} "
                f"column(s). Correct the line: a value with the delimiter in it needs quotes. "
                f"To skip a note at the end, pass {option('footer_rows', 1)}; to skip a title, "
                "name the header's line with --header-line."
            )
        writer.writerow((row.cells + [""] * width)[:width])
    return evened.getvalue()
