"""A fixed table with fixed candidates, on which the model's inputs must not change.

The model file stores their values at the time of its fit, and a test compares. No clusterer is
fitted here, so a new version of scikit-learn changes nothing.
"""

import numpy as np

from clustersense._clustering.borders import cluster_moments, measure_borders
from clustersense._clustering.codes import canonical
from clustersense._clustering.features import Views, inputs, measure
from clustersense._clustering.network import Features, Network
from clustersense._spaces.axes import unit_scale
from clustersense._stats.neighbours import Graph
from clustersense._utils.arrays import Floats, Ints


def probe_candidates() -> tuple[Floats, list[Ints]]:
    """Four unequal groups, two of which touch, and clusterings from right to arbitrary.

    It has more rows and axes than the features look at, so that those limits are held too.
    """
    rng = np.random.RandomState(0)  # the one generator whose stream NumPy has frozen
    groups = rng.permutation(np.repeat(np.arange(4), [480, 330, 210, 105]))
    points = rng.normal(size=(len(groups), 13)) * np.geomspace(1, 0.05, 13)
    points *= np.array([1.0, 0.8, 1.3, 0.5])[groups, None]
    points[:, :2] += np.array([[0, 0], [3.5, 0], [1, 8], [9, 6]])[groups]
    x, y, z = points[:, :3].T
    labelings = [
        groups,
        np.maximum(groups, 1),
        groups // 2,
        np.where((groups == 0) & (y > 0), 4, groups),
        np.digitize(x, [0, 2, 5]),
        2 * np.minimum(groups, 2) + (z > 0.2),
        (z > 0).astype(int),
    ]
    return unit_scale(points), list(map(canonical, labelings))


def probe_views(points: Floats) -> Views:
    answers = np.column_stack([points, points[:, 0] > np.median(points[:, 0])])
    return Views(points, Graph.of(points), points, answers)


def probe_borders() -> Features:
    """Return the features of every border of the probe's candidates."""
    points, clusterings = probe_candidates()
    graph = Graph.of(points)
    by_candidate = [
        measure_borders(points, graph, codes, cluster_moments(points, codes)).features
        for codes in clusterings
    ]
    return {name: np.concatenate([own[name] for own in by_candidate]) for name in by_candidate[0]}


def probe_features(border_network: Network) -> dict[str, Features]:
    """Return the features of the probe's borders, and of its candidates."""
    points, clusterings = probe_candidates()
    pool = [measure(probe_views(points), codes, border_network) for codes in clusterings]
    return {"border": probe_borders(), "candidate": inputs(pool, pool)}
