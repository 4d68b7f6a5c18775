"""Writing the input's rows back, in their order and as they were written, with their segments."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import pyarrow as pa

from clustersense._data.sources import Source, arrow_from_objects
from clustersense._io import TypedTable, write_table
from clustersense._io.cells import is_text
from clustersense._io.numbers import plain_numbers
from clustersense._io.stored import period_frequency


def write_labelled_rows(
    source: Source, added: Mapping[str, Sequence[Any]], path: Path
) -> list[str]:
    """An input column that has a new column's name is kept under another. Returns notes on that."""
    assert source.table is not None
    table, suffix = source.table, path.suffix.lower()
    columns, notes = {}, []
    for name in source.names:
        kept_as = name
        while kept_as in added or (kept_as != name and kept_as in source.names):
            kept_as += "_previous"
        if kept_as != name:
            notes.append(f"The input's column {name!r} is written as {kept_as!r}.")
        columns[kept_as] = _to_write(table, name, suffix)
    written = pa.table(columns)
    if (schema := table.raw.schema) and suffix == ".parquet":
        written = _as_declared(written, schema, source.index_columns)
    for name, values in added.items():
        written = written.append_column(name, arrow_from_objects(values))
    write_table(written, path, inputs=source.inputs)
    return notes


def _to_write(table: TypedTable, name: str, suffix: str) -> pa.ChunkedArray:
    """Plain numbers may be stored as numbers. "45%" and "007" stay as they are."""
    cells = table.stored(name)
    if table.declares_types:
        is_period = period_frequency(cells.type, table.declared(name)) is not None
        return table.plain(name) if is_period and suffix != ".parquet" else cells
    if suffix not in (".xlsx", ".parquet"):
        return cells
    plain, typed = plain_numbers(cells) if is_text(cells) else None, table.typed(name).cells
    return typed if plain is not None and plain.equals(typed) else cells


def _as_declared(written: pa.Table, schema: pa.Schema, index_columns: list[str]) -> pa.Table:
    """With the input's own notes on its index, categories and periods, if they still apply."""
    names = [
        field.name if name in index_columns else name
        for field, name in zip(schema, written.column_names, strict=True)
    ]
    fields = [field.with_name(name) for field, name in zip(schema, names, strict=True)]
    metadata = schema.metadata if names == schema.names else None
    return pa.Table.from_arrays(written.columns, schema=pa.schema(fields, metadata))
