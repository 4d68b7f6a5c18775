"""What the last network knows of a candidate, beyond its borders: how it fits the rows as they are.

The earlier networks see the smoothed sample, where shapes show and flags do not. On a real table,
classes overlap and many columns are levels, and there these measures say more.
"""

import numpy as np

from clustersense._clustering.codes import explained_share, share_nearest_own_centre
from clustersense._clustering.families.latent_class import Model, holds_levels
from clustersense._clustering.features import (
    Features,
    PoolMeasures,
    compare_candidates,
    sample_silhouettes,
)
from clustersense._utils.arrays import Flags, Floats, Ints

_LEADERS = 15  # the best candidates by merit, whose agreement is a consensus
_FITTED_ROWS = 1000
_SLIGHT_AXIS = 0.005  # of the variance. Such axes come from columns that are formulas of others
_CARRIED = (
    "log_k", "has_two_clusters", "log_smallest_share", "largest_share", "entropy", "weakest_odds", "mean_chance",
    "mean_split_gain", "mean_log_spacing",
    "certainty_full", "certainty_tied", "log_rows", "log_axes", "log_local_dimension",
)  # fmt: skip


def choice_features(
    pool: PoolMeasures, earlier: Features, merits: Floats, points: Floats, answers: Floats
) -> Features:
    """`earlier` and `merits` are the candidate network's inputs and outputs."""
    codes = [proposal.codes for proposal in pool.proposals]
    ks = np.array([proposal.k for proposal in pool.proposals])
    agreement, _ = compare_candidates(pool.proposals)
    leaders = np.argsort(-merits, kind="stable")[:_LEADERS]
    silhouettes = sample_silhouettes(points, pool.proposals)
    explained = np.clip([explained_share(points, own) for own in codes], 1e-6, 1 - 1e-6)
    spread_ratio = np.log(explained / (1 - explained) / (ks - 1))
    classes = Model.of(answers[:_FITTED_ROWS])
    information, certainty = np.array(
        [_as_latent_classes(classes, own[:_FITTED_ROWS]) for own in codes]
    ).T

    def made_by(*methods: str) -> Flags:
        return np.array(
            [not set(methods).isdisjoint(proposal.methods) for proposal in pool.proposals]
        )

    variances = np.sort(points.var(axis=0))[::-1] / (points.var(axis=0).sum() or 1)
    same_k = ks[:, None] == ks
    np.fill_diagonal(same_k, False)
    return {
        "merit_shortfall": np.log1p(merits.max() - merits),
        "best_merit_lead": np.full(len(ks), np.log1p(merits.max() - np.median(merits))),
        **{name: earlier[name] for name in _CARRIED},
        "own_silhouette": silhouettes,
        "own_silhouette_shortfall": np.log1p(20 * (silhouettes.max() - silhouettes)),
        "explained": explained,
        "explained_shortfall_at_k": np.where(ks[:, None] == ks, explained, 0).max(axis=1)
        - explained,
        "spread_ratio_shortfall": np.log1p(3 * (spread_ratio.max() - spread_ratio)),
        "class_fit_shortfall": np.log1p(30 * (information.max() - information) / answers.shape[1]),
        "class_certainty": certainty,
        "agreement_with_leaders": agreement[:, leaders].mean(axis=1),
        "agreement_with_all": agreement.mean(axis=1),
        "agreement_at_k": (agreement * same_k).sum(axis=1) / np.maximum(same_k.sum(axis=1), 1),
        "by_kmeans": made_by("k-means").astype(float),
        "by_mixture": made_by("Gaussian mixture").astype(float),
        "by_tied_mixture": made_by("tied Gaussian mixture").astype(float),
        "by_latent_classes": made_by("latent classes").astype(float),
        "by_neighbours": made_by("spectral", "density peaks", "HDBSCAN").astype(float),
        **_shallowest_borders(pool),
        "nearest_own_centre": np.array([share_nearest_own_centre(points, own) for own in codes]),
        "share_of_two_axes": np.full(len(ks), variances[:2].sum()),
        "share_of_slight_axes": np.full(len(ks), np.mean(variances < _SLIGHT_AXIS)),
        "share_of_distinct_rows": np.full(len(ks), len(np.unique(points, axis=0)) / len(points)),
        "share_of_levels": np.full(len(ks), holds_levels(answers).mean()),
    }


def _shallowest_borders(pool: PoolMeasures) -> Features:
    """A bend in a class makes two Gaussians fit better than one, but it makes no valley."""
    borders = [candidate.borders for candidate in pool.candidates]
    return {
        "highest_dip": np.array([own.dip.max(initial=0) for own in borders]).clip(0, 2),
        "mean_dip": np.array([own.dip.clip(0, 2).sum() / max(len(own.dip), 1) for own in borders]),
        "widest_waist": np.array([own.waist.max(initial=0) for own in borders]).clip(0, 2),
    }


def _as_latent_classes(model: Model, codes: Ints) -> tuple[float, float]:
    """Per row, the penalised log-likelihood of classes with these members; and how sure they are."""
    posteriors, likelihoods = model.step(model.posterior_of(codes))
    penalty = model.n_parameters(int(codes.max()) + 1) * np.log(len(codes)) / 2
    return float((likelihoods[0] - penalty) / len(codes)), float(
        posteriors[0].max(axis=0) @ model.counts / len(codes)
    )
