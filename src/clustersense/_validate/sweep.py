"""One fit per k, which every method of choosing k then shares."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np

from clustersense._clustering.clusterers import Clusterer, Failure
from clustersense._clustering.fitting import RESTARTS
from clustersense._data.sampling import random_state
from clustersense._utils import words
from clustersense._utils.arrays import Floats, Ints
from clustersense._utils.workers import Workers

_SMALL_TABLE = 500


@dataclass(frozen=True)
class Sweep:
    points: Floats
    clusterer: Clusterer
    fits: dict[int, Ints]
    skipped: dict[int, str]


def sweep(
    points: Floats, ks: Sequence[int], clusterer: Clusterer, seed: int, workers: Workers
) -> Sweep:
    distinct = len(np.unique(points, axis=0))
    skipped = {
        k: f"the data has only {words.count(distinct, 'distinct row')}" for k in ks if k > distinct
    }
    skipped |= {
        k: "every row would be its own cluster" for k in ks if 1 < k == len(points) == distinct
    }
    possible = [k for k in ks if k not in skipped]
    batches = [possible[start :: workers.count] for start in range(workers.count)]
    fit = partial(clusterer.sweep, points, seed=random_state(seed), restarts=RESTARTS)
    fits = {}
    for batch, outcomes in zip(
        batches, workers.map_fits(fit, batches, "Fitting each k"), strict=True
    ):
        for k, codes in zip(batch, outcomes, strict=True):
            if isinstance(codes, Failure):
                skipped[k] = f"{clusterer.name} failed: {codes.reason}"
            elif codes.max() + 1 != k:
                skipped[k] = f"{clusterer.name} gave {words.count(int(codes.max()) + 1, 'cluster')}"
            else:
                fits[k] = codes
    return Sweep(points, clusterer, dict(sorted(fits.items())), dict(sorted(skipped.items())))


def in_place(codes: Ints, rows: Ints, n_rows: int, elsewhere: int = -1) -> Ints:
    """The codes of some rows, as codes for all of them."""
    placed = np.full(n_rows, elsewhere)
    placed[rows] = codes
    return placed


def restarts_for(clusterer: Clusterer, n_rows: int) -> int:
    """Built-in refits restart on small tables, where a poor start matters and costs little."""
    return 3 if clusterer.estimator is None and n_rows <= _SMALL_TABLE else 0


def failure_warning(
    clusterer: Clusterer, failures: Sequence[Failure], total: int, what: str
) -> list[str]:
    if not failures:
        return []
    reasons = "; ".join(list(dict.fromkeys(failure.reason for failure in failures))[:3])
    return [
        f"{clusterer.name} failed on {len(failures):,} of {total:,} {what}, which are left out: {reasons}"
    ]
