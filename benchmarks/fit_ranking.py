"""Fit the networks behind `segment` on generated problems, and write ranking_model.json.

    python -m benchmarks.fit_ranking             fit, score and write: half an hour on two cores
    python -m benchmarks.fit_ranking --rescore   keep the weights, and renew their held-out scores

Refit after any change to the smoothing, the pool or the features.
"""

import argparse
import json
import platform
from collections.abc import Callable, Mapping, Sequence
from importlib.metadata import version
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from joblib import Memory, Parallel, delayed
from sklearn.metrics import roc_auc_score

from benchmarks import problems
from benchmarks.networks import fit_network, listwise, logistic
from benchmarks.ranking_probe import probe_features
from clustersense import _defaults as defaults
from clustersense._clustering import ranking
from clustersense._clustering.features import (
    CandidateMeasures,
    Features,
    PoolMeasures,
    measure_pool,
)
from clustersense._clustering.pool import pool_methods
from clustersense._clustering.ranking import NETWORKS, Network, RankingModel, take_rows
from clustersense._clustering.search import GroupSearch
from clustersense._load import load
from clustersense._stats.crosstab import cross_table
from clustersense._utils.arrays import Floats, Ints
from clustersense._utils.threads import fitting
from clustersense.metrics._pairs import adjusted_rand

COMMAND = "python -m benchmarks.fit_ranking"
MODEL_PATH = Path(ranking.__file__).with_name(ranking.MODEL_FILE)
GENERATORS = {
    "grouped": problems.grouped,
    "structureless": problems.structureless,
    "unequal": problems.unequal,
}
PROBLEMS = {"grouped": 1500, "structureless": 900, "unequal": 300}  # their seeds count from 0
HELD_OUT = {"grouped": 60, "structureless": 40}
FIRST_HELD_OUT_SEED = 100_000

_FOLDS = 5
_SOLVED = 0.4  # below this ARI the finalists show nothing, and are no example of structure
_BORDERS_PER_CANDIDATE = 2
_WRONG_K_PENALTY = 0.04  # in ARI, per unit of log k
_NOISE_SHARE = 0.7  # a cluster with so much background noise is no group
_LEVEL = 0.05
_DECIMALS = 4
_LIBRARIES = ("numpy", "scipy", "scikit-learn", "numba")

_ABOUT = [
    f"The weights that rank segment's candidates. Written by `{COMMAND}`; do not edit.",
    "methods: the pool that they were fitted to. A candidate is compared only with these methods'.",
    "A newer family's candidates are ranked too, but change no other's features, nor the p-value.",
    "features: each network's inputs, in the order of its weights. features.py has the formulas.",
    "probe: their values on benchmarks/ranking_probe.py. A test fails once the code gives others.",
    "without_groups: the structure network's cross-validated scores for tables with no groups.",
]


# --- Examples ---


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
        pool = measure_pool(sample.points, sample.graph, search.propose().proposals)
    truth = problem.truth[sample.positions]
    aris = [adjusted_rand(cross_table(truth, proposal.codes)) for proposal in pool.proposals]
    return Example(truth, pool, np.array(aris))


def make_examples(
    make: Callable[[str, int, int], Example], counts: Mapping[str, int], first: int, seed: int
) -> list[Example]:
    tasks = [(kind, first + number) for kind, count in counts.items() for number in range(count)]
    return Parallel(-1)(delayed(make)(kind, problem_seed, seed) for kind, problem_seed in tasks)


def border_truth(truth: Ints, codes: Ints, candidate: CandidateMeasures) -> Floats:
    """How unlike the true groups on a border's two sides are. Mere noise makes no border real."""
    table = cross_table(codes, truth + 1, (len(candidate.sizes), truth.max() + 2)).dense()
    noise, members = table[:, 0], table[:, 1:]
    directions = members / (np.linalg.norm(members, axis=1, keepdims=True) + 1e-9)
    is_group = noise < _NOISE_SHARE * table.sum(axis=1)
    a, b = candidate.borders.first, candidate.borders.second
    cosines = (directions[a] * directions[b]).sum(axis=1)
    return np.where(is_group[a] & is_group[b], 1 - cosines, 0)


def all_borders(example: Example) -> list[tuple[Features, Floats]]:
    """For each candidate, its borders' features and their truth."""
    pairs = zip(example.pool.proposals, example.pool.candidates, strict=True)
    return [
        (candidate.border_features, border_truth(example.truth, proposal.codes, candidate))
        for proposal, candidate in pairs
    ]


# --- Fitting ---


def fit_border(examples: Sequence[Example], seed: int) -> Network:
    """Each candidate offers a few of its borders, so that those with many do not dominate."""
    rng = np.random.default_rng(seed)
    sets = []
    for example in examples:
        inputs, targets = [], []
        for features, truth in all_borders(example):
            rows = rng.permutation(len(truth))[:_BORDERS_PER_CANDIDATE]
            inputs.append(take_rows(features, rows))
            targets.append(truth[rows])
        joined = {name: np.concatenate([own[name] for own in inputs]) for name in inputs[0]}
        sets.append((joined, np.concatenate(targets)))
    return fit_network(sets, logistic, seed, units=24, copies=2, steps=2500, decay=1e-4)


def fit_candidate(examples: Sequence[Example], features: Sequence[Features], seed: int) -> Network:
    """The target is the ARI, less a little for a wrong k, which the ARI can overlook."""
    sets = []
    for example, inputs in zip(examples, features, strict=True):
        if example.has_groups:
            ks = np.array([proposal.k for proposal in example.pool.proposals])
            k_errors = np.abs(np.log(ks / (example.truth.max() + 1)))
            sets.append((inputs, example.aris - _WRONG_K_PENALTY * k_errors))
    return fit_network(sets, listwise, seed, units=32, copies=5, steps=3000, decay=5e-3)


def fit_structure(
    examples: Sequence[Example], features: Sequence[Features], candidate: Network, seed: int
) -> tuple[Network, Floats]:
    """The network, and its scores for structureless tables that it was not fitted on."""
    sets = []
    for example, inputs in zip(examples, features, strict=True):
        finalists = np.argsort(-candidate(inputs))[: defaults.FINALISTS]
        if not example.has_groups or example.aris[finalists].max() >= _SOLVED:
            targets = np.full(len(finalists), float(example.has_groups))
            sets.append((take_rows(inputs, finalists), targets))

    def fit(chosen: Sequence[tuple[Features, Floats]]) -> Network:
        return fit_network(chosen, logistic, seed, units=12, copies=3, steps=2500, decay=3e-3)

    unseen = []
    for fold in range(_FOLDS):
        network = fit([one for at, one in enumerate(sets) if at % _FOLDS != fold])
        left_out = sets[fold::_FOLDS]
        unseen += [network(inputs).mean() for inputs, targets in left_out if not targets[0]]
    return fit(sets), np.sort(unseen)


def fit_model(examples: Sequence[Example], seed: int) -> RankingModel:
    methods = pool_methods()
    border = fit_border(examples, seed)
    features = []
    for example in examples:
        odds = [border(candidate.border_features) for candidate in example.pool.candidates]
        features.append(example.pool.candidate_features(odds, methods))
    candidate = fit_candidate(examples, features, seed)
    structure, without_groups = fit_structure(examples, features, candidate, seed)
    return RankingModel(methods, border, candidate, structure, without_groups)


# --- Scoring ---


def held_out_scores(model: RankingModel, examples: Sequence[Example]) -> dict[str, float]:
    top_aris, best_aris, false_alarms = [], [], []
    for example in examples:
        ranked = ranking.rank_measured(example.pool, model)
        if example.has_groups:
            top_aris.append(adjusted_rand(cross_table(example.truth, ranked.proposals[0].codes)))
            best_aris.append(example.aris.max())
        else:
            false_alarms.append(ranked.chance <= _LEVEL)
    borders = [one for example in examples for one in all_borders(example)]
    odds = np.concatenate([model.border(features) for features, _ in borders])
    is_real = np.concatenate([truth > 0.5 for _, truth in borders])
    scores = {
        "mean ARI of the top candidate": np.mean(top_aris),
        "mean ARI of the pool's best": np.mean(best_aris),
        "border AUC": roc_auc_score(is_real, odds),
        f"false alarms at p <= {_LEVEL}": np.mean(false_alarms),
    }
    return {name: round(float(score), 3) for name, score in scores.items()}


# --- The file ---


def library_versions() -> dict[str, str]:
    return {"python": platform.python_version(), **{name: version(name) for name in _LIBRARIES}}


def as_stored(model: RankingModel, fit: Mapping[str, Any]) -> dict[str, Any]:
    """What people read comes first, and the weights last."""
    networks = {name: getattr(model, name) for name in NETWORKS}
    stored = {
        "about": _ABOUT,
        "provenance": {"fit": fit},
        "methods": list(model.methods),
        "features": {name: list(network.features) for name, network in networks.items()},
        "probe": {},
        "weights": {name: _weights(network) for name, network in networks.items()},
        "without_groups": model.without_groups.round(_DECIMALS).tolist(),
    }
    # Some features depend on the border network, so the probe takes it as rounded.
    for level, features in probe_features(RankingModel.from_dict(stored)).items():
        stored["probe"][level] = {name: own.round(5).tolist() for name, own in features.items()}
    return stored


def _weights(network: Network) -> dict[str, list[Any]]:
    parts = ("centre", "unit", "hidden", "output")
    return {part: getattr(network, part).round(_DECIMALS).tolist() for part in parts}


def as_text(value: Any, indent: str = "") -> str:
    """Indented JSON, in which a list of numbers takes one line."""
    inner = indent + "  "
    if isinstance(value, dict):
        lines = [f"{inner}{json.dumps(key)}: {as_text(item, inner)}" for key, item in value.items()]
        return "{\n" + ",\n".join(lines) + f"\n{indent}}}"
    if isinstance(value, list) and isinstance(value[0], str | list):
        lines = [inner + as_text(item, inner) for item in value]
        return "[\n" + ",\n".join(lines) + f"\n{indent}]"
    return json.dumps(value, separators=(",", ":"), allow_nan=False)


def _parse(arguments: Sequence[str] | None) -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        COMMAND, description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--rescore", action="store_true", help="only renew the held-out scores")
    parser.add_argument("--seed", type=int, default=0, help="of the samples, pools and networks")
    for flag, counts in (("--problems", PROBLEMS), ("--held-out", HELD_OUT)):
        parser.add_argument(
            flag,
            type=int,
            nargs=len(counts),
            default=list(counts.values()),
            metavar=tuple(kind.upper() for kind in counts),
            help="how many of each kind (default: %(default)s)",
        )
    parser.add_argument("--cache", help="a folder that keeps the pools; empty it if they change")
    parser.add_argument("--output", type=Path, default=MODEL_PATH, help="the file to write")
    return parser.parse_args(arguments)


def _record(flags: str, seed: int, counts: Mapping[str, int], first: int) -> dict[str, Any]:
    return {
        "command": f"{COMMAND} {flags} {' '.join(map(str, counts.values()))} --seed {seed}",
        "seed": seed,
        "problems": dict(counts),
        "first_problem_seed": first,
        "versions": library_versions(),
    }


def main(arguments: Sequence[str] | None = None) -> None:
    options = _parse(arguments)
    make = Memory(options.cache, verbose=0).cache(make_example)
    if options.rescore:
        stored = ranking.stored_model()  # with its probe as it was, so that drift still shows
    else:
        counts = dict(zip(PROBLEMS, options.problems, strict=True))
        examples = make_examples(make, counts, 0, options.seed)
        with fitting():
            model = fit_model(examples, options.seed)
        stored = as_stored(model, _record("--problems", options.seed, counts, 0))

    counts = dict(zip(HELD_OUT, options.held_out, strict=True))
    examples = make_examples(make, counts, FIRST_HELD_OUT_SEED, options.seed)
    with fitting():
        scores = held_out_scores(RankingModel.from_dict(stored), examples)
    record = _record("--rescore --held-out", options.seed, counts, FIRST_HELD_OUT_SEED)
    stored["provenance"]["held_out"] = {**record, "scores": scores}
    options.output.write_text(as_text(stored) + "\n", encoding="utf-8")
    print(as_text(stored["provenance"]))


if __name__ == "__main__":
    main()
