"""Seeded tables whose truth is known: some with no groups at all, and some with separated blobs."""

from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd
from scipy import stats

from clustersense._utils.arrays import Floats, Ints

Rng = np.random.Generator


def correlated(rng: Rng, n: int, width: int) -> Floats:
    """Standard normal columns that share a few factors, weakly or strongly."""
    loadings = rng.normal(size=(rng.integers(1, min(width, 6) + 1), width)) * rng.uniform(0.2, 2)
    values = rng.normal(size=(n, len(loadings))) @ loadings + rng.normal(size=(n, width))
    return values / np.sqrt(1 + (loadings**2).sum(axis=0))


def messy_column(rng: Rng, normal: Floats, kind: str) -> Any:
    """A column of the given kind that rises with `normal`."""
    ranks = stats.norm.cdf(normal).clip(1e-9, 1 - 1e-9)
    if kind == "skewed":
        return np.exp(normal * rng.uniform(0.4, 1.3))
    if kind == "zeros":
        zeros = rng.uniform(0.2, 0.85)
        amounts = stats.norm.ppf(((ranks - zeros) / (1 - zeros)).clip(1e-6, None))
        amounts = amounts if rng.random() < 0.5 else rng.normal(size=len(normal))
        return np.where(ranks < zeros, 0, np.exp(4 + amounts * rng.uniform(0.2, 1.2)).round(2))
    if kind == "count":
        return stats.poisson.ppf(ranks, np.exp(rng.uniform(-1, 2.5)))
    if kind == "flag":
        return (ranks < rng.uniform(0.05, 0.6)).astype(int)
    if kind == "rating":
        return np.floor(5 * ranks) + 1
    if kind == "category":
        borders = np.cumsum(rng.dirichlet(np.full(rng.integers(2, 8), 2.0)))[:-1]
        return rng.permutation(list("abcdefg"))[np.searchsorted(borders, ranks)]
    return (40 + 10 * normal).round() if kind == "rounded" else normal


MESSY_KINDS = ("zeros", "count", "category", "flag", "skewed", "rounded", "rating", "normal")


def mixed(rng: Rng, n: int, width: int) -> pd.DataFrame:
    """Always some zeros, counts and categories; related in half of the tables."""
    kinds = [*MESSY_KINDS[:3], *rng.choice(MESSY_KINDS, width)]
    latent = (
        correlated(rng, n, len(kinds)) if rng.random() < 0.5 else rng.normal(size=(n, len(kinds)))
    )
    return pd.DataFrame(
        {f"{kind}{at}": messy_column(rng, latent[:, at], kind) for at, kind in enumerate(kinds)}
    )


STRUCTURELESS: dict[str, Callable[[Rng, int, int], Any]] = {
    "correlated Gaussian": correlated,
    "uniform cube": lambda rng, n, width: rng.uniform(size=(n, width)),
    "log-normal": lambda rng, n, width: np.exp(correlated(rng, n, width) * rng.uniform(0.4, 1.3)),
    "zeros, counts and categories": mixed,
}


def structureless(kind: str, seed: int) -> Any:
    rng = np.random.default_rng(seed)
    return STRUCTURELESS[kind](rng, int(rng.choice([150, 400, 1000])), int(rng.integers(2, 11)))


def separated_blobs(seed: int, k: int) -> tuple[Floats, Ints]:
    """Unit Gaussians of unequal size in 2 to 10 columns, no two nearer than 6 to 9."""
    rng = np.random.default_rng(seed)
    width, least = int(rng.integers(2, 11)), rng.uniform(6, 9)
    centres: list[Floats] = []
    while len(centres) < k:
        centre = rng.uniform(0, 1.6 * least * k ** (1 / width), width)
        if all(np.linalg.norm(centre - other) >= least for other in centres):
            centres.append(centre)
    labels = np.repeat(np.arange(k), rng.integers(30, 100, k))
    return np.array(centres)[labels] + rng.normal(size=(len(labels), width)), labels


def one_column_split(seed: int) -> Floats:
    """Five columns, of which only one holds two groups, 5 to 7 standard deviations apart."""
    rng = np.random.default_rng(seed)
    values = rng.normal(size=(int(rng.choice([150, 400, 1000])), 5))
    values[:, rng.integers(5)] += rng.uniform(5, 7) * (
        rng.random(len(values)) < rng.uniform(0.2, 0.5)
    )
    return values / values.std(axis=0)
