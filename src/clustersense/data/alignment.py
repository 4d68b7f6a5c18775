"""Matching labels to rows when both carry a pandas index."""

from dataclasses import replace
from typing import Any

import narwhals as nw
import numpy as np

from clustersense.data.checks import check_length
from clustersense.data.sources import Source
from clustersense.errors import InputError


def align(values: Any, index: Any, argument: str) -> Any:
    """Put pandas labels in the order of a pandas table. Anything else goes by position."""
    own = pandas_index(values)
    if index is None or own is None or own.equals(index):
        return values
    check_length(argument, len(own), len(index))
    if not _is_default(own):
        return reorder(values, index, argument)
    if _is_default(index.sort_values() if index.dtype.kind in "iu" else index):
        raise InputError(
            f"The table's rows have been reordered, and {argument} has a default 0…n−1 index. "
            f"To match by position, pass {argument}.to_numpy(); "
            f"to match by index, pass {argument}.loc[table.index]."
        )
    return values


def with_index_of(source: Source, labels: Any) -> Source:
    """Rows that have no index take their labels', so that a second labeling aligns with the first."""
    index = pandas_index(labels)
    if source.index is not None or index is None or len(index) != source.n_rows:
        return source
    return replace(source, index=index)


def reorder(values: Any, index: Any, argument: str) -> Any:
    """Pandas labels in the order of `index`."""
    positions = values.index.get_indexer(index) if values.index.is_unique else None
    if positions is None or not index.is_unique or (positions < 0).any():
        raise InputError(
            f"The index of {argument} does not match the other's row for row. "
            f"Align them first or, to match by position, pass {argument}.to_numpy()."
        )
    return values.iloc[positions]


def pandas_index(values: Any) -> Any:
    is_pandas = nw.dependencies.is_pandas_series(values) or nw.dependencies.is_pandas_dataframe(
        values
    )
    return values.index if is_pandas else None


def _is_default(index: Any) -> bool:
    return index.dtype.kind in "iu" and np.array_equal(index, np.arange(len(index)))
