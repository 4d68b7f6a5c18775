"""Fit the model that judges clusterings, cross-validate it, and write model.json.

    python -m benchmarks.fit_model TABLES CACHE

TABLES holds the public tables that docs/architecture.md lists, each with a column `class`. CACHE
keeps the problems' pools between fits: empty it after a change to the space, the smoothing or the
pool. It also receives the held-out models that `benchmarks.real_tables` scores.
"""

import argparse
import json
import platform
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import partial
from importlib.metadata import version
from itertools import pairwise
from pathlib import Path
from typing import Any

import numpy as np
from joblib import Memory, Parallel, delayed
from scipy.special import expit

from benchmarks.model_examples import (
    GENERATED,
    REAL,
    WITH_GROUPS,
    PoolExample,
    Task,
    border_example,
    pool_example,
)
from benchmarks.model_probe import probe_borders, probe_features
from benchmarks.networks import fit_network, listwise, logistic
from clustersense._clustering import model as stored_file
from clustersense._clustering.model import NETWORKS, Model, expected_aris, finalists, kind_of_table
from clustersense._clustering.network import Features, Network
from clustersense._utils.arrays import Floats
from clustersense._utils.threads import fitting

COMMAND = "python -m benchmarks.fit_model"
MODEL_PATH = Path(stored_file.__file__).with_name(stored_file.MODEL_FILE)
# The seeds of generated problems count from 0. Real kinds are counted per table.
PROBLEMS = {
    "grouped": 800,
    "unequal": 100,
    "realistic": 300,
    "lone_column": 60,
    "structureless": 600,
    "misleading": 800,
    "whole": 2,
    "classes": 30,
}
FOLDS = 10

_SOLVED = 0.4  # below this ARI the finalists show nothing, and are no example of structure
_WRONG_K_PENALTY = 0.02  # in ARI, per unit of log k. The ARI alone can overlook a wrong k
_CALIBRATION_STEPS = (0, 0.1, 0.3, 0.5, 0.7, 0.9, 1)
_DECIMALS = 4
_LIBRARIES = ("numpy", "scipy", "scikit-learn", "numba")

_ABOUT = [
    f"The weights that judge clusterings. Written by `{COMMAND}`; do not edit.",
    "features: each network's inputs, in order. borders.py and features.py have the formulas.",
    "probe: their values on benchmarks/model_probe.py. A test fails once the code gives others.",
    "null_scores: the structure network's cross-validated scores for each kind of table with no groups.",
]

Example = tuple[Features, Floats]


def fold_of(task: Task) -> int:
    """Return the fold. All the problems that come from one real table share theirs."""
    return (task.number if task.table is None else task.table) % FOLDS


# --- Fitting ---


def fit_border(examples: Sequence[Example]) -> Network:
    return fit_network(examples, logistic, 0, units=24, copies=2, steps=3000, decay=1e-4)


def fit_choice(pools: Sequence[PoolExample]) -> Network:
    grouped = [pool for pool in pools if pool.true_k > 1]
    examples = [
        (pool.features, pool.aris - _WRONG_K_PENALTY * np.abs(np.log(pool.ks / pool.true_k)))
        for pool in grouped
    ]
    weights = list(map(_weight, grouped))
    return fit_network(
        examples, listwise, 0, units=24, copies=6, steps=2500, decay=5e-3, weights=weights
    )


def _weight(pool: PoolExample) -> float:
    """Return more for whole tables and for many classes, as most subsets have two."""
    if pool.task.kind == "classes":
        return float(np.sqrt(min(pool.true_k, 5) / 3))
    return 2.5 if pool.task.kind == "whole" else 1.0


def structure_examples(pools: Sequence[PoolExample], choice: Network) -> dict[Task, Example]:
    """Return them from generated problems alone: no real table is known to have no groups."""
    examples = {}
    for pool in pools:
        best = finalists(pool.features | {"ari": pool.aris}, choice(pool.features))
        aris = best.pop("ari")
        if pool.task.kind in GENERATED and (pool.true_k == 1 or aris.max() >= _SOLVED):
            examples[pool.task] = best, np.full(len(aris), float(pool.true_k > 1))
    return examples


def fit_structure(examples: Sequence[Example]) -> Network:
    return fit_network(examples, logistic, 0, units=16, copies=4, steps=3000, decay=1e-3)


def fit_folds(fit: Callable[[list[Any]], Network], examples: Mapping[Task, Any]) -> list[Network]:
    """Return one network that lacks each fold, and last one that is fitted on them all."""

    def quietly(chosen: list[Any]) -> Network:
        with fitting():
            return fit(chosen)

    subsets = (
        [example for task, example in examples.items() if fold_of(task) != fold]
        for fold in range(FOLDS + 1)
    )
    return list(Parallel(-1)(map(delayed(quietly), subsets)))


# --- Held-out scores ---


def border_scores(
    examples: Mapping[Task, Example], networks: Sequence[Network]
) -> dict[str, float]:
    chances = np.concatenate(
        [expit(networks[fold_of(task)](features)) for task, (features, _) in examples.items()]
    )
    truth = np.concatenate([targets for _, targets in examples.values()])
    return {
        f"real, of chances from {low} to {high}": truth[(chances >= low) & (chances < high)].mean()
        for low, high in pairwise(_CALIBRATION_STEPS)
    }


def choice_scores(
    pools: Sequence[PoolExample], networks: Sequence[Network]
) -> Iterator[tuple[str, list[float]]]:
    """Yield the mean ARI of the hedged choice, of the most merit, and of the pool's best."""
    for kind in PROBLEMS:
        aris = []
        for pool in pools:
            if pool.task.kind == kind and pool.true_k > 1:
                merits = networks[fold_of(pool.task)](pool.features)
                hedged = expected_aris(pool.agreement, merits).argmax()
                aris.append([pool.aris[hedged], pool.aris[merits.argmax()], pool.aris.max()])
        if aris:
            yield kind, np.mean(aris, axis=0).round(3).tolist()


# --- The file ---


def as_stored(model: Model, provenance: Mapping[str, Any]) -> dict[str, Any]:
    """Return what people read first, and the weights last."""
    networks = {name: getattr(model, name) for name in NETWORKS}
    stored = {
        "about": _ABOUT,
        "provenance": dict(provenance),
        "features": {name: list(network.features) for name, network in networks.items()},
        "probe": {},
        "weights": {name: _weights(network) for name, network in networks.items()},
        "null_scores": {
            kind: scores.round(_DECIMALS).tolist() for kind, scores in model.null_scores.items()
        },
    }
    # Some features depend on the border network, so the probe takes it as rounded.
    for level, features in probe_features(Model.from_dict(stored).border).items():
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


def held_out_path(cache: Path, table: int) -> Path:
    """Return the file of the model that never saw this table."""
    return cache / f"held-out-{table % FOLDS}.json"


def _for_each(make: Callable[[Task], Any], tasks: Sequence[Task]) -> dict[Task, Any]:
    made = zip(tasks, Parallel(-1)(map(delayed(make), tasks)), strict=True)
    return {task: example for task, example in made if example is not None}


def _pools(tasks: Sequence[Task], border: Network) -> list[PoolExample]:
    return list(_for_each(partial(pool_example, border_network=border), tasks).values())


def _without(pool: PoolExample, names: Sequence[str]) -> PoolExample:
    return pool._replace(
        features={name: own for name, own in pool.features.items() if name not in names}
    )


def _parse() -> argparse.Namespace:
    formatter = argparse.RawDescriptionHelpFormatter
    parser = argparse.ArgumentParser(COMMAND, description=__doc__, formatter_class=formatter)
    parser.add_argument("tables", type=Path)
    parser.add_argument("cache", type=Path)
    parser.add_argument("--without", nargs="+", default=[], help="inputs to leave out, as a trial")
    parser.add_argument("--output", type=Path, default=MODEL_PATH, help="the file to write")
    return parser.parse_args()


def main() -> None:
    options = _parse()
    options.cache.mkdir(parents=True, exist_ok=True)
    tables = tuple(sorted(options.tables.glob("*.csv*")))
    counts = {
        kind: count * (len(tables) if kind in REAL else 1) for kind, count in PROBLEMS.items()
    }
    tasks = [
        Task(kind, number, tables, options.cache)
        for kind in counts
        for number in range(counts[kind])
    ]

    # The probe's values key the measures, so that they are taken again if a formula changes.
    memory = Memory(options.cache, verbose=0)
    # Borders are judged only in tables that have groups, so they are learnt from those.
    grouped = [task for task in tasks if task.kind in WITH_GROUPS]
    borders = memory.cache(_keyed)(probe_borders(), _for_each, border_example, grouped)
    *held_out_borders, border = fit_folds(fit_border, borders)
    probe = probe_features(border)
    pools = [
        _without(pool, options.without)
        for pool in memory.cache(_keyed)(probe, _pools, tasks, border)
    ]

    *held_out_choices, choice = fit_folds(fit_choice, {pool.task: pool for pool in pools})
    finals = structure_examples(pools, choice)
    *held_out_structures, structure = fit_folds(fit_structure, finals)
    null_scores = defaultdict(list)
    for task, (features, targets) in finals.items():
        if not targets[0]:
            score = held_out_structures[fold_of(task)](features).mean()
            null_scores[kind_of_table(features)].append(score)
    nulls = {kind: np.sort(scores) for kind, scores in null_scores.items()}
    model = Model(border, choice, structure, nulls)

    calibration = border_scores(borders, held_out_borders)
    provenance = {
        "command": f"{COMMAND} TABLES CACHE",
        "tables": " ".join(path.name.split(".")[0] for path in tables),
        "problems": counts,
        "versions": {
            "python": platform.python_version(),
            **{name: version(name) for name in _LIBRARIES},
        },
        "held-out borders": {name: round(float(share), 2) for name, share in calibration.items()},
        "held-out ARI: hedged, most merit, best in the pool": dict(
            choice_scores(pools, held_out_choices)
        ),
    }
    options.output.write_text(as_text(as_stored(model, provenance)) + "\n", encoding="utf-8")
    for fold, network in enumerate(held_out_choices):
        stored = as_stored(replace(model, choice=network), provenance)
        held_out_path(options.cache, fold).write_text(as_text(stored), encoding="utf-8")
    print(as_text(provenance))


def _keyed(key: object, compute: Callable[..., Any], *arguments: Any) -> Any:
    return compute(*arguments)


if __name__ == "__main__":
    main()
