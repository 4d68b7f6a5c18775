"""Labels across partitions: counted once, then numbered alike everywhere."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple, Self

import numpy as np

from clustersense._data.checks import check_length
from clustersense._data.labelings import is_name
from clustersense._data.labels import (
    Label,
    Partition,
    encode,
    own_order,
    partition_from_counts,
    sort_labels,
)
from clustersense._data.merging import NO_MERGE, Merge
from clustersense._data.remote.pairing import partition_alike
from clustersense._data.remote.parts import Part, Parts
from clustersense._data.sources import open_source
from clustersense._utils.arrays import Ints
from clustersense._utils.errors import InputError


class Tally(NamedTuple):
    """One labeling in one partition."""

    counts: Counter[Label]  # None stands for a missing label
    order: list[Label]  # of the labels, if they declare one


@dataclass(frozen=True)
class LabelReader:
    """Finds one labeling in a partition: a column of its data, or an input of its own."""

    argument: str
    column: Any = None

    def values(self, part: Part) -> Any:
        size = len(next(iter(part.values())))
        if size == 0 or (self.column is None and self.argument not in part):
            return np.zeros(size, dtype=np.int64)
        if self.column is not None:
            source = open_source(part["data"])
            return source.labels(source.name(self.column))
        check_length(
            f"a partition of {self.argument}", len(part[self.argument]), size, of="the data's"
        )
        return part[self.argument]

    def count(self, part: Part) -> Tally:
        values = self.values(part)
        codes, labels = encode(values, self.argument)
        counts = np.bincount(codes + 1, minlength=len(labels) + 1).tolist()
        return Tally(Counter(dict(zip([None, *labels], counts, strict=True))), own_order(values))


@dataclass(frozen=True)
class RemoteLabeling:
    reader: LabelReader
    partition: Partition
    code_of: Mapping[Label, int]

    @classmethod
    def of(cls, reader: LabelReader, tallies: Sequence[Tally], noise: Label, merge: Merge) -> Self:
        totals: Counter[Label] = Counter()
        for tally in tallies:
            totals.update(tally.counts)
        if totals.total() == 0:
            raise InputError("The data has no rows.")
        order = max((tally.order for tally in tallies), key=len)
        labels = sort_labels(totals.keys() - {None}, order)
        sizes = np.array([totals[label] for label in labels], dtype=np.int64)
        partition, renumber = partition_from_counts(labels, sizes, totals[None], noise, merge)
        return cls(reader, partition, dict(zip([*labels, None], renumber.tolist(), strict=True)))

    def codes(self, part: Part) -> Ints:
        codes, labels = encode(self.reader.values(part), self.reader.argument)
        if not self.code_of.keys() >= set(labels):
            raise InputError(
                "The data changed between passes. Persist it, or write it to Parquet first."
            )
        return np.asarray(np.array([self.code_of[label] for label in [*labels, None]])[codes])

    def group_sizes(self, counts: Counter[Label]) -> Ints:
        """One partition's rows in no cluster, and then in each."""
        groups = [self.code_of[label] + 1 for label in counts]
        return np.bincount(groups, list(counts.values()), self.partition.k + 1).astype(np.int64)


def open_labelings(
    inputs: Mapping[str, Any],
    labelings: Mapping[str, Any],
    noise: Label,
    merges: Mapping[str, Merge],
) -> tuple[Parts, list[RemoteLabeling], Ints]:
    """The partitions, the labelings, and the first labeling's group sizes in each partition."""
    own_inputs = {
        name: given for name, given in labelings.items() if given is not None and not is_name(given)
    }
    everything = {**inputs, **own_inputs}
    parts = Parts(partition_alike(everything))
    readers = [
        LabelReader(name, given if is_name(given) else None) for name, given in labelings.items()
    ]
    by_part = parts.each(lambda part: [reader.count(part) for reader in readers])
    counts = list(zip(*by_part, strict=True))
    opened = [
        RemoteLabeling.of(reader, own, noise, merges.get(reader.argument, NO_MERGE))
        for reader, own in zip(readers, counts, strict=True)
    ]
    return parts, opened, np.array([opened[0].group_sizes(own.counts) for own in counts[0]])
