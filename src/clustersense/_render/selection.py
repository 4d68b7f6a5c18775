"""What to show when there is too much to show it all."""

from collections.abc import Sequence

import numpy as np

from clustersense import _defaults as defaults
from clustersense._data.labels import Label
from clustersense._evaluate.compare import Comparison
from clustersense._explain.result import Explanation
from clustersense._results.result import largest
from clustersense._utils.arrays import Ints


def grid_features(explanation: Explanation, labels: Sequence[Label]) -> list[str]:
    """Every reason that these clusters' sentences give, then their next best features."""
    room = defaults.SHOWN_GRID_FEATURES
    reasons = dict.fromkeys(d.feature for label in labels for d in explanation.differences[label])
    rankings = [explanation.top(label, room) for label in labels]
    runners_up = (name for same_rank in zip(*rankings, strict=True) for name in same_rank)
    return list(reasons | dict.fromkeys(runners_up))[: max(len(reasons), room)]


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
