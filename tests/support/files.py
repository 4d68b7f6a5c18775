"""A file with every column typed, as the verbs would see it."""

from typing import NamedTuple

import pyarrow as pa

from clustersense._io import read_file
from clustersense._io.stored import decoded


class WholeFile(NamedTuple):
    table: pa.Table
    cells: pa.Table
    notices: tuple
    row_names: str | None


def read_whole(file, roles={}):  # noqa: B006
    table = read_file(file)
    names = table.raw.header
    typed = [table.forced(n, roles[n]) if n in roles else table.typed(n) for n in names]
    for column in typed:
        if column.problem:
            raise column.problem
    return WholeFile(
        pa.table([_comparable(column.cells) for column in typed], names=names),
        pa.table(table.raw.columns, names=names),
        (*table.raw.notices, *(notice for column in typed for notice in column.notices)),
        next((names[position] for position in table.raw.index), None),
    )


def _comparable(cells):
    cells = decoded(cells)
    if pa.types.is_timestamp(cells.type):
        return cells.cast(pa.timestamp("us"))  # the same instants, in UTC
    return cells.cast(pa.string()) if cells.type == pa.large_string() else cells
