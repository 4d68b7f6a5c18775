"""Fit the networks behind `segment`, on generated problems: `python -m benchmarks.fit_ranking [CACHE]`.

It rewrites judges.json. Rerun it after any change to the cloud, the pool or the evidence.
"""

import json
import sys
from collections.abc import Callable, Sequence
from dataclasses import asdict
from pathlib import Path
from typing import NamedTuple

import numpy as np
from joblib import Memory, Parallel, delayed

from benchmarks import problems
from benchmarks.networks import fit_network, listwise, logistic
from clustersense._clustering import ranking
from clustersense._clustering.features import Inspected, Inspection
from clustersense._clustering.ranking import FINALISTS, Network
from clustersense._clustering.smoothed import smooth_sample
from clustersense._load import load
from clustersense._stats.crosstab import cross_table
from clustersense._utils.arrays import Floats, Ints
from clustersense._utils.threads import fitting
from clustersense._utils.workers import ONE_CORE
from clustersense.metrics._pairs import adjusted_rand

# Seeds count from 0 here, and from 100,000 in the benchmarks.
PROBLEMS = {"grouped": 1500, "structureless": 900, "unequal": 300}
_FOLDS = 5
_SOLVED = 0.4  # below this ARI the finalists show nothing, and are no example of structure


class Example(NamedTuple):
    family: str
    truth: Ints
    pool: Inspected
    aris: Floats

    @property
    def has_groups(self) -> bool:
        return bool(self.truth.max() > 0)


def make_example(kind: str, seed: int) -> Example:
    problem = getattr(problems, kind)(seed)
    with fitting():
        cloud = smooth_sample(load(problem.data, n_jobs=1))
        pool = ranking.inspect_pool(cloud, ranking.default_pool(cloud, 0, ONE_CORE))
    truth = problem.truth[cloud.positions]
    aris = [adjusted_rand(cross_table(truth, proposal.codes)) for proposal in pool.proposals]
    return Example(problem.family, truth, pool, np.array(aris))


def make_examples(make: Callable[[str, int], Example]) -> list[Example]:
    return Parallel(-1)(
        delayed(make)(kind, seed) for kind, count in PROBLEMS.items() for seed in range(count)
    )


def border_truth(truth: Ints, codes: Ints, inspection: Inspection) -> Floats:
    """How unlike the true groups on a border's two sides are. Mere noise makes no border real."""
    table = cross_table(codes, truth + 1, (len(inspection.sizes), truth.max() + 2)).dense()
    groups = table[:, 1:] / (np.linalg.norm(table[:, 1:], axis=1, keepdims=True) + 1e-9)
    is_group = table[:, 0] < 0.7 * table.sum(axis=1)
    a, b = inspection.borders.first, inspection.borders.second
    return (1 - (groups[a] * groups[b]).sum(axis=1)) * is_group[a] * is_group[b]


def fit_border(examples: Sequence[Example]) -> Network:
    """Each candidate offers a few of its borders, so that those with many do not dominate."""
    rng, sets = np.random.default_rng(0), []
    for example in examples:
        inputs, targets = [], []
        for proposal, inspection in zip(
            example.pool.proposals, example.pool.inspections, strict=True
        ):
            rows = rng.permutation(len(inspection.about_borders))[:2]
            inputs.append(inspection.about_borders[rows])
            targets.append(border_truth(example.truth, proposal.codes, inspection)[rows])
        sets.append((np.vstack(inputs), np.concatenate(targets)))
    return fit_network(sets, logistic, units=24, copies=2, steps=2500, decay=1e-4)


def measure(example: Example, border: Network) -> Floats:
    return example.pool.about_candidates(
        [border(i.about_borders) for i in example.pool.inspections]
    )


def fit_candidate(examples: Sequence[Example], measures: Sequence[Floats]) -> Network:
    """The target is the ARI, less a little for a wrong k, which the ARI can overlook."""
    sets = []
    for example, inputs in zip(examples, measures, strict=True):
        if example.has_groups:
            ks = np.array([proposal.k for proposal in example.pool.proposals])
            sets.append(
                (inputs, example.aris - 0.04 * np.abs(np.log(ks / (example.truth.max() + 1))))
            )
    return fit_network(sets, listwise, units=32, copies=5, steps=3000, decay=5e-3)


def fit_structure(
    examples: Sequence[Example], measures: Sequence[Floats], candidate: Network
) -> tuple[Network, Floats]:
    """The network, and its scores for structureless tables that it was not fitted on."""
    sets = []
    for example, inputs in zip(examples, measures, strict=True):
        finalists = np.argsort(-candidate(inputs))[:FINALISTS]
        if not example.has_groups or example.aris[finalists].max() >= _SOLVED:
            sets.append((inputs[finalists], np.full(len(finalists), float(example.has_groups))))
    settings = {"units": 12, "copies": 3, "steps": 2500, "decay": 3e-3}
    unseen = []
    for fold in range(_FOLDS):
        network = fit_network(
            [s for at, s in enumerate(sets) if at % _FOLDS != fold], logistic, **settings
        )
        unseen += [
            network(inputs).mean() for inputs, targets in sets[fold::_FOLDS] if not targets[0]
        ]
    return fit_network(sets, logistic, **settings), np.sort(unseen)


def fit_judges(examples: Sequence[Example]) -> ranking.RankingModel:
    border = fit_border(examples)
    measures = [measure(example, border) for example in examples]
    candidate = fit_candidate(examples, measures)
    return ranking.RankingModel(border, candidate, *fit_structure(examples, measures, candidate))


def save(judges: ranking.RankingModel) -> None:
    text = json.dumps(
        asdict(judges), default=lambda array: array.round(4).tolist(), separators=(",", ":")
    )
    Path(ranking.__file__).with_name("judges.json").write_text(text + "\n")


if __name__ == "__main__":
    cache = Memory(sys.argv[1] if sys.argv[1:] else None, verbose=0)
    examples = make_examples(cache.cache(make_example))
    with fitting():
        save(fit_judges(examples))
