"""Writing the input's rows back, in their order and as they were written, with their segments."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import pyarrow as pa

from clustersense._data.sources import Source, arrow_from_objects
from clustersense._io import write_table
from clustersense._io.cells import is_text
from clustersense._io.numbers import plain_numbers


def write_labelled_rows(
    source: Source, added: Mapping[str, Sequence[Any]], path: Path
) -> list[str]:
    """An input column that has a new column's name is kept under another. Returns notes on that."""
    assert source.as_written is not None
    assert source.frame is not None
    typed, has_types = source.frame.to_native(), path.suffix.lower() in (".xlsx", ".parquet")
    columns, notices = {}, []
    for name, cells in zip(source.names, source.as_written.columns, strict=True):
        kept_as = name
        while kept_as in added or (kept_as != name and kept_as in source.names):
            kept_as += "_previous"
        notices += [f"The input's column {name!r} is written as {kept_as!r}."] * (kept_as != name)
        columns[kept_as] = (
            typed[name] if has_types and _loses_nothing(cells, typed[name]) else cells
        )
    columns |= {name: arrow_from_objects(values) for name, values in added.items()}
    write_table(pa.table(columns), path, inputs=source.inputs)
    return notices


def _loses_nothing(cells: pa.ChunkedArray, typed: pa.ChunkedArray) -> bool:
    """Plain numbers may be stored as numbers. "45%" and "007" stay as they are."""
    plain = plain_numbers(cells) if is_text(cells) else None
    return plain is not None and bool(plain.equals(typed))
