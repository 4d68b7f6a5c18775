"""A fixed table with fixed candidates, on which the ranking's features must not change.

The model file stores their values at the time of its fit, and a test compares. No clusterer is
fitted here, so a new version of scikit-learn changes nothing.
"""

import numpy as np

from clustersense._clustering.codes import canonical
from clustersense._clustering.features import Features, PoolMeasures, measure_pool
from clustersense._clustering.pool import Proposal
from clustersense._clustering.ranking import RankingModel, features_for_choice
from clustersense._spaces.axes import unit_scale
from clustersense._stats.neighbours import Graph
from clustersense._utils.arrays import Floats


def probe_candidates() -> tuple[Floats, list[Proposal]]:
    """Four unequal groups, two of which touch, and clusterings from right to arbitrary.

    It has more rows and axes than the features look at, so that those limits are held too.
    """
    rng = np.random.RandomState(0)  # the one generator whose stream NumPy has frozen
    groups = rng.permutation(np.repeat(np.arange(4), [320, 220, 140, 70]))
    points = rng.normal(size=(len(groups), 13)) * np.geomspace(1, 0.05, 13)
    points *= np.array([1.0, 0.8, 1.3, 0.5])[groups, None]
    points[:, :2] += np.array([[0, 0], [3.5, 0], [1, 8], [9, 6]])[groups]
    x, y, z = points[:, :3].T
    labelings = {
        "k-means": groups,
        "Ward": np.maximum(groups, 1),
        "Gaussian mixture": groups // 2,
        "tied Gaussian mixture": np.where((groups == 0) & (y > 0), 4, groups),
        "spectral": np.digitize(x, [0, 2, 5]),
        "density peaks": 2 * np.minimum(groups, 2) + (z > 0.2),
        "HDBSCAN": (z > 0).astype(int),
    }
    proposals = [Proposal((method,), canonical(labels)) for method, labels in labelings.items()]
    return unit_scale(points), proposals


def probe_pool() -> PoolMeasures:
    points, proposals = probe_candidates()
    return measure_pool(points, Graph.of(points), proposals)


def probe_features(model: RankingModel) -> dict[str, Features]:
    """The features of every border of the probe's candidates, and of the candidates themselves."""
    pool = probe_pool()
    by_candidate = [candidate.border_features for candidate in pool.candidates]
    borders = {
        name: np.concatenate([own[name] for own in by_candidate]) for name in by_candidate[0]
    }
    odds = [model.border(features) for features in by_candidate]
    points, _ = probe_candidates()
    answers = np.column_stack([points, points[:, 0] > np.median(points[:, 0])])
    _, choice = features_for_choice(pool, model, points - points.mean(axis=0), answers)
    return {
        "border": borders,
        "candidate": pool.candidate_features(odds, model.methods),
        "choice": choice,
    }
