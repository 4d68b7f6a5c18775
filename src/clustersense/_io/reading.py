"""From a file to a typed table."""

import os
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from types import MappingProxyType

import pyarrow as pa

from clustersense._io import numbers
from clustersense._io.cells import RawTable, TextColumn, is_text, trimmed, without_missing_words
from clustersense._io.data_file import DataFile
from clustersense._io.dates import TIMESTAMP
from clustersense._io.delimited import read_delimited
from clustersense._io.excel import read_excel
from clustersense._io.layout import (
    NO_ROWS,
    check_last_label,
    check_last_sums,
    name_columns,
    without_blanks,
)
from clustersense._io.parquet import as_text, read_parquet, simplified
from clustersense._io.parsing import Conventions, parse
from clustersense._io.streams import read_bytes
from clustersense._utils.errors import InputError
from clustersense._utils.notices import Notice

_WORKBOOK_MAGIC = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
_STORED_TYPES = {"number": (pa.int64(), pa.float64()), "date": (TIMESTAMP,)}


@dataclass(frozen=True)
class FileTable:
    """A file's rows, twice: typed in `table`, and as they were written in `cells`."""

    table: pa.Table
    cells: pa.Table
    notices: tuple[Notice, ...]
    row_names: str | None  # the name given to an unnamed index column from pandas or R


def read_file(
    file: DataFile,
    *,
    roles: Mapping[str, str] = MappingProxyType({}),
    ignore: Collection[str] = (),
) -> FileTable:
    """Read a table. `roles` overrides the type of columns, and those in `ignore` stay text."""
    path = os.fspath(file.path)
    try:
        raw = _read_raw(path, file)
        if not raw.columns or not len(raw.columns[0]):
            raise InputError(NO_ROWS)
        return _typed(raw, file, {**roles, **dict.fromkeys(ignore, "text")})
    except InputError as error:
        source = "Standard input" if path == "-" else path
        raise InputError(f"{source}: ", *error.parts) from error.__cause__


def _read_raw(path: str, file: DataFile) -> RawTable:
    """The content decides the format, as exports often carry the wrong extension."""
    content = read_bytes(path)
    if not content:
        raise InputError("The file is empty.")
    if content.startswith(_WORKBOOK_MAGIC) or path.lower().endswith((".xlsx", ".xlsm", ".ods")):
        return without_blanks(read_excel(content, file))
    if file.sheet is not None:
        raise InputError("Only an Excel workbook has sheets. Leave the sheet option out.")
    if content.startswith(b"PAR1\x15") or path.lower().endswith(".parquet"):
        return read_parquet(content)
    return without_blanks(read_delimited(content, file))


def _typed(raw: RawTable, file: DataFile, roles: dict[str, str]) -> FileTable:
    may_have_footer = raw.origin != "parquet" and file.footer_rows is None
    if may_have_footer:
        check_last_label(raw)
    names, row_names, name_notices = name_columns(raw.header)
    if row_names:
        roles.setdefault(row_names, "identifier")
    written = dict(zip(names, raw.columns, strict=True))
    columns = {name: _prepared(column, roles.get(name)) for name, column in written.items()}
    to_parse = [
        TextColumn(
            name,
            without_missing_words(column, file.missing),
            raw.locate,
            i in raw.exact,
            roles.get(name),
        )
        for i, (name, column) in enumerate(columns.items())
        if is_text(column) and _is_open(written[name], roles.get(name))
    ]
    conventions = Conventions(file, raw.origin, to_parse)
    for column in to_parse:
        if (parsed := parse(column, conventions)) is not None:
            columns[column.name] = parsed
            if column.exact and _was_stored_as_numbers(written[column.name], parsed):
                written[column.name] = parsed
    table = pa.table(columns)
    if may_have_footer:
        check_last_sums(raw, table)
    notices = (*raw.notices, *name_notices, *conventions.notices)
    return FileTable(table, pa.table(written), notices, row_names)


def _prepared(column: pa.ChunkedArray, role: str | None) -> pa.ChunkedArray:
    """A column that was stored in a type that suits its role, or else trimmed text."""
    column = simplified(column)
    if not is_text(column) and (role is None or column.type in _STORED_TYPES.get(role, ())):
        return column
    return trimmed(as_text(column))


def _is_open(written: pa.ChunkedArray, role: str | None) -> bool:
    """Whether text may become another type. Parquet's categories were declared as such."""
    return role in _STORED_TYPES if role else not pa.types.is_dictionary(written.type)


def _was_stored_as_numbers(written: pa.ChunkedArray, parsed: pa.ChunkedArray) -> bool:
    plain = numbers.plain_numbers(written)
    return plain is not None and bool(plain.equals(parsed))
