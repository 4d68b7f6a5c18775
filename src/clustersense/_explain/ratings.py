"""Which numbers are answers on a rating scale?"""

import numpy as np

from clustersense._stats.bins import FeatureBins

# From the lowest answer to the highest. A count from 0 is seldom a rating, unless it ends at 10.
_SCALES = {
    (0, 10),
    *((1, top) for top in (4, 5, 6, 7, 9, 10)),
    *((-top, top) for top in range(2, 6)),
}


def rating_steps(feature: FeatureBins) -> range | None:
    """The scale, if its values are whole numbers that span a usual one."""
    edges = feature.edges
    if (
        feature.kind != "number"
        or feature.notation != "number"
        or len(edges) < 3
        or np.any(edges % 1)
    ):
        return None
    low, high = int(edges[0]), int(edges[-1])
    return range(low, high + 1) if (low, high) in _SCALES else None
