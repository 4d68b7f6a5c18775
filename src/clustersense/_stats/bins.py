"""Fine bins for every feature, chosen without the labels, and each cluster's counts in them.

Bin 0 is "missing". A category has one bin per level. For numbers, even bins are the edges
themselves and odd bins the stretches between them, so a point mass such as 0 stands alone.
"""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from clustersense import _defaults as defaults
from clustersense._data.rows import Chunks, Rows
from clustersense._data.table import Column, Kind, Level, Table, Term
from clustersense._stats.jit import kernel
from clustersense._utils.arrays import Flags, Floats, Ints, Points, read_only
from clustersense._utils.errors import InputError
from clustersense._utils.workers import ONE_CORE, Workers

_BATCH = 512

# Dense in the tails, where small clusters live.
QUANTILES = (1 - np.cos(np.pi * np.arange(257) / 256)) / 2

_CANDIDATE_CELLS = 500_000


@dataclass(frozen=True)
class FeatureBins:
    name: str
    kind: Kind
    edges: Floats
    levels: tuple[Level, ...] = ()
    term: Term | None = None

    @property
    def size(self) -> int:
        return 1 + len(self.levels) if self.kind == "category" else 2 + 2 * len(self.edges)

    def locate(self, column: Column) -> Ints:
        """Each row's bin."""
        if column.is_category:
            return column.values + 1
        return locate(self.edges, column.numbers())


@dataclass(frozen=True)
class Bins:
    """All features' bins, laid end to end."""

    features: tuple[FeatureBins, ...]
    coarsen: bool = True

    @cached_property
    def names(self) -> tuple[str, ...]:
        return tuple(feature.name for feature in self.features)

    @cached_property
    def positions(self) -> dict[str, int]:
        return {name: position for position, name in enumerate(self.names)}

    @cached_property
    def starts(self) -> Ints:
        return np.cumsum([0, *(feature.size for feature in self.features)])

    @cached_property
    def mergeable(self) -> Flags:
        """Which features' neighbouring bins may be merged."""
        return np.array([self.coarsen and f.kind != "category" for f in self.features], dtype=bool)

    def span(self, position: int) -> slice:
        return slice(int(self.starts[position]), int(self.starts[position + 1]))


def fit_bins(table: Table, workers: Workers = ONE_CORE) -> Bins:
    def fit(column: Column) -> FeatureBins:
        edges = np.empty(0) if column.is_category else _quantile_edges(column)
        return FeatureBins(column.name, column.kind, edges, column.levels)

    features = list((workers if table.n_rows > 10_000 else ONE_CORE).map(fit, table.columns))
    if table.sparse:
        edges = _sparse_edges(table.sparse.by_column)
        kind, terms = table.sparse.kind, table.sparse.terms
        features += [
            FeatureBins(n, kind, e, term=terms.get(n))
            for n, e in zip(table.sparse.names, edges, strict=True)
        ]
    return Bins(tuple(features))


def with_equal_widths(bins: Bins, count: int) -> Bins:
    return Bins(tuple(_equal_width(feature, count) for feature in bins.features), coarsen=False)


def _ranks(count: int) -> Ints:
    return np.asarray(np.round(QUANTILES * (count - 1)), dtype=np.int64)


def _quantile_edges(column: Column) -> Floats:
    ordered = np.array(column.values, dtype=np.float64)
    ordered.sort()
    present = int(np.searchsorted(ordered, np.inf))  # NaN sorts last
    return np.unique(ordered[_ranks(present)]) if present else np.empty(0)


def _sparse_edges(by_column: Points) -> list[Floats]:
    """The edges that the dense column would have, with its zeros slotted in by rank."""
    n_rows, edges = by_column.shape[0], []
    ranks = np.unique(_ranks(n_rows))
    for start, stop in zip(
        by_column.indptr[:-1].tolist(), by_column.indptr[1:].tolist(), strict=True
    ):
        stored = np.sort(by_column.data[start:stop])
        negative, present = stored.searchsorted((0, np.inf))
        zeros = n_rows - len(stored)
        wanted = ranks if present == len(stored) else _ranks(max(1, zeros + present))
        low, high = wanted.searchsorted((negative, negative + zeros))
        zero = [0.0] if high > low else []
        edges.append(
            np.unique(np.concatenate([stored[wanted[:low]], zero, stored[wanted[high:] - zeros]]))
        )
    return edges


def _equal_width(feature: FeatureBins, count: int) -> FeatureBins:
    if len(feature.edges) < 2:
        return feature
    inner = np.linspace(feature.edges[0], feature.edges[-1], count + 1)[1:-1]
    # Just below each border, so that a value on it joins the bin above, as in a histogram.
    return replace(feature, edges=np.unique(np.nextafter(inner, -np.inf)))


def locate(edges: Floats, values: Floats) -> Ints:
    located = np.empty(len(values), dtype=np.int64)
    _locate_all(read_only(edges), read_only(values), located)
    return located


def check_bin_counts(k: int, n_features: int, n_bins: int) -> None:
    if (k + 1) * n_bins > defaults.MAX_BIN_COUNTS:
        raise InputError(
            f"{k:,} clusters × {n_features:,} features need more than the limit of "
            f"{defaults.MAX_BIN_COUNTS:,} bin counts. Pass fewer columns, clusters or bins."
        )


def count_bins(table: Table, codes: Ints, k: int, bins: Bins) -> Ints:
    """Rows per cluster and bin. One more row of counts, the last, is for rows in no cluster."""
    check_bin_counts(k, len(bins.features), int(bins.starts[-1]))
    counts = np.zeros((k + 1, bins.starts[-1]), dtype=np.int32)
    groups = np.where(codes < 0, k, codes).astype(np.int64, copy=False)
    for column, feature, start in zip(table.columns, bins.features, bins.starts, strict=False):
        _tally(groups, feature.locate(column).astype(np.int64, copy=False), start, counts)
    if table.sparse:
        first = len(table.columns)
        _count_sparse(
            table.sparse.by_column, groups, bins.features[first:], bins.starts[first:], counts
        )
    return counts


def _count_sparse(
    by_column: Points, groups: Ints, features: tuple[FeatureBins, ...], starts: Ints, counts: Ints
) -> None:
    """Put every row in the bin of zero, then move the stored cells out of it."""
    edges = read_only(np.concatenate([feature.edges for feature in features]))
    edge_starts = np.cumsum([0, *(len(feature.edges) for feature in features)])
    sizes = np.bincount(groups, minlength=len(counts))
    cells = (
        by_column.indptr.astype(np.int64),
        groups[by_column.indices],
        by_column.data.astype(float),
    )
    _tally_sparse(*cells, edges, edge_starts, starts, sizes, counts)


@kernel
def _locate_all(edges: Floats, values: Floats, located: Ints) -> None:
    """A binary search that takes one step for a whole batch, so there is no branch to mispredict."""
    for start in range(0, len(values), _BATCH):
        batch, below = values[start : start + _BATCH], located[start : start + _BATCH]
        for row in range(len(batch)):
            below[row] = 0
        width = len(edges)
        while width > 1:
            half = width >> 1
            for row in range(len(batch)):
                below[row] += half * (edges[np.uint64(below[row] + half)] <= batch[row])
            width -= half
        for row in range(len(batch)):
            value, edge = batch[row], edges[np.uint64(below[row])] if len(edges) else np.inf
            below[row] = (value == value) * (1 + 2 * below[row] + (edge <= value) + (edge < value))


@kernel
def _tally(groups: Ints, located: Ints, start: int, counts: Ints) -> None:
    for row in range(len(groups)):
        counts[groups[row], start + located[row]] += 1


@kernel
def _tally_sparse(
    pointers: Ints, groups: Ints, values: Floats, edges: Floats, edge_starts: Ints,
    starts: Ints, sizes: Ints, counts: Ints,
) -> None:  # fmt: skip
    located, nought = np.empty(len(values), np.int64), np.zeros(1)
    zero_bin = np.empty(1, np.int64)
    for column in range(len(pointers) - 1):
        own_edges = edges[edge_starts[column] : edge_starts[column + 1]]
        first, last = pointers[column], pointers[column + 1]
        _locate_all(own_edges, nought, zero_bin)
        _locate_all(own_edges, values[first:last], located[first:last])
        zero = starts[column] + zero_bin[0]
        for group in range(len(sizes)):
            counts[group, zero] = sizes[group]
        for cell in range(first, last):
            counts[groups[cell], zero] -= 1
            counts[groups[cell], starts[column] + located[cell]] += 1


def refit_to_all_rows(bins: Bins, sample: Table, chunks: Chunks) -> Bins:
    numbers = [column for column in sample.columns if not column.is_category]
    step = max(1, len(numbers) * sample.n_rows // _CANDIDATE_CELLS)
    candidates = {
        c.name: np.unique(np.append(np.sort(c.numbers()[~c.missing()])[::step], np.inf))
        for c in numbers
    }

    def standings(rows: Rows) -> list[tuple[Floats, float, float]]:
        """Per column: the rows at or below each candidate, the least value and the greatest."""
        ordered = (np.sort(rows.table[name].numbers()) for name in candidates)
        return [
            (
                values.searchsorted(own, "right").astype(float),
                np.fmin.reduce(values),
                np.fmax.reduce(values),
            )
            for values, own in zip(ordered, candidates.values(), strict=True)
        ]

    totals = chunks.total(
        standings,
        lambda a, b: [
            (x[0] + y[0], np.fmin(x[1], y[1]), np.fmax(x[2], y[2]))
            for x, y in zip(a, b, strict=True)
        ],
    )
    edges = {
        name: _edges(own, *total)
        for (name, own), total in zip(candidates.items(), totals, strict=True)
    }
    return Bins(tuple(replace(f, edges=edges.get(f.name, f.edges)) for f in bins.features))


def _edges(candidates: Floats, ranks: Floats, least: float, greatest: float) -> Floats:
    if ranks[-1] == 0:
        return np.empty(0)
    chosen = candidates[np.searchsorted(ranks, np.round(QUANTILES * (ranks[-1] - 1)), "right")]
    return np.unique([least, *np.minimum(chosen[1:], greatest), greatest])
