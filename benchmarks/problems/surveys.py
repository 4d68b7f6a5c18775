"""Questionnaires with types of respondent, and studies whose few classes overlap."""

import numpy as np
import pandas as pd
from scipy import stats

from benchmarks.problems.parts import Rng, log_uniform, sizes
from benchmarks.problems.records import latent_classes
from benchmarks.tables import MESSY_KINDS, messy_column
from clustersense._utils.arrays import Floats, Ints


def class_count(rng: Rng, n: int) -> int:
    return max(2, min(int(rng.choice([2, 2, 2, 2, 3, 3, 3, 4, 4, 5, 6, 7, 8, 10])), n // 18))


def _answers(rng: Rng, leanings: Floats, kind: str) -> np.ndarray:
    """One question. A row's leaning decides its answer."""
    ranks = stats.rankdata(leanings) / (len(leanings) + 1)
    n_levels = {"flag": 2, "rating": int(rng.integers(3, 8)), "category": int(rng.integers(3, 7))}[
        kind
    ]
    steps = np.searchsorted(np.cumsum(rng.dirichlet(np.full(n_levels, 3.0)))[:-1], ranks)
    return rng.permutation(list("abcdefg"))[steps] if kind == "category" else steps


def _with_gaps(rng: Rng, table: pd.DataFrame) -> pd.DataFrame:
    return table.mask(rng.random(table.shape) < rng.choice([0, 0, 0, 0.03, 0.1]))


def types(rng: Rng, n: int) -> tuple[pd.DataFrame, Ints]:
    """Each type has its own chances of each answer. Within a type, answers may still be related."""
    k = class_count(rng, n)
    truth = np.repeat(np.arange(k), sizes(rng, n, k))
    width = int(rng.integers(4 + k // 2, 12 + 3 * k))
    kinds = rng.choice(["flag", "rating", "category"], width, p=rng.dirichlet([0.7, 0.5, 0.4]))
    strength = log_uniform(rng, 0.5, 2.2) * rng.gamma(2, 0.5, width)
    profiles = rng.choice([-1, 1], (k, width)) * rng.uniform(0.3, 1.3, (k, width)) * strength
    if k > 3 and rng.random() < 0.5:  # families of types that are alike
        families = rng.choice([-1, 1], (k // 2, width)) * strength
        profiles = 0.7 * profiles + 0.7 * families[rng.integers(k // 2, size=k)]
    loadings = (
        rng.normal(size=(3, width)) * (rng.random((3, width)) < 0.5) * rng.choice([0, 0.4, 0.9])
    )
    leanings = (
        profiles[truth]
        + rng.normal(size=(len(truth), 3)) @ loadings
        + rng.normal(size=(len(truth), width))
    )
    columns = {f"{kind}{at}": _answers(rng, leanings[:, at], kind) for at, kind in enumerate(kinds)}
    for at in range(rng.choice([0, 0, 1, 4])):
        columns[f"number{at}"] = messy_column(
            rng,
            stats.zscore(rng.normal(size=k)[truth] * 0.7 + rng.normal(size=len(truth))),
            rng.choice(["skewed", "rounded"]),
        )
    return _with_gaps(rng, pd.DataFrame(columns)), truth


def overlapping(rng: Rng, n: int) -> tuple[pd.DataFrame, Ints]:
    """Classes that run into each other, seen through skewed measurements and ratios of them."""
    k = class_count(rng, n)
    values, truth = latent_classes(
        rng, n, int(4 * 12 ** rng.random() ** 1.3), k, spacing=(2.0, 4.5)
    )
    amounts = np.exp(values * rng.choice([0.1, 0.3, 0.7]) * rng.uniform(0.5, 1.3, values.shape[1]))
    table = pd.DataFrame(amounts).add_prefix("c")
    for at in range(rng.choice([0, 0, 2, 6])):
        first, second = amounts.T[rng.choice(amounts.shape[1], 2, replace=False)]
        table[f"derived{at}"] = first / second if rng.random() < 0.5 else first * second
    messy = rng.choice([0, 0, 0, 0.3, 0.7])
    for at in np.flatnonzero(rng.random(values.shape[1]) < messy):
        table[f"c{at}"] = messy_column(rng, values[:, at], rng.choice(MESSY_KINDS))
    return _with_gaps(rng, table) if rng.random() < 0.3 else table, truth


def traits(rng: Rng, n: int, width: int) -> pd.DataFrame:
    """A questionnaire with no types: a few traits, of any one-humped shape, drive the answers."""
    width = max(4, min(width, 30))
    shape = (n, int(rng.integers(1, 5)))
    hidden = [rng.normal(size=shape), rng.gamma(4, size=shape) / 2, rng.beta(2, 2, shape) * 4.5][
        rng.integers(3)
    ]
    loadings = (
        rng.normal(size=(shape[1], width))
        * (rng.random((shape[1], width)) < 0.7)
        * log_uniform(rng, 0.4, 1.8)
    )
    leanings = hidden @ loadings + rng.normal(size=(n, width))
    kinds = rng.choice(["flag", "rating", "category"], width, p=rng.dirichlet([0.7, 0.7, 0.3]))
    return _with_gaps(
        rng,
        pd.DataFrame(
            {f"{kind}{at}": _answers(rng, leanings[:, at], kind) for at, kind in enumerate(kinds)}
        ),
    )
