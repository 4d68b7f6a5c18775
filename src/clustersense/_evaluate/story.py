"""What became of each cluster between two labelings: it held, split, merged or was reshuffled."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal, TypeAlias

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import connected_components

from clustersense._data.labels import Label
from clustersense._stats.crosstab import CrossTable
from clustersense._utils import words

Fate: TypeAlias = Literal["held", "shifted", "split", "merged", "reshuffled", "dissolved", "formed"]

_MAIN_FLOW = 0.25  # of both its clusters; or twice that of either
_HELD = 0.7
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
    fate: Fate
    first: tuple[Label, ...]
    second: tuple[Label, ...]
    overlap: float
    """The rows on both sides, over the rows on either."""
    sentence: str


def tell_story(
    table: CrossTable, first: Sequence[Label], second: Sequence[Label]
) -> tuple[Change, ...]:
    """Clusters that a main flow joins belong to one change. The largest changes come first."""
    height, sizes = table.shape[0], np.append(table.row_sums, table.column_sums)
    sources, targets = table.rows, table.columns + height
    smaller, larger = np.sort([sizes[sources], sizes[targets]], axis=0)
    main = table.counts >= _MAIN_FLOW * np.minimum(larger, 2 * smaller)
    links = sparse.coo_array(
        (table.counts[main], (sources[main], targets[main])), shape=(len(sizes),) * 2
    )
    count, change_of = connected_components(links, directed=False)
    shared = np.bincount(
        change_of[sources], table.counts * (change_of[sources] == change_of[targets]), count
    )
    involved = np.bincount(change_of, sizes, count) - shared
    members: dict[int, tuple[list[Label], list[Label]]] = defaultdict(lambda: ([], []))
    for node in np.flatnonzero(sizes).tolist():
        members[change_of[node]][node >= height].append(
            second[node - height] if node >= height else first[node]
        )
    order = sorted(members, key=lambda change: -involved[change])
    return tuple(
        _change(*members[change], float(shared[change] / involved[change])) for change in order
    )


def _change(first: list[Label], second: list[Label], overlap: float) -> Change:
    fates: dict[tuple[int, int], Fate] = {
        (1, 1): "held" if overlap >= _HELD else "shifted",
        (1, 2): "split", (2, 1): "merged", (2, 2): "reshuffled", (1, 0): "dissolved", (0, 1): "formed",
    }  # fmt: skip
    fate = fates[min(len(first), 2), min(len(second), 2)]
    before, after = (
        words.listing([words.cluster_name(label) for label in side]) for side in (first, second)
    )
    sentence = _SENTENCES[fate].format(first=before, second=after, share=words.percent(overlap))
    return Change(fate, tuple(first), tuple(second), overlap, sentence)
