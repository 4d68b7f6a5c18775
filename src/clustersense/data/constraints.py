"""The user's limits on a clustering: which k, and how small a cluster may be."""

import math
from itertools import islice
from numbers import Real
from typing import Any

import numpy as np

from clustersense import limits
from clustersense.data.checks import whole_number
from clustersense.errors import InputError


def k_values(k: Any) -> list[int]:
    """A number, or a range or list of them."""
    are_several = np.iterable(k) and not isinstance(k, str)
    given = islice(k, limits.MAX_K_VALUES + 1) if are_several else [k]
    values = sorted({whole_number("k", value, 1) for value in given})
    if not 0 < len(values) <= limits.MAX_K_VALUES:
        raise InputError(
            f"k must hold from 1 to {limits.MAX_K_VALUES} values, such as range(2, 13)."
        )
    return values


def least_rows(min_size: Any, n_rows: int) -> int:
    """`min_size` is a number of rows or, below 1, a share of them."""
    if min_size is None:
        return 1
    if isinstance(min_size, Real) and 0 <= float(min_size) < 1:
        return max(1, math.ceil(float(min_size) * n_rows - 1e-9))
    if isinstance(min_size, Real) and float(min_size) >= 1 and float(min_size).is_integer():
        return int(float(min_size))
    raise InputError(f"min_size is a number of rows, or a share between 0 and 1; got {min_size!r}.")
