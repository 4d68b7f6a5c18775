"""The partitions of a remote table, each beside its own labels, and work on all of them."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import reduce
from itertools import pairwise
from pathlib import Path
from typing import Any, Self, TypeVar

import numpy as np
import pyarrow as pa
import pyarrow.dataset as parquet

from clustersense._data.checks import check_length
from clustersense._data.remote import as_folder, is_dask
from clustersense._io.parquet import simplified
from clustersense._utils.errors import InputError

try:
    import dask
except ImportError:
    raise InputError(
        "A folder of Parquet files needs Dask: install clustersense with its [dask] extra."
    ) from None

_FAN_IN = 8
_INDEX_COLUMNS = ("__index_level_0__", "__null_dask_index__")

Outcome = TypeVar("Outcome")
Part = Mapping[str, Any]  # one partition of each input, by the argument's name


@dataclass(frozen=True)
class Parts:
    delayed: Mapping[str, Sequence[Any]]

    @classmethod
    def of(cls, inputs: Mapping[str, Any]) -> Self:
        """The first input is remote. The others are cut to match it, by position."""
        (first, data), *others = inputs.items()
        parts = cls({first: _partitions(data)})
        return cls(
            {
                **parts.delayed,
                **{name: parts._matching(data, other, name) for name, other in others},
            }
        )

    def __len__(self) -> int:
        return len(next(iter(self.delayed.values())))

    def each(self, work: Callable[..., Outcome], *per_part: Any) -> list[Outcome]:
        return list(dask.compute(*self._tasks(work, *per_part)))

    def one(self, work: Callable[[Part], Outcome], number: int) -> Outcome:
        return Parts({name: [own[number]] for name, own in self.delayed.items()}).each(work)[0]

    def total(
        self, work: Callable[[Part], Outcome], merge: Callable[[Outcome, Outcome], Outcome]
    ) -> Outcome:
        """Merged on the workers, a few at a time and always in the same order."""
        tasks = self._tasks(work)
        while len(tasks) > 1:
            tasks = [
                dask.delayed(reduce)(merge, tasks[at : at + _FAN_IN])
                for at in range(0, len(tasks), _FAN_IN)
            ]
        outcome: Outcome = tasks[0].compute()
        return outcome

    def _tasks(self, work: Callable[..., Any], *per_part: Sequence[Any]) -> list[Any]:
        shared = dask.delayed(_Opaque(work), traverse=False)  # sent once, not once per partition
        return [
            dask.delayed(_call)(
                shared,
                {name: own[at] for name, own in self.delayed.items()},
                *(extra[at] for extra in per_part),
            )
            for at in range(len(self))
        ]

    def _matching(self, data: Any, other: Any, argument: str) -> Sequence[Any]:
        if (
            is_dask(other)
            and _is_cut_alike(data, other)
            and len(own := _partitions(other)) == len(self)
        ):
            return own
        lengths = self.each(lambda part: len(next(iter(part.values()))))
        if is_dask(other):
            array = (
                other.to_dask_array(lengths=True)
                if hasattr(other, "to_dask_array")
                else other.copy().compute_chunk_sizes()
            )
            check_length(argument, len(array), sum(lengths))
            return _partitions(array.rechunk({0: tuple(lengths)}))
        check_length(argument, len(other), sum(lengths))
        rows = other.to_numpy() if hasattr(other, "iloc") else other
        return [
            dask.delayed(rows[a:b], traverse=False)
            for a, b in pairwise(np.cumsum([0, *lengths]).tolist())
        ]


class _Opaque:
    """Keeps Dask from looking inside a function and its data."""

    def __init__(self, work: Callable[..., Any]) -> None:
        self.work = work


def _call(shared: _Opaque, *arguments: Any) -> Any:
    outcome = shared.work(*arguments)
    pa.default_memory_pool().release_unused()  # Arrow hoards, and Dask pauses a worker that looks full
    return outcome


def _is_cut_alike(data: Any, other: Any) -> bool:
    """Unknown lengths are taken on trust here, and checked partition by partition."""
    cuts = [np.array(getattr(one, "chunks", [[np.nan]])[0]) for one in (data, other)]
    if not is_dask(data) or np.isnan(cuts[0]).any() != np.isnan(cuts[1]).any():
        return False
    return bool(np.isnan(cuts[0]).any() or np.array_equal(cuts[0], cuts[1]))


def _partitions(data: Any) -> list[Any]:
    if folder := as_folder(data):
        return _row_groups(folder.absolute())
    if not hasattr(data, "chunks"):
        return list(data.to_delayed())
    if data.ndim not in (1, 2):
        raise InputError(f"A Dask array must have rows and columns; its shape is {data.shape}.")
    whole_rows = data.rechunk({1: -1}) if data.ndim == 2 and data.numblocks[1] > 1 else data
    return list(whole_rows.to_delayed().ravel())


def _row_groups(folder: Path) -> list[Any]:
    """Folder names such as segment=A give a column, as Spark and Dask write them."""
    paths = [
        str(p)
        for p in sorted(folder.rglob("*"))
        if p.suffix.lower() in (".parquet", ".parq", ".pq")
        and p.is_file()
        and not p.name.startswith((".", "_"))
    ]
    if not paths:
        raise InputError(
            f"{folder} is a folder with no Parquet files. Name a file, or a folder of them."
        )
    try:
        files = parquet.dataset(
            paths, format="parquet", partitioning="hive", partition_base_dir=str(folder)
        )
        fragments = list(files.get_fragments())
        schema = pa.unify_schemas(
            [files.schema, *(f.physical_schema for f in fragments)], promote_options="permissive"
        )
        groups = [group for fragment in fragments for group in fragment.split_by_row_group()]
    except (pa.ArrowException, OSError) as error:
        raise InputError(
            f"The Parquet files in {folder} cannot be read as one table: {error}"
        ) from None
    if not groups:
        raise InputError("The data has no rows.")
    return [dask.delayed(_read_group)(_Opaque(group.to_table), schema) for group in groups]


def _read_group(reader: _Opaque, schema: pa.Schema) -> pa.Table:
    names = [name for name in schema.names if name not in _INDEX_COLUMNS]
    try:
        table = reader.work(
            schema=schema,
            columns=names,
            fragment_scan_options=parquet.ParquetFragmentScanOptions(pre_buffer=False),
            use_threads=False,
            memory_pool=pa.system_memory_pool(),
        )
    except (pa.ArrowException, OSError) as error:
        raise InputError(f"A Parquet file is damaged: {error}") from None
    return pa.table({name: simplified(table[name]) for name in names})
