"""Ranking the pool with three small fitted networks. `benchmarks/fit_ranking.py` fits them."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from importlib.resources import files
from typing import Any, Self

import numpy as np

from clustersense._clustering.features import Inspected, about_table, inspect, sample_silhouettes
from clustersense._clustering.pool import Pool, Proposal
from clustersense._clustering.smoothed import SmoothedSample
from clustersense._data.sampling import random_state
from clustersense._utils.arrays import Floats
from clustersense._utils.workers import Workers

LEAST_ROWS = 5
FINALISTS = 3


@dataclass(frozen=True)
class Network:
    """One hidden layer. Inputs are clipped, so that an unusual table cannot push it far."""

    centre: Floats
    unit: Floats
    hidden: Floats  # (input + bias) × hidden unit
    output: Floats  # hidden unit + bias

    def standardise(self, inputs: Floats) -> Floats:
        return np.asarray(((inputs - self.centre) / self.unit).clip(-4, 4))

    def __call__(self, inputs: Floats) -> Floats:
        layer = np.maximum(self.standardise(inputs) @ self.hidden[:-1] + self.hidden[-1], 0)
        return np.asarray(layer @ self.output[:-1] + self.output[-1])


@dataclass(frozen=True)
class RankingModel:
    border: Network  # the log-odds that a border lies between two true groups
    candidate: Network  # higher for a candidate that is closer to the true groups
    structure: Network  # the log-odds that a finalist comes from a table with groups
    without_groups: Floats  # sorted: that, for generated tables with none, which it had not seen

    @classmethod
    def from_dict(cls, stored: dict[str, Any]) -> Self:
        border, candidate, structure = (
            Network(**{part: np.array(values) for part, values in stored[name].items()})
            for name in ("border", "candidate", "structure")
        )
        return cls(border, candidate, structure, np.array(stored["without_groups"]))

    def chance(self, odds: float) -> float:
        """The share of tables with no groups that look as grouped; the far tail is exponential."""
        tail = self.without_groups[-len(self.without_groups) // 20 :]
        if odds <= tail[0]:
            return float(np.mean(self.without_groups >= odds))
        return float(
            len(tail)
            / len(self.without_groups)
            * np.exp((tail[0] - odds) / (tail - tail[0]).mean())
        )


@cache
def fitted_model() -> RankingModel:
    return RankingModel.from_dict(
        json.loads((files("clustersense._clustering") / "judges.json").read_text())
    )


@dataclass(frozen=True)
class Ranking:
    """The pool, best first."""

    proposals: Sequence[Proposal]
    merits: Floats
    border_odds: Sequence[Floats]
    chance: float
    """How often a table with no groups gives finalists that look as good."""


def inspect_pool(cloud: SmoothedSample, proposals: Sequence[Proposal]) -> Inspected:
    points, graph = cloud.points, cloud.graph
    table = about_table(points, graph)
    inspections = [inspect(points, graph, table, proposal.codes) for proposal in proposals]
    return Inspected(proposals, inspections, table, sample_silhouettes(points, proposals))


def default_pool(cloud: SmoothedSample, seed: int, workers: Workers) -> list[Proposal]:
    return Pool(cloud.points, cloud.graph, random_state(seed), LEAST_ROWS).propose(workers)


def rank(cloud: SmoothedSample, proposals: Sequence[Proposal]) -> Ranking:
    if not proposals:
        return Ranking([], np.empty(0), [], 1.0)
    judges, inspected = fitted_model(), inspect_pool(cloud, proposals)
    odds = [judges.border(inspection.about_borders) for inspection in inspected.inspections]
    measures = inspected.about_candidates(odds)
    merits = judges.candidate(measures)
    order = np.argsort(-merits, kind="stable")
    chance = judges.chance(float(judges.structure(measures[order[:FINALISTS]]).mean()))
    return Ranking(
        [proposals[at] for at in order], merits[order], [odds[at] for at in order], chance
    )
