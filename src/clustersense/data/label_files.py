"""Labels that come in a file of their own, joined to the table by a key or by position."""

import os
from contextlib import suppress
from dataclasses import KW_ONLY, dataclass, replace
from pathlib import Path
from typing import Any, NamedTuple

import pyarrow as pa
import pyarrow.compute as pc

from clustersense.data.checks import check_length
from clustersense.data.columns import as_text
from clustersense.data.files import DataFile
from clustersense.data.sources import Source, open_source
from clustersense.errors import InputError


@dataclass(frozen=True)
class LabelFile:
    """`key` is a column of both files; by default, the one that they share. With none, rows go by
    position. `column` holds the labels; by default it is the only other one."""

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
    is_path = (
        isinstance(labels, str)
        and labels not in source.names
        and (os.path.isfile(labels) or labels.lower().endswith((".csv", ".xlsx", ".parquet")))
    )
    if is_path or isinstance(labels, os.PathLike | DataFile):
        labels = LabelFile(labels)
    if not isinstance(labels, LabelFile):
        return Joined(labels)
    file = labels.file if isinstance(labels.file, DataFile) else DataFile(labels.file)
    own = _bare_list(file, source.n_rows) or open_source(file)
    key = _key(source, own, labels)
    values = pa.chunked_array(own.native(_label_column(own, key, labels)))
    if key is None:
        check_length(str(file.path), own.n_rows, source.n_rows)
        return Joined(values, None, own.path)
    return Joined(values.take(_positions(source, own, key, str(file.path))), key, own.path)


def _bare_list(file: DataFile, n_rows: int) -> Source | None:
    """One label per line with no header, as NumPy writes it: the count of lines tells."""
    with suppress(InputError):
        bare = open_source(replace(file, header_line=file.header_line or 0))
        if len(bare.names) == 1 and bare.n_rows == n_rows:
            return bare
    return None


def _key(source: Source, own: Source, labels: LabelFile) -> str | None:
    if labels.key is not None:
        source.name(labels.key)
        return own.name(labels.key)
    shared = [name for name in own.names if name in source.names and name != labels.column]
    if len(own.names) == 1 or not shared:
        return None
    if len(shared) > 1:
        raise InputError(
            "The two files share several columns. Name the one to join by with --key (in Python: LabelFile(key=))."
        )
    return shared[0]


def _label_column(own: Source, key: str | None, labels: LabelFile) -> str:
    if labels.column is not None:
        return own.name(labels.column)
    others = [name for name in own.names if name != key and name not in own.roles]
    if len(others) != 1:
        raise InputError(
            f"The file of labels has the columns {', '.join(map(repr, own.names[:8]))}. Name the labels with "
            "--labels-column and any shared key with --key (in Python: LabelFile(column=, key=))."
        )
    return others[0]


def _positions(source: Source, own: Source, key: str, file: str) -> pa.Array:
    """Each row's line in the file of labels. The keys must match one for one."""
    wanted, offered = (as_text(table.cells(key)).combine_chunks() for table in (source, own))
    for keys, where in ((wanted, "the data"), (offered, file)):
        counts = keys.value_counts()
        repeated = counts.field("values").filter(pc.greater(counts.field("counts"), 1))
        if keys.null_count or len(repeated):
            problem = (
                "is missing in some rows"
                if keys.null_count
                else f"repeats the value {repeated[0].as_py()!r}"
            )
            raise InputError(
                f"The key {key!r} {problem} in {where}. Each row needs a key of its own."
            )
    for keys, others, where, lacking in (
        (wanted, offered, "the data", file),
        (offered, wanted, file, "the data"),
    ):
        unmatched = keys.filter(pc.invert(pc.is_in(keys, value_set=others)))
        if len(unmatched):
            raise InputError(
                f"{len(unmatched):,} of the keys in {where} are not in {lacking}, "
                f"such as {key} = {unmatched[0].as_py()!r}. They must match one for one."
            )
    return pc.index_in(wanted, value_set=offered)
