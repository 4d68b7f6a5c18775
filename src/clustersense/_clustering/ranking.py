"""Ranking the pool with four small fitted networks.

`ranking_model.json` holds their weights, under a head that says how they were fitted, how well they
do and which features they take. `benchmarks/fit_ranking.py` writes it.
"""

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from importlib.resources import files
from typing import Any, Self

import numpy as np

from clustersense import _defaults as defaults
from clustersense._clustering.choice import choice_features
from clustersense._clustering.features import Features, PoolMeasures, measure_pool
from clustersense._clustering.pool import Candidates, FailedFit, Proposal
from clustersense._clustering.smoothed import SmoothedSample
from clustersense._utils.arrays import Floats, Ints

MODEL_FILE = "ranking_model.json"
NETWORKS = ("border", "candidate", "structure", "choice")


@dataclass(frozen=True)
class Network:
    """One hidden layer. Inputs are clipped, so that an unusual table cannot push it far."""

    features: tuple[str, ...]
    centre: Floats  # per feature
    unit: Floats
    hidden: Floats  # (feature + bias) × hidden unit
    output: Floats  # hidden unit + bias

    def standardise(self, features: Features) -> Floats:
        inputs = np.column_stack([features[name] for name in self.features])
        return np.asarray(((inputs - self.centre) / self.unit).clip(-4, 4))

    def __call__(self, features: Features) -> Floats:
        layer = np.maximum(self.standardise(features) @ self.hidden[:-1] + self.hidden[-1], 0)
        return np.asarray(layer @ self.output[:-1] + self.output[-1])


@dataclass(frozen=True)
class RankingModel:
    methods: tuple[str, ...]  # those of the pool that it was fitted to
    border: Network  # the log-odds that a border lies between two true groups
    candidate: Network  # higher for a candidate that is closer to the true groups
    structure: Network  # the log-odds that a finalist comes from a table with groups
    choice: Network  # as `candidate`, for the labels themselves, and knowing more of real tables
    without_groups: (
        Floats  # sorted: `structure`, for generated tables with none, which it had not seen
    )

    @classmethod
    def from_dict(cls, stored: Mapping[str, Any]) -> Self:
        networks = {}
        for name in NETWORKS:
            weights = {part: np.array(values) for part, values in stored["weights"][name].items()}
            networks[name] = Network(tuple(stored["features"][name]), **weights)
        without_groups = np.array(stored["without_groups"])
        return cls(tuple(stored["methods"]), **networks, without_groups=without_groups)

    def chance(self, odds: float) -> float:
        """The share of tables with no groups that look as grouped; the far tail is exponential."""
        null = self.without_groups
        tail = null[-len(null) // defaults.EXPONENTIAL_TAIL_PARTS :]
        if odds <= tail[0]:
            return float(np.mean(null >= odds))
        mean_excess = (tail - tail[0]).mean()
        return float(len(tail) / len(null) * np.exp((tail[0] - odds) / mean_excess))


def stored_model() -> dict[str, Any]:
    text = (files("clustersense._clustering") / MODEL_FILE).read_text(encoding="utf-8")
    return dict(json.loads(text))


@cache
def fitted_model() -> RankingModel:
    return RankingModel.from_dict(stored_model())


@dataclass(frozen=True)
class RankedPool:
    """The pool, best first."""

    proposals: Sequence[Proposal]
    merits: Floats
    border_odds: Sequence[Floats]
    chance: float
    """How often a table with no groups gives finalists that look as good."""
    failures: Sequence[FailedFit] = ()


def rank(sample: SmoothedSample, candidates: Candidates) -> RankedPool:
    if not candidates.proposals:
        return RankedPool([], np.empty(0), [], 1.0, candidates.failures)
    pool = measure_pool(sample.points, sample.graph, candidates.proposals)
    return rank_measured(pool, fitted_model(), candidates.failures)


def rank_measured(
    pool: PoolMeasures, model: RankingModel, failures: Sequence[FailedFit] = ()
) -> RankedPool:
    odds = [model.border(candidate.border_features) for candidate in pool.candidates]
    features = pool.candidate_features(odds, model.methods)
    merits = model.candidate(features)
    order = np.argsort(-merits, kind="stable")
    # The chance is calibrated for the best of the fitted pool, and a larger pool would flatter it.
    finalists = order[pool.rivals(model.methods)[order]][: defaults.FINALISTS]
    structure_odds = float(model.structure(take_rows(features, finalists)).mean())
    return RankedPool(
        proposals=[pool.proposals[at] for at in order],
        merits=merits[order],
        border_odds=[odds[at] for at in order],
        chance=model.chance(structure_odds),
        failures=failures,
    )


def choose(
    sample: SmoothedSample, candidates: Candidates, points: Floats, answers: Floats
) -> RankedPool:
    """For candidates that were made from the rows as they are. Their borders are judged in `sample`."""
    if not candidates.proposals:
        return RankedPool([], np.empty(0), [], 1.0, candidates.failures)
    model = fitted_model()
    pool = measure_pool(sample.points, sample.graph, candidates.proposals)
    odds, features = features_for_choice(pool, model, points, answers)
    merits = model.choice(features)
    order = np.argsort(-merits, kind="stable")
    # The chance is calibrated for the smoothed sample's own pool alone.
    return RankedPool(
        [pool.proposals[at] for at in order],
        merits[order],
        [odds[at] for at in order],
        np.nan,
        candidates.failures,
    )


def features_for_choice(
    pool: PoolMeasures, model: RankingModel, points: Floats, answers: Floats
) -> tuple[list[Floats], Features]:
    """Also each candidate's border odds."""
    odds = [model.border(candidate.border_features) for candidate in pool.candidates]
    earlier = pool.candidate_features(odds, model.methods)
    return odds, choice_features(pool, earlier, model.candidate(earlier), points, answers)


def take_rows(features: Features, rows: Ints) -> Features:
    return {name: values[rows] for name, values in features.items()}
