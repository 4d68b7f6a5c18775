"""What became of each cluster between two labelings: it held, split, merged or was reshuffled."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal, TypeAlias

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import connected_components

from clustersense import _defaults as defaults
from clustersense._data.labels import Label
from clustersense._stats.crosstab import CrossTable
from clustersense._utils import words
from clustersense._utils.arrays import Ints

Fate: TypeAlias = Literal["held", "shifted", "split", "merged", "reshuffled", "dissolved", "formed"]

# By the number of clusters before and after, where 2 stands for several.
_FATES: dict[tuple[int, int], Fate] = {
    (1, 1): "held",
    (1, 2): "split",
    (2, 1): "merged",
    (2, 2): "reshuffled",
    (1, 0): "dissolved",
    (0, 1): "formed",
}
_SENTENCES: dict[Fate, str] = {
    "held": "{first} held, as {second}: they share {share} of their rows.",
    "shifted": "{first} is closest to {second}, but they share only {share} of their rows.",
    "split": "{first} split into {second}.",
    "merged": "{first} merged into {second}.",
    "reshuffled": "{first} were reshuffled into {second}.",
    "dissolved": "{first} dissolved into many clusters.",
    "formed": "{second} formed from parts of many clusters.",
}


@dataclass(frozen=True)
class Change:
    """What became of some clusters of the first labeling in the second."""

    fate: Fate
    first: tuple[Label, ...]
    second: tuple[Label, ...]
    overlap: float
    """The rows on both sides, over the rows on either."""
    sentence: str


def find_changes(
    table: CrossTable, first: Sequence[Label], second: Sequence[Label]
) -> tuple[Change, ...]:
    """Clusters that a main flow joins belong to one change. The largest changes come first."""
    # A graph: the first labeling's clusters and then the second's are nodes, and cells are flows.
    n_first = table.shape[0]
    sizes = np.append(table.row_sums, table.column_sums)
    sources, targets = table.rows, table.columns + n_first
    n_changes, change_of = _join_by_main_flows(sources, targets, table.counts, sizes)

    inside = change_of[sources] == change_of[targets]
    on_both_sides = np.bincount(change_of[sources[inside]], table.counts[inside], n_changes)
    on_either_side = np.bincount(change_of, sizes, n_changes) - on_both_sides

    members: dict[int, tuple[list[Label], list[Label]]] = defaultdict(lambda: ([], []))
    for node in np.flatnonzero(sizes).tolist():
        before, after = members[change_of[node]]
        if node < n_first:
            before.append(first[node])
        else:
            after.append(second[node - n_first])

    largest_first = sorted(members, key=lambda change: -on_either_side[change])
    return tuple(
        _change(*members[change], float(on_both_sides[change] / on_either_side[change]))
        for change in largest_first
    )


def _join_by_main_flows(sources: Ints, targets: Ints, flows: Ints, sizes: Ints) -> tuple[int, Ints]:
    """The number of connected components, and each node's."""
    smaller, larger = np.sort([sizes[sources], sizes[targets]], axis=0)
    main = flows >= defaults.MAIN_FLOW_SHARE * np.minimum(larger, 2 * smaller)
    shape = len(sizes), len(sizes)
    links = sparse.coo_array((flows[main], (sources[main], targets[main])), shape=shape)
    count, components = connected_components(links, directed=False)
    return count, components


def _change(first: list[Label], second: list[Label], overlap: float) -> Change:
    fate = _FATES[min(len(first), 2), min(len(second), 2)]
    if fate == "held" and overlap < defaults.HELD_OVERLAP:
        fate = "shifted"
    sentence = _SENTENCES[fate].format(
        first=_names(first), second=_names(second), share=words.percent(overlap)
    )
    return Change(fate, tuple(first), tuple(second), overlap, sentence)


def _names(labels: list[Label]) -> str:
    return words.listing([words.cluster_name(label) for label in labels])
