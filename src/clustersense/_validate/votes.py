"""From each method's curve to its k, and from those to one recommendation."""

from collections.abc import Collection, Mapping
from itertools import pairwise

import numpy as np

from clustersense._validate.curves import Curve

_KNEE = 2.5
_AS_STABLE = 0.02


def cast_votes(curves: Mapping[str, Curve], allowed: Collection[int]) -> dict[str, int | None]:
    def best(name: str, sign: int) -> int | None:
        options = [k for k in curves[name] if k in allowed]
        return max(options, key=lambda k: sign * curves[name][k], default=None)

    return {
        "elbow": elbow(curves["inertia"], allowed),
        "silhouette": best("silhouette", 1),
        "gap": first_gap(curves["gap"], curves["gap_error"], allowed),
        "stability": largest_stable(curves["stability"], allowed),
        "bic": best("bic", -1),
        "calinski_harabasz": best("calinski_harabasz", 1),
        "davies_bouldin": best("davies_bouldin", -1),
    }


def elbow(inertia: Curve, allowed: Collection[int]) -> int | None:
    """Without clusters, inertia falls as a power of k: a straight line on log axes, with no knee."""
    ks = np.array(list(inertia))
    values = np.maximum(list(inertia.values()), 1e-12 * max(inertia.values()) + 1e-300)
    slopes = -np.diff(np.log(values)) / np.diff(np.log(ks))
    bends = {
        int(ks[at]): slopes[at - 1] - max(slopes[at : at + 2])
        for at in range(1, len(slopes))
        if ks[at] in allowed and slopes[at - 1] > _KNEE * max(*slopes[at : at + 2], 0)
    }
    return max(bends, key=bends.__getitem__, default=None)


def first_gap(gap: Curve, error: Curve, allowed: Collection[int]) -> int | None:
    """The least k whose gap is within one standard error of the next one's."""
    return next(
        (k for k, up in pairwise(gap) if k in allowed and gap[k] >= gap[up] - error[up]), None
    )


def largest_stable(stability: Curve, allowed: Collection[int]) -> int | None:
    options = {k: value for k, value in stability.items() if k in allowed}
    return max(
        (k for k in options if options[k] >= max(options.values()) - _AS_STABLE), default=None
    )


def rank_splits(
    votes: Mapping[str, int | None], silhouette: Curve, allowed: Collection[int]
) -> list[int]:
    """Every allowed k above 1, by votes and then by silhouette."""

    def support(k: int) -> tuple[int, float]:
        return sum(vote == k for vote in votes.values()), silhouette[k]

    return sorted((k for k in allowed if k > 1), key=support, reverse=True)
