"""The Dataset: checked rows, their partition, and the space that they live in."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np

from clustersense.arrays import Ints, Points
from clustersense.data.labels import Label, Partition, partition_rows
from clustersense.data.rows import Chunks, LocalChunks, Remote, Rows, sample_rows
from clustersense.data.scaling import fit_space
from clustersense.data.sources import Source
from clustersense.data.space import Space
from clustersense.data.table import Table
from clustersense.data.terms import split_term_name
from clustersense.workers import Workers

_REASONS = {
    "identifier": "an identifier",
    "text": "free text",
    "terms": "text, whose words are features",
    "constant": "the same in every row",
    "unsupported": "neither numbers, dates nor text",
    "labels": "the labels",
    "reference": "the reference labels",
    "outcome": "an outcome",
    "ignored": "ignored",
}


def without_terms(table: Table) -> Table:
    """Words describe clusters, but stay out of the space."""
    return replace(table, sparse=None) if table.sparse and table.sparse.kind == "term" else table


@dataclass(frozen=True)
class Dataset:
    """Everything that a question is asked of. The layers above trust it."""

    source: Source
    rows: Rows
    partition: Partition
    reference: Partition | None
    roles: Mapping[str, str]
    features: tuple[str, ...] | None  # the columns that the clusterer saw, if the user said
    space_name: str
    seed: int
    workers: Workers
    notes: tuple[str, ...] = ()
    labels_given: bool = True
    remote: Remote | None = None  # if set, `rows` is only a sample, with every cluster in it
    row_numbers: Ints | None = None  # where in the remote table those rows are

    @property
    def has_all_rows(self) -> bool:
        return len(self.rows) == self.partition.n_rows

    @property
    def chunks(self) -> Chunks:
        return self.remote or LocalChunks(self.rows, self.workers)

    @cached_property
    def seen(self) -> tuple[str, ...]:
        """The features that the clusterer saw, or is assumed to have seen."""
        names = self.rows.table.names
        if self.features is None:
            return names
        chosen = set(self.features)
        return tuple(
            n for n in names if (n if n in self.roles else split_term_name(n)[1]) in chosen
        )

    @property
    def set_aside(self) -> dict[str, str]:
        """The columns that are no features, each with the reason."""
        return {name: _REASONS[role] for name, role in self.roles.items() if role in _REASONS}

    @cached_property
    def space(self) -> Space:
        if self.space_name in ("given", "terms"):
            return Space(self.space_name, (), {})
        table, seen = without_terms(self.rows.table), set(self.seen)
        described = {name: "not among features=" for name in table.names if name not in seen}
        return fit_space(
            self.space_name, table.select(seen), self.chunks, self.set_aside | described
        )

    def sample(self, size: int, *, clustered: bool = False) -> Rows:
        """About `size` rows, with every cluster among them."""
        return self.rows.take(self.sample_positions(size, clustered=clustered))

    def sample_positions(self, size: int, *, clustered: bool = False) -> Ints:
        codes = self.rows.codes
        if not clustered or codes.min() >= 0:
            return sample_rows(codes, size, self.seed)
        members = np.flatnonzero(codes >= 0)
        return members[sample_rows(codes[members], size, self.seed)]

    def subset(self, positions: Ints, embedding: Points | None = None) -> Self:
        """Some rows, which hold every cluster, as a dataset of their own; perhaps in another space."""
        rows = self.rows.take(positions)
        sizes = np.bincount(rows.codes + 1, minlength=self.partition.k + 1)
        partition = Partition(self.partition.labels, sizes[1:], int(sizes[0]))
        part = replace(self, rows=rows, partition=partition, remote=None, row_numbers=None)
        if embedding is None:
            return part
        return replace(part, rows=replace(rows, embedding=embedding), space_name="given")

    def at_hand(self) -> Self:
        """A remote table's sample as the whole dataset, for work that labels every row."""
        if self.remote is None:
            return self
        note = f"This rests on a sample of {len(self.rows):,} of the table's {self.partition.n_rows:,} rows."
        local = self.subset(np.arange(len(self.rows)))
        return replace(
            local, reference=None, notes=(*self.notes, *[note] * (not self.has_all_rows))
        )

    def with_labels(self, labels: Ints, noise: Label = -1) -> Self:
        codes, partition = partition_rows(labels, noise)
        return replace(self, rows=replace(self.rows, codes=codes), partition=partition)

    def with_features(self, features: tuple[str, ...]) -> Self:
        return replace(self, rows=replace(self.rows, embedding=None), features=features)
