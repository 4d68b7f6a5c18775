"""Fit the networks behind `segment` on generated problems, and write ranking_model.json.

    python -m benchmarks.fit_ranking                 fit, score and write: over an hour on two cores
    python -m benchmarks.fit_ranking --choice-only   keep the first three networks: a quarter of that
    python -m benchmarks.fit_ranking --rescore       keep the weights, and renew their held-out scores

Refit after any change to the smoothing, the pool or the features.
"""

import argparse
import json
import platform
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import partial
from importlib.metadata import version
from pathlib import Path
from typing import Any

import numpy as np
from joblib import Memory
from sklearn.metrics import roc_auc_score

from benchmarks.networks import fit_network, listwise, logistic
from benchmarks.ranking_examples import (
    ChoiceExample,
    Example,
    make_choice_example,
    make_example,
    make_examples,
)
from benchmarks.ranking_probe import probe_features
from clustersense import _defaults as defaults
from clustersense._clustering import ranking
from clustersense._clustering.features import (
    CandidateMeasures,
    Features,
)
from clustersense._clustering.pool import pool_methods
from clustersense._clustering.ranking import NETWORKS, Network, RankingModel, take_rows
from clustersense._stats.crosstab import cross_table
from clustersense._utils.arrays import Floats, Ints
from clustersense._utils.threads import fitting
from clustersense.metrics._pairs import adjusted_rand

COMMAND = "python -m benchmarks.fit_ranking"
MODEL_PATH = Path(ranking.__file__).with_name(ranking.MODEL_FILE)
PROBLEMS = {"grouped": 1500, "structureless": 900, "unequal": 300}  # their seeds count from 0
CHOICE_PROBLEMS = {"grouped": 380, "unequal": 50, "realistic": 600}  # unseen by the other networks
FIRST_CHOICE_SEED = 10_000
HELD_OUT = {"grouped": 60, "structureless": 40, "realistic": 60}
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


def fit_choice(examples: Sequence[ChoiceExample], seed: int) -> Network:
    sets = [(one.features, one.aris - _WRONG_K_PENALTY * one.k_errors) for one in examples]
    return fit_network(sets, listwise, seed, units=24, copies=5, steps=3000, decay=5e-3)


def fit_model(examples: Sequence[Example], seed: int) -> RankingModel:
    """Its `choice` is still to be fitted, on what the others make of further problems."""
    methods = tuple(
        method
        for method in pool_methods()
        if any(method in p.methods for e in examples for p in e.pool.proposals)
    )
    border = fit_border(examples, seed)
    features = []
    for example in examples:
        odds = [border(candidate.border_features) for candidate in example.pool.candidates]
        features.append(example.pool.candidate_features(odds, methods))
    candidate = fit_candidate(examples, features, seed)
    structure, without_groups = fit_structure(examples, features, candidate, seed)
    return RankingModel(methods, border, candidate, structure, candidate, without_groups)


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


def choice_scores(
    model: RankingModel, examples: Sequence[ChoiceExample], kind: str
) -> dict[str, float]:
    picks = {
        "the chosen labels": [model.choice(one.features).argmax() for one in examples],
        "the candidate network's choice": [
            one.features["merit_shortfall"].argmin() for one in examples
        ],
        "the best labels in the pool": [one.aris.argmax() for one in examples],
    }
    return {
        f"{kind}: mean ARI of {name}": round(
            float(np.mean([one.aris[at] for one, at in zip(examples, own, strict=True)])), 3
        )
        for name, own in picks.items()
    }


# --- The file ---


def library_versions() -> dict[str, str]:
    return {"python": platform.python_version(), **{name: version(name) for name in _LIBRARIES}}


def as_stored(model: RankingModel, provenance: Mapping[str, Any]) -> dict[str, Any]:
    """What people read comes first, and the weights last."""
    networks = {name: getattr(model, name) for name in NETWORKS}
    stored = {
        "about": _ABOUT,
        "provenance": dict(provenance),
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
    parser.add_argument("--choice-only", action="store_true", help="fit only the last network")
    parser.add_argument("--seed", type=int, default=0, help="of the samples, pools and networks")
    for flag, counts in (
        ("--problems", PROBLEMS),
        ("--choice-problems", CHOICE_PROBLEMS),
        ("--held-out", HELD_OUT),
    ):
        parser.add_argument(
            flag,
            type=int,
            nargs=len(counts),
            default=list(counts.values()),
            metavar=tuple(kind.upper() for kind in counts),
            help="how many of each kind (default: %(default)s)",
        )
    parser.add_argument(
        "--cache",
        help="a folder that keeps the pools; empty it if they, or the first networks, change",
    )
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


def _fit(options: argparse.Namespace, memory: Memory) -> dict[str, Any]:
    model, provenance = ranking.fitted_model(), {"fit": ranking.stored_model()["provenance"]["fit"]}
    if not options.choice_only:
        counts = dict(zip(PROBLEMS, options.problems, strict=True))
        examples = make_examples(memory.cache(make_example), counts, 0, options.seed)
        with fitting():
            model = fit_model(examples, options.seed)
        provenance["fit"] = _record("--problems", options.seed, counts, 0)
    counts = dict(zip(CHOICE_PROBLEMS, options.choice_problems, strict=True))
    make = partial(memory.cache(make_choice_example, ignore=["model"]), model)
    choices = make_examples(make, counts, FIRST_CHOICE_SEED, options.seed)
    with fitting():
        model = replace(model, choice=fit_choice(choices, options.seed))
    provenance["choice_fit"] = _record(
        "--choice-only --choice-problems", options.seed, counts, FIRST_CHOICE_SEED
    )
    return as_stored(model, provenance)


def _score(model: RankingModel, options: argparse.Namespace, memory: Memory) -> dict[str, Any]:
    counts = dict(zip(HELD_OUT, options.held_out, strict=True))
    smoothed = {kind: counts[kind] for kind in ("grouped", "structureless")}
    examples = make_examples(
        memory.cache(make_example), smoothed, FIRST_HELD_OUT_SEED, options.seed
    )
    with fitting():
        scores = held_out_scores(model, examples)
    make = partial(memory.cache(make_choice_example, ignore=["model"]), model)
    for kind in ("grouped", "realistic"):
        scores |= choice_scores(
            model,
            make_examples(make, {kind: counts[kind]}, FIRST_HELD_OUT_SEED, options.seed),
            kind,
        )
    return {
        **_record("--rescore --held-out", options.seed, counts, FIRST_HELD_OUT_SEED),
        "scores": scores,
    }


def main(arguments: Sequence[str] | None = None) -> None:
    options = _parse(arguments)
    memory = Memory(options.cache, verbose=0)
    # A rescoring keeps the probe as it was, so that drift still shows.
    stored = ranking.stored_model() if options.rescore else _fit(options, memory)
    stored["provenance"]["held_out"] = _score(RankingModel.from_dict(stored), options, memory)
    options.output.write_text(as_text(stored) + "\n", encoding="utf-8")
    print(as_text(stored["provenance"]))


if __name__ == "__main__":
    main()
