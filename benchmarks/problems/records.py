"""Tables like those of real studies: correlated, skewed and coarse columns, and untidy classes."""

import numpy as np
import pandas as pd
from scipy import stats

from benchmarks.problems.parts import log_uniform, sizes
from benchmarks.tables import MESSY_KINDS, Rng, messy_column
from clustersense._utils.arrays import Floats, Ints


def latent_classes(
    rng: Rng, n: int, width: int, k: int, spacing: tuple[float, float] = (2.4, 7)
) -> tuple[Floats, Ints]:
    """Classes in a few factors, some with sub-types, seen through correlated noisy columns."""
    factors = int(min(width, rng.integers(2, 4 + k + width // 8)))
    truth = np.repeat(np.arange(k), sizes(rng, n, k))
    centres = rng.normal(size=(k, factors)) * np.exp(rng.normal(size=(k, 1)) * 0.3)
    if rng.random() < 0.25:  # stages along one line
        centres = 0.35 * centres + np.outer(np.arange(k), rng.normal(size=factors))
    gaps = np.linalg.norm(centres[:, None] - centres, axis=2) + np.diag(np.full(k, np.inf))
    centres *= log_uniform(rng, *spacing) / np.median(gaps.min(axis=1))
    hidden = (
        np.vstack([_one_class(rng, count, factors) for count in np.bincount(truth)])
        + centres[truth]
    )
    loadings = rng.normal(size=(factors, width)) * (
        rng.random((factors, width)) < rng.uniform(0.3, 1.2)
    )
    loadings = (loadings + np.eye(factors, width)) / np.sqrt(factors)
    values = (
        hidden @ loadings
        + rng.normal(size=(len(truth), width))
        * log_uniform(rng, 0.1, 0.5)
        * max(1, width / 10) ** 0.35
    )
    if rng.random() < 0.35:  # overall size, which can dwarf the differences in shape
        values += np.outer(
            rng.normal(size=len(truth)), values.std(axis=0) * log_uniform(rng, 0.4, 4)
        )
    return stats.zscore(values), truth


def _one_class(rng: Rng, count: int, factors: int) -> Floats:
    rows = rng.normal(size=(count, factors))
    if rng.random() < 0.35:
        rows /= np.sqrt(rng.chisquare(6, (count, 1)) / 5)
    if rng.random() < 0.3:
        rows[:, 1] += rng.uniform(0.2, 0.6) * (rows[:, 0].clip(-3, 3) ** 2 - 1)
    if rng.random() < 0.3:
        subtypes = rng.normal(size=(3, factors)) * rng.uniform(1, 2.8) / np.sqrt(factors)
        rows = 0.75 * rows + subtypes[rng.integers(3, size=count)]
    mixing = np.eye(factors) + rng.normal(size=(factors, factors)) * rng.uniform(0, 0.7) / np.sqrt(
        factors
    )
    return rows @ mixing * np.exp(rng.normal() * 0.25) * 0.9


def _class_count(rng: Rng, n: int) -> int:
    return min(int(rng.choice([2, 2, 2, 3, 3, 3, 4, 4, 5, 6, 7, 8, 10, 12])), n // 20)


def measurements(rng: Rng, n: int) -> tuple[pd.DataFrame, Ints]:
    values, truth = latent_classes(
        rng, n, int(4 * 50 ** (rng.random() ** 1.7)), _class_count(rng, n)
    )
    skewed, coarse = rng.choice([0, 0.3, 0.9]), rng.choice([0, 0, 0.3, 0.9])
    for column in values.T:
        if rng.random() < skewed:
            column[:] = np.exp(column * rng.uniform(0.2, 0.9))
        if rng.random() < coarse:
            floor = np.quantile(column, rng.choice([0, rng.uniform(0, 0.6)]))
            column[:] = ((column - floor).clip(0) / column.std() * rng.uniform(2, 10)).round()
    if rng.random() < 0.3:
        extra = min(200 - values.shape[1], int(values.shape[1] * rng.uniform(0.2, 2)))
        values = np.hstack([values, rng.normal(size=(len(values), extra))])
    return pd.DataFrame(values).add_prefix("c"), truth


def mixed(rng: Rng, n: int) -> tuple[pd.DataFrame, Ints]:
    values, truth = latent_classes(rng, n, int(rng.integers(4, 20)), min(6, _class_count(rng, n)))
    values = np.hstack([values, rng.normal(size=(len(values), rng.integers(0, 6)))])
    messy = rng.uniform(0.3, 0.9)
    kinds = [rng.choice(MESSY_KINDS) if rng.random() < messy else "normal" for _ in values.T]
    table = pd.DataFrame(
        {f"{kind}{at}": messy_column(rng, values[:, at], kind) for at, kind in enumerate(kinds)}
    )
    return table.mask(rng.random(table.shape) < rng.choice([0, 0, 0.03])), truth
