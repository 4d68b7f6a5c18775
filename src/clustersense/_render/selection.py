"""What to show when there is too much to show it all."""

from collections.abc import Sequence

import numpy as np

from clustersense._data.labels import Label
from clustersense._evaluate.compare import Comparison
from clustersense._explain.result import Explanation
from clustersense._utils.arrays import Ints

MOST_CLUSTERS = 60
_GRID_FEATURES = 15


def largest(sizes: Sequence[int], most: int = MOST_CLUSTERS) -> list[int]:
    """The positions of the largest clusters, in their own order."""
    return sorted(np.argsort(-np.asarray(sizes), kind="stable")[:most].tolist())


def shown_clusters(explanation: Explanation) -> dict[int, Label]:
    labels = list(explanation.sizes)
    return {position: labels[position] for position in largest(list(explanation.sizes.values()))}


def grid_features(explanation: Explanation, labels: Sequence[Label]) -> list[str]:
    """Every reason that these clusters' sentences give, then their next best features."""
    features = dict.fromkeys(d.feature for label in labels for d in explanation.differences[label])
    rankings = [explanation.top(label, _GRID_FEATURES) for label in labels]
    runners_up = (name for same_rank in zip(*rankings, strict=True) for name in same_rank)
    return list(features | dict.fromkeys(runners_up))[: max(len(features), _GRID_FEATURES)]


def matched_grid(comparison: Comparison, most: int) -> tuple[list[int], list[int], Ints]:
    """The cross-table of the largest clusters, with partners on the diagonal."""
    table = comparison.table
    kept = set(largest(table.column_sums.tolist(), most))
    rows = largest(table.row_sums.tolist(), most)
    columns = [column for column in comparison.column_order if column in kept]
    shown = np.isin(table.rows, rows) & np.isin(table.columns, columns)
    counts = np.zeros((len(rows), len(columns)), dtype=np.int64)
    for row, column, count in zip(
        table.rows[shown], table.columns[shown], table.counts[shown], strict=True
    ):
        counts[rows.index(row), columns.index(column)] = count
    return rows, columns, counts
