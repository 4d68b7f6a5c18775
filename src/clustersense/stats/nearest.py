"""Each row's nearest known row."""

import numpy as np
from scipy import sparse

from clustersense.arrays import Ints, Points


def nearest_rows(known: Points, points: Points) -> Ints:
    """For each point, the position of the nearest known one."""
    from sklearn.neighbors import NearestNeighbors

    if not sparse.issparse(known):  # the search expands |x − y|², which cancels far from the origin
        centre = known.mean(axis=0)
        known, points = known - centre, points - centre
    search = NearestNeighbors(n_neighbors=1).fit(known)
    return np.asarray(search.kneighbors(points, return_distance=False)[:, 0])


def complete(points: Points, codes: Ints) -> Ints:
    """Give each row that is in no cluster the cluster of the nearest row that is in one."""
    members, strays = np.flatnonzero(codes >= 0), np.flatnonzero(codes < 0)
    if len(strays) == 0:
        return codes
    completed = codes.copy()
    completed[strays] = codes[members[nearest_rows(points[members], points[strays])]]
    return completed
