"""Labels that come in a file of their own, joined to the table by a key or by position."""

import os
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import KW_ONLY, dataclass, replace
from pathlib import Path
from typing import Any, NamedTuple

import pyarrow as pa
import pyarrow.compute as pc

from clustersense._data.annotated import ROW_NAMES
from clustersense._data.checks import check_length
from clustersense._data.keys import keys_as_text, unique_keys
from clustersense._data.sources import Source, open_source
from clustersense._io import DataFile
from clustersense._io.cells import count, matches
from clustersense._io.numbers import is_number
from clustersense._io.stored import as_text
from clustersense._utils.errors import InputError
from clustersense._utils.notices import Option

_SUFFIXES = (".csv", ".tsv", ".txt", ".gz", ".xlsx", ".parquet", ".sav", ".dta")


@dataclass(frozen=True)
class LabelFile:
    """Labels in a file of their own, to pass wherever labels are taken.

    Parameters
    ----------
    file : str, path or DataFile
        The file of labels.
    key : str, optional
        A column of both files to join by; by default, the one that they share. With none, rows
        go by position.
    column : str, optional
        The column that holds the labels; by default, the only other one.

    Examples
    --------
    >>> from pathlib import Path
    >>> import clustersense as cs
    >>> _ = Path("labels.csv").write_text("id,segment\\n4,big\\n3,big\\n2,small\\n1,small\\n")
    >>> table = {"id": [1, 2, 3, 4], "spend": [10, 12, 90, 95]}
    >>> cs.evaluate(table, cs.LabelFile("labels.csv", key="id")).sizes
    {'big': 2, 'small': 2}
    """

    file: str | os.PathLike[str] | DataFile
    _: KW_ONLY
    key: str | None = None
    column: str | None = None


class Joined(NamedTuple):
    labels: Any
    key: str | None = None
    path: Path | None = None


def join_labels(source: Source, labels: Any) -> Joined:
    """Anything but a file passes through. A column wins over a file of the same name."""
    if names_file(source, labels):
        labels = LabelFile(labels)
    if not isinstance(labels, LabelFile):
        return Joined(labels)
    file = labels.file if isinstance(labels.file, DataFile) else DataFile(labels.file)
    own = _open(file, source.n_rows)
    if source.obs:
        source = source.obs
        own = _with_row_names(own, source)
        if labels.key is None and ROW_NAMES in own.names:
            labels = replace(labels, key=ROW_NAMES)
    key = _key(source, own, labels)
    column = _label_column(own, key, labels)
    values = own.labels(column)
    if key is None:
        check_length(str(file.path), own.n_rows, source.n_rows)
        _check_row_numbers(own, str(file.path))
        _check_renamed_key(source, own, column, str(file.path))
        return Joined(values, None, own.path)
    return Joined(values.take(_positions(source, own, key, str(file.path))), key, own.path)


def names_file(source: Source, labels: Any) -> bool:
    if not isinstance(labels, str):
        return isinstance(labels, os.PathLike | DataFile)
    exists = os.path.isfile(labels)  # noqa: PTH113  (Path.is_file raises on an over-long name)
    return labels not in source.known_names and (exists or labels.lower().endswith(_SUFFIXES))


def is_surely_file(labels: Any) -> bool:
    """For when the table's columns are not yet known."""
    if isinstance(labels, str):
        return labels.lower().endswith(_SUFFIXES) and os.path.isfile(labels)  # noqa: PTH113
    return isinstance(labels, os.PathLike | DataFile | LabelFile)


def _open(file: DataFile, n_rows: int) -> Source:
    """In a lone column a name looks like a label, so the count of lines helps to tell."""
    if file.header_line is not None:
        return open_source(file)
    with suppress(InputError):
        bare = open_source(replace(file, header_line=0))
        if len(bare.names) == 1:
            lines = as_text(bare.plain(bare.names[0]))
            if bare.n_rows == n_rows and _starts_with_label(lines):
                return bare
            if bare.n_rows == n_rows + 1 and lines[0].as_py() == "0":  # pandas' default name
                return open_source(replace(file, header_line=1))
    return open_source(file)


def _with_row_names(own: Source, obs: Source) -> Source:
    """A column of an AnnData's barcodes is the key, under any heading or none."""
    barcodes = keys_as_text(obs, ROW_NAMES).combine_chunks()
    for name in own.names:
        if count(pc.is_in(keys_as_text(own, name), value_set=barcodes)) == own.n_rows > 1:
            columns = {other: own.typed(other).cells for other in own.names}
            keys = columns.pop(name)
            if columns and len(keys.unique()) == own.n_rows:
                return replace(open_source(pa.table({**columns, ROW_NAMES: keys})), path=own.path)
    return own


def _starts_with_label(lines: pa.ChunkedArray) -> bool:
    """A word that never comes again is a name, above a list that is one short."""
    first = lines[0].as_py()
    return first is None or is_number(first) or count(pc.equal(lines, first)) > 1


def _check_row_numbers(own: Source, file: str) -> None:
    """A shuffled index from pandas or R may mean that the rows are in another order."""
    for name in own.index_columns:
        cells = as_text(own.plain(name))
        if count(matches(cells, r"\d{1,18}")) < len(cells):
            continue
        numbers = cells.cast(pa.int64())
        if count(pc.less(numbers[1:], numbers[:-1])):
            raise InputError(
                f"The row numbers in {file} are out of order, and the data has none to match them. "
                "Save both files with a key, or remove the numbers to join by position."
            )


def _check_renamed_key(source: Source, own: Source, column: str, file: str) -> None:
    """Position is wrong where both files have the same keys, under two names and in two orders."""
    for name, offered in _possible_keys(own, but=column):
        for other, wanted in _possible_keys(source):
            if not wanted.equals(offered) and wanted.sort().equals(offered.sort()):
                raise InputError(
                    f"Column {name!r} of {file} holds the data's {other!r} in another order. "
                    "Give both the same name, and the rows will be joined by it."
                )


def _possible_keys(table: Source, but: str | None = None) -> Iterator[tuple[str, pa.ChunkedArray]]:
    for name in table.names if table.table else ():
        kind = table.typed(name).cells.type
        if name != but and name not in table.index_columns and not pa.types.is_floating(kind):
            keys = keys_as_text(table, name)
            if len(keys.unique()) == table.n_rows:
                yield name, keys


def _key(source: Source, own: Source, labels: LabelFile) -> str | None:
    if labels.key is not None:
        source.name(labels.key)
        return own.name(labels.key)
    shared = [name for name in own.names if name in source.names and name != labels.column]
    if len(own.names) == 1 or not shared:
        return None
    if len(shared) > 1:
        raise InputError(
            "The two files share several columns. Name the one to join by with ",
            Option("key", owner="LabelFile"),
            ".",
        )
    return shared[0]


def _label_column(own: Source, key: str | None, labels: LabelFile) -> str:
    if labels.column is not None:
        return own.name(labels.column)
    others = [name for name in own.names if name != key and name not in own.index_columns]
    if len(others) != 1:
        raise InputError(
            f"The file of labels has the columns {', '.join(map(repr, own.names[:8]))}. "
            "Name the labels with ",
            Option("column", owner="LabelFile"),
            " and any shared key with ",
            Option("key", owner="LabelFile"),
            ".",
        )
    return others[0]


def _positions(source: Source, own: Source, key: str, file: str) -> pa.Array:
    """Each row's line in the file of labels. The keys must match one for one."""
    wanted, offered = unique_keys(source, key, "the data"), unique_keys(own, key, file)
    _check_within(wanted, offered, key, f"the data are not in {file}")
    _check_within(offered, wanted, key, f"{file} are not in the data")
    return pc.index_in(wanted, value_set=offered)


def _check_within(keys: pa.Array, others: pa.Array, key: str, problem: str) -> None:
    unmatched = keys.filter(pc.invert(pc.is_in(keys, value_set=others)))
    if len(unmatched):
        raise InputError(
            f"{len(unmatched):,} of the keys in {problem}, "
            f"such as {key} = {unmatched[0].as_py()!r}. They must match one for one."
        )
