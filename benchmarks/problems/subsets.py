"""Problems cut from a real table: some of its classes, rows and columns."""

from functools import cache
from pathlib import Path

import numpy as np
import pandas as pd

from benchmarks.problems.parts import log_uniform
from benchmarks.tables import Rng
from clustersense._utils.arrays import Ints

_LEAST_CLASS_ROWS = 12
_MOST_COLUMNS = 150  # wider subsets take long, and are reduced to the same 20 axes anyway


@cache
def read_table(path: Path) -> tuple[pd.DataFrame, Ints]:
    """Return the features and the class codes of a CSV file that has a column `class`."""
    table = pd.read_csv(path)
    classes, _ = pd.factorize(table.pop("class"))
    return table, classes


def some_classes(rng: Rng, path: Path) -> tuple[pd.DataFrame, Ints]:
    """Return two or more classes, sometimes in other proportions than the table's."""
    table, classes = read_table(path)
    usable = np.flatnonzero(np.bincount(classes) >= _LEAST_CLASS_ROWS)
    count = len(usable) if rng.random() < 0.3 else round(log_uniform(rng, 1.6, len(usable) + 0.4))
    kept_shares = np.zeros(classes.max() + 1)
    chosen = rng.choice(usable, count, replace=False)
    kept_shares[chosen] = rng.uniform(0.25, 1, count) if rng.random() < 0.4 else 1
    rows = np.flatnonzero(rng.random(len(classes)) < kept_shares[classes])
    rows = rng.permutation(rows)[: int(log_uniform(rng, 40, 400) * (count + 1))][:2000]
    return _some_columns(rng, table.iloc[rows]), pd.factorize(classes[rows])[0]


def _some_columns(rng: Rng, table: pd.DataFrame) -> pd.DataFrame:
    width = table.shape[1]
    count = width if rng.random() < 0.35 else max(3, round(width * log_uniform(rng, 0.25, 1)))
    columns = np.sort(rng.permutation(width)[: min(count, _MOST_COLUMNS)])
    return table.iloc[:, columns].reset_index(drop=True)
