"""Bin edges for a table of which only a sample is at hand.

The sample's own quantiles would be off by enough to move a small cluster's JSD. So its values
serve as candidates, and one pass finds where each stands among all the rows.
"""

from dataclasses import replace

import numpy as np

from clustersense.arrays import Floats
from clustersense.data.rows import Chunks, Rows
from clustersense.data.table import Table
from clustersense.stats.bins import QUANTILES, Bins

_CANDIDATE_CELLS = 500_000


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
