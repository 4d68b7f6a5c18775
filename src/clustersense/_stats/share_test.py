"""Is a share higher in one group of rows than in another? Fisher's exact test, with weights."""

import numpy as np
import scipy  # its parts load on first use, and so never on a Dask worker

from clustersense._utils.arrays import Floats

_HOPELESS_SCORE = 1.5  # standard errors, below which no exact test is needed to say no


def share_test(first: Floats, second: Floats) -> Floats:
    """Two-sided. Each group is (sum of weights, sum of their squares) × (hits, misses) × pair.

    Hits count as their own effective rows, and so do misses, since heavy rows may all be one or the
    other (Rao and Scott 1981). Fractions of rows are rounded towards no difference.
    """
    weights, squares = first + second
    rows = np.rint(weights**2 / np.where(squares > 0, squares, 1))
    hits, misses = rows * first[0] / np.where(weights > 0, weights, 1)
    all_hits, all_misses = rows
    is_lower = hits * all_misses < misses * all_hits
    hits, misses = np.where(is_lower, rows - [hits, misses], [hits, misses])  # of the higher group
    hits, misses = np.floor(hits + 1e-9), np.ceil(misses - 1e-9)

    n, size = all_hits + all_misses, hits + misses
    with np.errstate(all="ignore"):
        score = (hits - size * all_hits / n) / np.sqrt(
            size * (n - size) * all_hits * all_misses / n**3
        )
    p_values, asked = np.ones(len(n)), score > _HOPELESS_SCORE
    p_values[asked] = 2 * scipy.stats.hypergeom.sf(
        hits[asked] - 1, n[asked], all_hits[asked], size[asked]
    )
    return p_values.clip(0, 1)
