"""Would two separate halves of the rows give the same segments?

Dolnicar and Leisch (2010), "Evaluation of structure and reproducibility of cluster solutions using
the bootstrap". Each half is clustered alone, both solutions label all the rows, and those are compared.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np

from clustersense import _defaults as defaults
from clustersense._clustering.clusterers import Clusterer, Failure
from clustersense._clustering.codes import (
    ari,
    centroids,
    nearest_centre,
    renumbered,
    share_nearest_own_centre,
)
from clustersense._data.dataset import Dataset
from clustersense._data.rows import Rows
from clustersense._data.sampling import random_rows, spawn_seeds
from clustersense._spaces.axes import dense
from clustersense._stats.neighbours import nearest_rows
from clustersense._utils.arrays import Floats, Ints, Points


@dataclass(frozen=True)
class Halves:
    """Some rows of a dataset, to be halved in the same ways for every clusterer."""

    dataset: Dataset
    rows: Rows
    points: Floats

    @classmethod
    def of(cls, dataset: Dataset, n_rows: int = defaults.HALVED_ROWS) -> "Halves":
        rows = dataset.rows.take(dataset.representative_positions(n_rows))
        return cls(dataset, rows, dense(dataset.space.points(rows)))

    def agreement(self, clusterer: Clusterer, k: int | None, *, may_give_up: bool = False) -> float:
        """The mean ARI between the two halves' segmentations. A half that fails to fit agrees on nothing.

        With `may_give_up`, one hopeless halving is the answer.
        """
        if not may_give_up:
            return self.agreements(clusterer, [k])[0]
        first, *later = self._seeds
        at_first = self._by_halving(clusterer, [k], [first])
        if at_first.item() < defaults.HOPELESS_ARI:
            return float(at_first.item())
        return float(np.append(at_first, self._by_halving(clusterer, [k], later)).mean())

    def agreements(self, clusterer: Clusterer, ks: Sequence[int | None]) -> list[float]:
        return list(self._by_halving(clusterer, ks, self._seeds).mean(axis=0).tolist())

    @property
    def _seeds(self) -> list[int]:
        return spawn_seeds(self.dataset.seed, defaults.HALVINGS, "halves")

    def _by_halving(
        self, clusterer: Clusterer, ks: Sequence[int | None], seeds: Sequence[int]
    ) -> Floats:
        """Halving × k."""
        inputs = clusterer.inputs(self.dataset.space, self.rows)
        tasks = [(seed, side) for seed in seeds for side in (0, 1)]
        label = partial(_label_from_half, clusterer, inputs, self.points, ks)
        labelings = self.dataset.workers.map_fits(label, tasks, "Reclustering halves")
        pairs = zip(labelings[::2], labelings[1::2], strict=True)
        return np.array([list(map(_agreement, first, second)) for first, second in pairs])


def _label_from_half(
    clusterer: Clusterer,
    inputs: Points,
    points: Floats,
    ks: Sequence[int | None],
    task: tuple[int, int],
) -> list[Ints | None]:
    seed, side = task
    half = np.sort(random_rows(len(points), len(points), seed)[side::2])
    fits = clusterer.sweep(inputs[half], ks, seed + side)
    return [
        None
        if isinstance(fit, Failure)
        else _for_all_rows(fit[fit >= 0], points[half[fit >= 0]], points)
        for fit in fits
    ]


def _for_all_rows(codes: Ints, known: Floats, points: Floats) -> Ints:
    """By the nearest centre where that describes the clusters; the nearest row would blur their borders."""
    codes = renumbered(codes)
    if share_nearest_own_centre(known, codes) >= defaults.DESCRIBED_BY_CENTRES:
        return nearest_centre(points, centroids(known, codes))
    return np.asarray(codes[nearest_rows(known, points)])


def _agreement(first: Ints | None, second: Ints | None) -> float:
    if first is None or second is None or min(first.max(), second.max()) == 0:
        return 0.0  # two halves that find nothing have not found the same segments
    return ari(first, second)


def about_not_coming_back(reproducibility: float) -> str:
    return (
        f"Two halves of the rows give different segments (an agreement of {reproducibility:.2f}, where 1 is the same), "
        "so do not rely on exactly these."
    )
