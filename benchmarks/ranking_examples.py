"""Generated problems with their measured pools, for the networks to learn from."""

from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

import numpy as np
from joblib import Parallel, delayed

from benchmarks import problems
from clustersense._clustering import ranking
from clustersense._clustering.features import (
    Features,
    PoolMeasures,
    measure_pool,
)
from clustersense._clustering.ranking import RankingModel
from clustersense._clustering.search import GroupSearch
from clustersense._load import load, to_search
from clustersense._stats.crosstab import cross_table
from clustersense._utils.arrays import Floats, Ints
from clustersense._utils.threads import fitting
from clustersense.metrics._pairs import adjusted_rand

GENERATORS = {
    "grouped": problems.grouped,
    "structureless": problems.structureless,
    "unequal": problems.unequal,
    "realistic": problems.realistic,
}


class Example(NamedTuple):
    """A generated problem's pool, with the truth about it."""

    truth: Ints
    pool: PoolMeasures
    aris: Floats  # per candidate, leaving out the problem's background noise

    @property
    def has_groups(self) -> bool:
        return bool(self.truth.max() > 0)


def make_example(kind: str, problem_seed: int, seed: int) -> Example:
    problem = GENERATORS[kind](problem_seed)
    search = GroupSearch(load(problem.data, seed=seed, n_jobs=1))
    with fitting():
        sample = search.sample
        pool = measure_pool(sample.points, sample.graph, search.smoothed_candidates().proposals)
    truth = problem.truth[sample.positions]
    aris = [adjusted_rand(cross_table(truth, proposal.codes)) for proposal in pool.proposals]
    return Example(truth, pool, np.array(aris))


class ChoiceExample(NamedTuple):
    """A generated problem's candidates for labels, as `segment` makes them."""

    family: str
    features: Features
    aris: Floats
    k_errors: Floats


def make_choice_example(
    model: RankingModel, kind: str, problem_seed: int, seed: int
) -> ChoiceExample:
    problem = GENERATORS[kind](problem_seed)
    search = GroupSearch(to_search(load(problem.data, seed=seed, n_jobs=1), "auto"))
    with fitting():
        sample = search.sample
        pool = measure_pool(sample.points, sample.graph, search.candidates().proposals)
        _, features = ranking.features_for_choice(pool, model, *search.inputs())
    truth = problem.truth[sample.positions]
    aris = [adjusted_rand(cross_table(truth, proposal.codes)) for proposal in pool.proposals]
    ks = np.array([proposal.k for proposal in pool.proposals])
    return ChoiceExample(
        problem.family, features, np.array(aris), np.abs(np.log(ks / (truth.max() + 1)))
    )


def make_examples(
    make: Callable[[str, int, int], Any], counts: Mapping[str, int], first: int, seed: int
) -> list[Any]:
    tasks = [(kind, first + number) for kind, count in counts.items() for number in range(count)]
    return Parallel(-1)(delayed(make)(kind, problem_seed, seed) for kind, problem_seed in tasks)
