"""A high score is not enough for `tune`: its winner must come back, and rest on more than one column."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from clustersense import _defaults as defaults
from clustersense._clustering.one_column import disguised_column
from clustersense._clustering.pipelines import in_own_space
from clustersense._clustering.reproducibility import Halves
from clustersense._data.dataset import Dataset
from clustersense._data.rows import Rows
from clustersense._segment.candidates import Entry
from clustersense._segment.scoring import Scores, winning_ranges
from clustersense._utils.arrays import Points


class Checked(NamedTuple):
    reproducibility: float  # NaN if the candidate was rejected before it came to that
    fault: str | None


@dataclass(frozen=True)
class Screen:
    dataset: Dataset
    sample: Rows
    points: Points
    space: Any  # as the user gave it

    def winners(self, entries: Sequence[Entry], scores: Sequence[Scores]) -> dict[int, Checked]:
        """Refits are slow, so only a candidate that would win at some α is checked, until all that win pass."""
        checked: dict[int, Checked] = {}
        while True:
            left = [at for at in range(len(entries)) if at not in checked or not checked[at].fault]
            winners = [left[at] for at in winning_ranges([scores[at] for at in left])]
            if not (unchecked := [at for at in winners if at not in checked]):
                return checked
            checked |= {at: self._check(entries[at]) for at in unchecked}

    def reproducibility(self, entry: Entry, *, may_give_up: bool = False) -> float:
        dataset, clusterer = in_own_space(self.dataset, entry.clusterer, self.space)
        # A setting such as DBSCAN's radius suits the table's own density, so that is thinned no further.
        suits_the_table = clusterer.estimator is not None and not clusterer.takes_k
        halves = Halves.of(dataset, len(dataset.rows) if suits_the_table else defaults.TUNE_ROWS)
        return halves.agreement(clusterer, entry.k, may_give_up=may_give_up)

    def _check(self, entry: Entry) -> Checked:
        column = disguised_column(self.dataset.space, self.sample, self.points, entry.codes)
        if column is not None:
            return Checked(np.nan, f"it is one column in disguise ({column})")
        agreement = self.reproducibility(entry, may_give_up=True)
        if agreement >= defaults.COMES_BACK_ARI:
            return Checked(agreement, None)
        return Checked(
            agreement, f"it does not come back (two halves of the rows agree at {agreement:.2f})"
        )
