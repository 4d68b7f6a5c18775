"""Near-duplicate features, such as income, log income and income band, give one reason between them."""

from dataclasses import dataclass, field

import numpy as np
from scipy.stats import rankdata

from clustersense._data.rows import Rows
from clustersense._data.table import Column
from clustersense._explain.shapes import Shape
from clustersense._explain.sides import Sides
from clustersense._utils.arrays import Floats, Ints

TWIN_ROWS = 3000
_OVERALL, _WITHIN = 0.9, 0.8
_SAME_ROWS = 0.95


@dataclass(frozen=True)
class NearDuplicates:
    rows: Rows
    _ranks: dict[str, Floats] = field(default_factory=dict)

    def are(self, first: tuple[Sides, Shape], second: tuple[Sides, Shape]) -> bool:
        a, b = (self.rows.table[sides.feature.name] for sides, _ in (first, second))
        if first[1].bins and second[1].bins:  # both reasons pick out rows, perhaps the same ones
            picks = [
                np.isin(s.feature.locate(c), shape.bins)
                for (s, shape), c in ((first, a), (second, b))
            ]
            if abs(_correlation(*np.array(picks, dtype=float))) >= _SAME_ROWS:
                return True
        both = np.flatnonzero(~(a.missing() | b.missing()))
        if len(both) < max(10, len(self.rows) / 2):
            return False
        if not (a.is_category or b.is_category) and self._rise_together(a, b, both):
            return True
        return _is_banding(a.take(both), b.take(both)) or _is_banding(b.take(both), a.take(both))

    def _rise_together(self, a: Column, b: Column, rows: Ints) -> bool:
        """Inside the clusters too: any two features that separate them correlate overall."""
        ranks, groups = (
            [self._ranks_of(column)[rows] for column in (a, b)],
            self.rows.codes[rows] + 1,
        )
        if abs(_correlation(*ranks)) < _OVERALL:
            return False
        sizes = np.maximum(np.bincount(groups), 1)
        return (
            abs(_correlation(*(r - (np.bincount(groups, r) / sizes)[groups] for r in ranks)))
            >= _WITHIN
        )

    def _ranks_of(self, column: Column) -> Floats:
        if column.name not in self._ranks:
            self._ranks[column.name] = rankdata(column.numbers(), nan_policy="omit")
        return self._ranks[column.name]


def _correlation(a: Floats, b: Floats) -> float:
    a, b = a - a.mean(), b - b.mean()
    return float(a @ b / (np.sqrt((a @ a) * (b @ b)) + 1e-9))


def _is_banding(fine: Column, coarse: Column) -> bool:
    """Whether `coarse` is just `fine` put into bands, or its levels put into groups."""
    _, bands, sizes = np.unique(coarse.values, return_inverse=True, return_counts=True)
    informative_rows = len(bands) - sizes.max()
    if not 1 < len(sizes) <= min(25, len(bands) / 10) or informative_rows < 10:
        return False
    if fine.is_category and len(fine.levels) > len(bands) / 10:
        return False
    in_order = bands[np.argsort(fine.values, kind="stable")]
    changes = np.count_nonzero(np.diff(in_order))
    allowed = len(np.unique(fine.values)) if fine.is_category else len(sizes)
    return bool(changes < allowed + 0.01 * informative_rows)
