"""Two labelings of the same rows, with or without a table."""

from typing import Any, NamedTuple

import narwhals as nw

from clustersense.arrays import Ints
from clustersense.data.alignment import pandas_index, reorder, with_index_of
from clustersense.data.checks import check_length
from clustersense.data.labels import Label, Partition, partition_rows
from clustersense.data.loading import is_name, read_labels
from clustersense.data.sources import Library, open_source
from clustersense.errors import InputError


class Labeling(NamedTuple):
    codes: Ints
    partition: Partition


def load_labelings(
    a: Any, b: Any, data: Any, noise: Label
) -> tuple[Labeling, Labeling, Library | None]:
    if data is not None:
        source = with_index_of(open_source(data, strict=False), a)
        first = Labeling(*read_labels(source, a, noise, "a"))
        return first, Labeling(*read_labels(source, b, noise, "b")), source.library
    if is_name(a) or is_name(b):
        raise InputError("To compare columns by name, pass their table as data=.")
    index, other_index = pandas_index(a), pandas_index(b)
    if index is not None and other_index is not None and not index.equals(other_index):
        check_length("b", len(other_index), len(index), of="a")
        b = reorder(b, index, "b")
    first, second = (
        Labeling(*partition_rows(a, noise, "a")),
        Labeling(*partition_rows(b, noise, "b")),
    )
    check_length("b", len(second.codes), len(first.codes), of="a")
    if len(first.codes) == 0:
        raise InputError("The labelings have no rows.")
    return first, second, _library_of(a)


def _library_of(labels: Any) -> Any:
    if not nw.dependencies.is_into_series(labels):
        return None
    return nw.from_native(labels, series_only=True).implementation.value
