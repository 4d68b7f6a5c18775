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
from clustersense._segment.candidates import Entry, Rejection
from clustersense._segment.scoring import Scores, winning_ranges
from clustersense._utils.arrays import Points


class Checked(NamedTuple):
    reproducibility: float  # NaN if the candidate was rejected before it came to that
    rejection: Rejection | None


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
            left = [
                at for at in range(len(entries)) if at not in checked or not checked[at].rejection
            ]
            winners = [left[at] for at in winning_ranges([scores[at] for at in left])]
            if not (unchecked := [at for at in winners if at not in checked]):
                return checked
            checked |= {at: self._check(entries[at]) for at in unchecked}

    def _check(self, entry: Entry) -> Checked:
        column = disguised_column(self.dataset.space, self.sample, self.points, entry.codes)
        if column is not None:
            reason = f"it is one column in disguise ({column})"
            return Checked(np.nan, Rejection(entry.name, reason, "rested on one column"))
        agreement = reproducibility_of(self.dataset, entry, self.space, may_give_up=True)
        if agreement >= defaults.COMES_BACK_ARI:
            return Checked(agreement, None)
        reason = f"it does not come back (two halves of the rows agree at {agreement:.2f})"
        return Checked(agreement, Rejection(entry.name, reason, "did not come back"))


def reproducibility_of(
    dataset: Dataset, entry: Entry, space: Any, *, may_give_up: bool = False
) -> float:
    dataset, clusterer = in_own_space(dataset, entry.clusterer, space)
    halves = Halves.of(
        dataset, len(dataset.rows) if clusterer.needs_every_row else defaults.TUNE_ROWS
    )
    return halves.agreement(clusterer, entry.k, may_give_up=may_give_up)
