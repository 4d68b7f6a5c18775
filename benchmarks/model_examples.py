"""Problems with known groups, and their pools of candidates, for the model to learn from."""

from pathlib import Path
from typing import NamedTuple

import numpy as np

from benchmarks import problems
from benchmarks.problems import Problem, subsets
from clustersense import _defaults as defaults
from clustersense._clustering.borders import cluster_moments, measure_borders
from clustersense._clustering.codes import ari
from clustersense._clustering.features import Views, inputs, measure
from clustersense._clustering.network import Features, Network
from clustersense._clustering.overlaps import pairwise_aris
from clustersense._clustering.search import GroupSearch
from clustersense._load import load
from clustersense._stats.crosstab import cross_table
from clustersense._stats.neighbours import Graph
from clustersense._utils.arrays import Floats, Ints
from clustersense._utils.threads import fitting

WITH_GROUPS = ("grouped", "unequal", "realistic", "lone_column")
GENERATED = (*WITH_GROUPS, "structureless", "misleading")
REAL = ("whole", "classes")

_BORDERS_PER_CANDIDATE = 2  # so that candidates with many borders do not dominate
_NOISE_SHARE = 0.7  # a cluster with so much background noise is no group


class Task(NamedTuple):
    """Names one problem. Those of a real kind take the tables in turn."""

    kind: str
    number: int
    tables: tuple[Path, ...]
    cache: Path

    @property
    def table(self) -> int | None:
        return self.number % len(self.tables) if self.kind in REAL else None

    @property
    def seed(self) -> int:
        """A whole table differs from its other copies only by this."""
        return self.number // len(self.tables) if self.kind == "whole" else 0

    def problem(self) -> Problem:
        if self.table is None:
            return getattr(problems, self.kind)(self.number)
        path = self.tables[self.table]
        if self.kind == "whole":
            return Problem(path.name, *subsets.read_table(path))
        rng = np.random.default_rng([self.number, 7])
        return Problem(path.name, *subsets.some_classes(rng, path))


class Solved(NamedTuple):
    """A problem's sample and its pool. Making them is the slow part, so they are kept on disk."""

    truth: Ints
    views: Views
    clusterings: Ints  # candidate × row


def solved(task: Task) -> Solved:
    path = task.cache / f"{task.kind}-{task.number}.npz"
    if not path.exists():
        problem = task.problem()
        search = GroupSearch.of(load(problem.data, seed=task.seed, n_jobs=1))
        np.savez(
            path,
            truth=problem.truth[search.sample.positions],
            smoothed=search.views.smoothed,
            points=search.views.points,
            answers=search.views.answers,
            codes=np.array([candidate.codes for candidate in search.candidates()], dtype=np.int8),
        )
    with np.load(path) as kept:
        smoothed = kept["smoothed"]
        graph = Graph.of(smoothed, defaults.POOL_NEIGHBOURS)
        views = Views(smoothed, graph, kept["points"], kept["answers"])
        return Solved(kept["truth"], views, kept["codes"].astype(np.int64))


def border_example(task: Task) -> tuple[Features, Floats] | None:
    """Return some borders of some candidates, and how unlike the true groups on their sides are."""
    rng, drawn_features, targets = np.random.default_rng(task.number), [], []
    with fitting():
        truth, views, clusterings = solved(task)
        for codes in rng.permutation(clusterings):
            moments = cluster_moments(views.smoothed, codes)
            borders = measure_borders(views.smoothed, views.graph, codes, moments)
            drawn = rng.permutation(len(borders.dip))[:_BORDERS_PER_CANDIDATE]
            drawn_features.append(
                {name: values[drawn] for name, values in borders.features.items()}
            )
            targets.append(_unlikeness(truth, codes, borders.first[drawn], borders.second[drawn]))
    if not drawn_features:
        return None
    joined = {
        name: np.concatenate([own[name] for own in drawn_features]) for name in drawn_features[0]
    }
    return joined, np.concatenate(targets)


def _unlikeness(truth: Ints, codes: Ints, first: Ints, second: Ints) -> Floats:
    """Return 1 for clusters of different groups, and 0 for the same. Mere noise is no group."""
    table = cross_table(codes, truth + 1, (codes.max() + 1, truth.max() + 2)).dense()
    noise, members = table[:, 0], table[:, 1:]
    directions = members / (np.linalg.norm(members, axis=1, keepdims=True) + 1e-9)
    is_group = noise < _NOISE_SHARE * table.sum(axis=1)
    cosines = (directions[first] * directions[second]).sum(axis=1)
    return np.where(is_group[first] & is_group[second], 1 - cosines, 0)


class PoolExample(NamedTuple):
    """A measured pool, with the truth about it."""

    task: Task
    features: Features
    agreement: Floats  # the ARI of each pair of candidates
    aris: Floats  # with the true groups, leaving out the problem's background noise
    ks: Ints
    true_k: int


def pool_example(task: Task, border_network: Network) -> PoolExample | None:
    with fitting():
        truth, views, clusterings = solved(task)
        if len(clusterings) == 0:
            return None
        pool = [measure(views, codes, border_network) for codes in clusterings]
        agreement = pairwise_aris(clusterings, clusterings).astype(np.float32)
    aris = np.array([ari(truth, codes) for codes in clusterings])
    true_k = int(truth.max()) + 1
    return PoolExample(
        task, inputs(pool, pool), agreement, aris, clusterings.max(axis=1) + 1, true_k
    )
