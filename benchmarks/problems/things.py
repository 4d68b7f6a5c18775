"""Classes of real things, which are seldom Gaussian in the columns that were measured.

Such classes bend, have tails and lie on grids, so a mixture keeps finding more of them than there are.
"""

import numpy as np
import pandas as pd

from benchmarks.problems.parts import Rng, log_uniform
from benchmarks.problems.records import latent_classes
from benchmarks.problems.surveys import class_count
from clustersense._utils.arrays import Floats, Ints


def _traits(rng: Rng, n: int, width: int) -> tuple[Floats, Ints]:
    """Overlapping classes, in z-scores. One may be rare and spread wide, as faults are."""
    values, truth = latent_classes(rng, n, width, class_count(rng, n), spacing=(2.5, 5.5))
    if rng.random() < 0.25:
        last = truth == truth.max()
        centre = values[last].mean(axis=0)
        away = np.outer(rng.exponential(size=last.sum()), centre - values[~last].mean(axis=0))
        values[last] += rng.uniform(0.3, 1) * away
        kept = ~last | (rng.random(len(truth)) < max(rng.uniform(0.15, 0.5), 20 / last.sum()))
        values, truth = values[kept], truth[kept]
    return (values - values.mean(axis=0)) / values.std(axis=0), truth


def _formula(rng: Rng, lengths: Floats) -> Floats:
    """Such as an area, a perimeter, a ratio or an eccentricity."""
    first, second = lengths.T[rng.choice(lengths.shape[1], 2, replace=False)]
    formulas = [
        first,
        first * second,
        first / second,
        np.hypot(first, rng.uniform(0.3, 1) * second),
        np.sqrt(first * second),
        np.sqrt(1 - (first / second / (1.05 * (first / second).max())) ** 2),
        first * second / (first + second) ** 2,
        np.prod(lengths ** rng.normal(size=lengths.shape[1]), axis=1),
    ]
    return formulas[rng.integers(len(formulas))]


def formulas(rng: Rng, n: int) -> tuple[pd.DataFrame, Ints]:
    """Many columns that are worked out from a few lengths, beside a few that tell nothing."""
    traits, truth = _traits(rng, n, int(rng.integers(2, 6)))
    lengths = np.exp(traits * log_uniform(rng, 0.07, 0.5))
    columns = np.column_stack([_formula(rng, lengths) for _ in range(int(log_uniform(rng, 5, 35)))])
    columns += rng.standard_t(4, columns.shape) * columns.std(axis=0) * log_uniform(rng, 0.005, 0.2)
    idle = rng.beta(2, rng.uniform(1, 8), (len(truth), rng.integers(3)))
    return pd.DataFrame(np.hstack([columns, idle])).add_prefix("c"), truth


def bent(rng: Rng, n: int) -> tuple[pd.DataFrame, Ints]:
    """Seen through instruments that saturate, and whose errors grow with the reading."""
    traits, truth = _traits(rng, n, int(rng.integers(2, 9)))
    inner = traits @ rng.normal(size=(traits.shape[1], 16)) / np.sqrt(traits.shape[1])
    inner = np.tanh(rng.uniform(0.3, 0.9) * inner + rng.normal(size=16))
    columns = inner @ rng.normal(size=(16, int(log_uniform(rng, 3, 50))))
    columns = (columns - columns.mean(axis=0)) / columns.std(axis=0)
    columns += (
        rng.normal(size=columns.shape)
        * log_uniform(rng, 0.03, 0.6)
        * rng.lognormal(0, 0.4, (len(truth), 1))
    )
    return pd.DataFrame(np.exp(columns * rng.uniform(0.01, 0.8, columns.shape[1]))).add_prefix(
        "c"
    ), truth


def on_a_grid(rng: Rng, n: int) -> tuple[pd.DataFrame, Ints]:
    """A few coarse readings, whose steps may be uneven, and some of which are favourites."""
    traits, truth = _traits(rng, n, int(rng.integers(2, 6)))
    table = pd.DataFrame(traits).add_prefix("c")
    for name in table.columns[rng.random(table.shape[1]) < 0.8]:
        steps = np.cumsum(rng.gamma(log_uniform(rng, 2, 50), size=int(log_uniform(rng, 8, 40))))
        steps = np.interp(steps, steps[[0, -1]], np.quantile(table[name], [0.01, 0.99]))
        table[name] = steps[np.abs(table[name].to_numpy()[:, None] - steps).argmin(axis=1)]
    return table, truth
