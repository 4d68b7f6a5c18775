"""The ranking's features: of the table, of each border, and of each candidate.

The networks are fitted to these very formulas. After changing one, refit them with
`python -m benchmarks.fit_ranking`; tests/clustering/test_ranking.py fails until then.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple, TypeAlias

import numpy as np
from scipy.sparse.csgraph import minimum_spanning_tree
from scipy.special import expit

from clustersense._clustering.borders import Borders, Gaussians, find_borders, fit_gaussians
from clustersense._clustering.codes import renumbered
from clustersense._clustering.pool import Proposal
from clustersense._stats.distances import shared_row_distances
from clustersense._stats.measures import Measure
from clustersense._stats.neighbours import Graph
from clustersense._utils.arrays import Flags, Floats, Ints
from clustersense._utils.jit import kernel
from clustersense.metrics._internal import silhouettes

Features: TypeAlias = dict[str, Floats]  # by name: a value for each border, or for each candidate

_COMPARED_ROWS = 700
_LIKELIHOOD_AXES = 12


class CandidateMeasures(NamedTuple):
    """One candidate, looked at alone."""

    sizes: Ints
    borders: Borders
    border_features: Features
    fit: dict[str, float]


@dataclass(frozen=True)
class PoolMeasures:
    """A whole pool, measured. Only the chances of its borders are still to come."""

    proposals: Sequence[Proposal]
    candidates: Sequence[CandidateMeasures]
    table: Mapping[str, float]
    silhouettes: Floats

    def rivals(self, methods: Sequence[str]) -> Flags:
        """The candidates that all are compared with: those that one of `methods` made.

        These are the methods that the model was fitted with. A newer family's candidates are then
        ranked like the others, but change no feature of theirs.
        """
        is_rival = self._made_by(methods).any(axis=0)
        return np.asarray(is_rival if is_rival.any() else ~is_rival)

    def candidate_features(self, odds: Sequence[Floats], methods: Sequence[str]) -> Features:
        """Given the log-odds that each candidate's borders are real."""
        rivals = self.rivals(methods)
        trees = [merge_tree(*pair) for pair in zip(self.candidates, odds, strict=True)]
        own = _by_name([_tree_features(tree) for tree in trees])
        fit = _by_name([candidate.fit for candidate in self.candidates])
        agreement, homes = compare_candidates(self.proposals)
        return {
            **own,
            **_missed_border_features(trees, homes, rivals),
            "certainty_full": fit["certainty_full"],
            "certainty_tied": fit["certainty_tied"],
            "certainty_round": fit["certainty_round"],
            "silhouette": self.silhouettes,
            **_shortfall_features(fit, self.silhouettes, own, rivals),
            **_agreement_features(agreement, self._made_by(methods), rivals),
            **_repeated(self.table, len(trees)),
        }

    def _made_by(self, methods: Sequence[str]) -> Flags:
        """Method × candidate."""
        return np.array([[method in p.methods for p in self.proposals] for method in methods])


def measure_pool(points: Floats, graph: Graph, proposals: Sequence[Proposal]) -> PoolMeasures:
    table = table_features(points, graph)
    candidates = [measure_candidate(points, graph, table, p.codes) for p in proposals]
    return PoolMeasures(proposals, candidates, table, sample_silhouettes(points, proposals))


def measure_candidate(
    points: Floats, graph: Graph, table: Mapping[str, float], codes: Ints
) -> CandidateMeasures:
    clusters = fit_gaussians(points, codes)
    borders = find_borders(points, graph, codes, clusters)
    features = _border_features(graph, codes, clusters, borders)
    features |= _repeated(table, len(borders.dip))
    return CandidateMeasures(clusters.sizes, borders, features, _fit_measures(points, clusters))


def _repeated(values: Mapping[str, float], count: int) -> Features:
    return {name: np.full(count, value) for name, value in values.items()}


def _by_name(rows: Sequence[Mapping[str, float]]) -> Features:
    return {name: np.array([row[name] for row in rows]) for name in rows[0]}


# --- The table ---


def table_features(points: Floats, graph: Graph) -> dict[str, float]:
    low, median, high = np.quantile(graph.density, [0.05, 0.5, 0.95])
    return {
        "log_rows": np.log(len(points)),
        "log_axes": np.log(points.shape[1]),
        "log_local_dimension": np.log(graph.dimension),
        "density_lower_spread": min(median - low, 3),
        "density_upper_spread": min(high - median, 3),
    }


# --- Each border. `Borders` says what its measures mean ---


def _border_features(graph: Graph, codes: Ints, clusters: Gaussians, borders: Borders) -> Features:
    sides = np.array([borders.first, borders.second])
    sizes = clusters.sizes[sides]
    densities = (np.bincount(codes, graph.density) / clusters.sizes)[sides]
    return {
        "dip": borders.dip,
        "log_dip": np.log(borders.dip + 0.02),
        "log_dip_score": np.log1p(borders.dip_score),
        "log_waist": np.log(borders.waist + 0.02),
        "log_crossing": np.log(borders.crossing + 0.01),
        "saddle": np.arcsinh(3 * borders.saddle),
        "saddle_by_volume": np.arcsinh(2 * borders.saddle * graph.dimension),
        "log_spacing": np.log(borders.spacing.clip(0.5, 30)),
        "log_smaller_size": np.log(sizes.min(axis=0)),
        "log_larger_size": np.log(sizes.max(axis=0)),
        "density_difference": np.abs(densities[0] - densities[1]).clip(0, 3),
        "sparser_density": (densities.min(axis=0) - graph.density.mean()).clip(-3, 2),
        "split_gain": np.arcsinh(3 * _split_gain(clusters, borders)),
        "log_k": np.full(len(borders.dip), np.log(len(clusters.sizes))),
    }


def _covariances(scatters: Floats, sizes: Ints) -> Floats:
    """Shrunk a little towards their average, so that a small cluster's is not singular."""
    width = scatters.shape[1]
    pooled = scatters.sum(axis=0) / sizes.sum()
    prior = pooled + (1e-4 * np.trace(pooled) / width + 1e-9) * np.eye(width)
    return np.asarray((scatters + width / 2 * prior) / (sizes + width / 2)[:, None, None])


def _split_gain(clusters: Gaussians, borders: Borders) -> Floats:
    """Per row, how much better two Gaussians fit a pair of clusters than one does."""
    a, b = borders.first, borders.second
    n_both = clusters.sizes[a] + clusters.sizes[b]
    share = clusters.sizes[a] / n_both
    covariances = _covariances(clusters.scatters, clusters.sizes)

    apart = clusters.means[a] - clusters.means[b]
    weight = share[:, None, None]
    between = weight * apart[:, :, None] * apart[:, None]
    merged = weight * covariances[a] + (1 - weight) * (covariances[b] + between)

    volumes = np.linalg.slogdet(covariances)[1]
    gain = (np.linalg.slogdet(merged)[1] - share * volumes[a] - (1 - share) * volumes[b]) / 2
    gain += share * np.log(share) + (1 - share) * np.log1p(-share)  # the cost of saying which
    width = apart.shape[1]
    by_chance = width * (width + 3) / 4 / n_both  # half the second Gaussian's parameters
    return np.asarray(gain - by_chance)


# --- Each candidate, alone ---


def _fit_measures(points: Floats, clusters: Gaussians) -> dict[str, float]:
    """How well the clusters fit as a mixture of full, of tied and of round Gaussians."""
    n, k = len(points), len(clusters.sizes)
    width = min(points.shape[1], _LIKELIHOOD_AXES)
    shares = clusters.sizes / n
    deviations = points[None, :_COMPARED_ROWS, :width] - clusters.means[:, None, :width]
    full = _covariances(clusters.scatters[:, :width, :width], clusters.sizes)
    tied = np.tensordot(shares, full, 1)[None]
    models = {  # the covariances, and the parameters of each cluster
        "full": (full, width * (width + 3) / 2),
        "tied": (tied, width),
        "round": (np.trace(tied[0]) / width * np.eye(width)[None], width),
    }
    measures = {}
    for shape, (covariances, parameters) in models.items():
        likelihood, certainty = _mixture_fit(deviations, covariances, shares)
        measures[f"likelihood_{shape}"] = likelihood - 2 * k * (parameters + 1) / n
        measures[f"certainty_{shape}"] = certainty
    # At unit scale the total variance is 1, so the rest of it lies between the clusters.
    within = np.trace(clusters.scatters.sum(axis=0)) / n / points.shape[1] + 1e-9
    between = max(1 - within, 1e-9)
    measures["log_calinski_harabasz"] = np.log(between / within * max(n - k, 1) / (k - 1))
    return measures


def _mixture_fit(deviations: Floats, covariances: Floats, shares: Floats) -> tuple[float, float]:
    """Per row: the log-likelihood, and the posterior chance of the likeliest cluster."""
    whitening = np.linalg.cholesky(np.linalg.inv(covariances))
    whitened = deviations @ whitening
    heights = np.log(shares) + np.log(np.diagonal(whitening, axis1=1, axis2=2)).sum(axis=1)
    squared_distances = np.einsum("kni,kni->kn", whitened, whitened).clip(0, 1000)
    densities = heights[:, None] - squared_distances / 2
    likeliest = densities.max(axis=0)
    total = np.exp(densities - likeliest).sum(axis=0)
    return float(np.mean(likeliest + np.log(total))), float(np.mean(1 / total))


def sample_silhouettes(points: Floats, proposals: Sequence[Proposal]) -> Floats:
    rows = slice(_COMPARED_ROWS)
    partitions = [renumbered(proposal.codes[rows]) for proposal in proposals]
    distances = shared_row_distances(points[rows], partitions, Measure())
    return np.array([silhouettes(own).mean() for own in distances])


class MergeTree(NamedTuple):
    """The borders at which a candidate's clusters would merge, weakest first, until one is left."""

    first: Ints
    second: Ints
    odds: Floats
    border_features: Features
    shares: Floats  # of the rows, per cluster

    @property
    def stakes(self) -> Floats:
        """Per border, the pairs of rows that it parts, relative to the pairs within clusters."""
        shares = self.shares
        return np.asarray(shares[self.first] * shares[self.second] / (shares @ shares))


def merge_tree(candidate: CandidateMeasures, odds: Floats) -> MergeTree:
    borders, k = candidate.borders, len(candidate.sizes)
    order = np.argsort(odds, kind="stable")
    ranks = np.zeros((k, k))  # from 1, since SciPy reads 0 as no edge
    ranks[borders.first[order], borders.second[order]] = np.arange(1, len(order) + 1)
    kept = order[np.sort(minimum_spanning_tree(ranks).data).astype(int) - 1]
    features = {name: values[kept] for name, values in candidate.border_features.items()}
    shares = candidate.sizes / candidate.sizes.sum()
    return MergeTree(borders.first[kept], borders.second[kept], odds[kept], features, shares)


def _tree_features(tree: MergeTree) -> dict[str, float]:
    shares, stakes, borders = tree.shares, tree.stakes, tree.border_features
    chances = expit(tree.odds)
    entropy = -float(shares @ np.log(shares))
    return {
        # Each border above the bar adds to the surplus, and each one below takes from it.
        "surplus_over_35": np.arcsinh((chances - 0.35).sum()),
        "surplus_over_60": np.arcsinh((chances - 0.6).sum()),
        "surplus_over_85": np.arcsinh((chances - 0.85).sum()),
        "real_entropy": entropy * np.average(chances, weights=stakes),
        "weakest_odds": np.clip(tree.odds[0], -6, 6),
        "strongest_odds": np.clip(tree.odds[-1], -6, 6),
        "mean_chance": chances.mean(),
        "falsely_parted": np.sqrt((1 - chances) @ stakes),
        "log_k": np.log(len(shares)),
        "has_two_clusters": float(len(shares) == 2),
        "entropy": entropy,
        "log_smallest_share": np.log(shares.min()),
        "largest_share": shares.max(),
        "weakest_dip": borders["dip"][0],
        "weakest_log_waist": borders["log_waist"][0],
        "weakest_saddle": borders["saddle"][0],
        "weakest_log_spacing": borders["log_spacing"][0],
        "mean_dip": borders["dip"].mean(),
        "mean_log_dip_score": borders["log_dip_score"].mean(),
        "mean_log_waist": borders["log_waist"].mean(),
        "mean_saddle": borders["saddle"].mean(),
        "mean_log_spacing": borders["log_spacing"].mean(),
        "mean_split_gain": borders["split_gain"].mean(),
    }


# --- Each candidate, against its rivals ---


def _missed_border_features(trees: Sequence[MergeTree], homes: Ints, rivals: Flags) -> Features:
    """The real borders that rivals have and a candidate lacks."""
    by_rival = []
    for rival in np.flatnonzero(rivals).tolist():
        tree = trees[rival]
        first_homes = homes[:, rival, tree.first]
        second_homes = homes[:, rival, tree.second]
        lacks = (first_homes == second_homes) & (first_homes >= 0)  # candidate × border
        chances = expit(tree.odds)
        net = lacks * (2 * chances - 1)  # to lack a false border is a merit
        by_rival.append(
            {
                "missed_chance": (lacks * chances).max(axis=1),
                "missed_count": np.log1p(net.sum(axis=1).clip(0)),
                "missed_stakes": np.sqrt((net * tree.stakes).sum(axis=1).clip(0)),
            }
        )
    missed = {name: np.array([own[name] for own in by_rival]) for name in by_rival[0]}
    return {
        **{f"{name}_max": values.max(axis=0) for name, values in missed.items()},
        **{f"{name}_q90": np.quantile(values, 0.9, axis=0) for name, values in missed.items()},
    }


def _shortfall_features(
    fit: Features, silhouette: Floats, own: Features, rivals: Flags
) -> Features:
    """How far a candidate is behind the best rival: on a log scale, and relative to the worst."""
    scores = {  # each with the factor that spreads its shortfalls over the log scale
        "likelihood_full": (fit["likelihood_full"], 30),
        "likelihood_tied": (fit["likelihood_tied"], 30),
        "likelihood_round": (fit["likelihood_round"], 30),
        "log_calinski_harabasz": (fit["log_calinski_harabasz"], 30),
        "silhouette": (silhouette, 30),
        "surplus_over_35": (own["surplus_over_35"], 2),
        "surplus_over_60": (own["surplus_over_60"], 2),
        "surplus_over_85": (own["surplus_over_85"], 2),
        "real_entropy": (own["real_entropy"], 2),
    }
    logs, relatives = {}, {}
    for name, (score, factor) in scores.items():
        shortfall = (score[rivals].max() - score).clip(0)  # one that is no rival may be ahead
        logs[f"{name}_log_shortfall"] = np.log1p(factor * shortfall)
        relatives[f"{name}_relative_shortfall"] = shortfall / (shortfall[rivals].max() + 0.02)
    return logs | relatives


def _agreement_features(agreement: Floats, made_by: Flags, rivals: Flags) -> Features:
    """How near each method comes to a candidate, by ARI. The nearest is as a rule its own."""
    by_method = [agreement[:, made].max(axis=1, initial=0) for made in made_by]
    ascending = np.sort(by_method, axis=0)
    return {
        "ari_of_farthest_method": ascending[0],
        "ari_of_third_farthest_method": ascending[2],
        "ari_of_third_nearest_method": ascending[-3],
        "ari_of_second_nearest_method": ascending[-2],
        "mean_ari": agreement[:, rivals].mean(axis=1),
    }


def compare_candidates(proposals: Sequence[Proposal]) -> tuple[Floats, Ints]:
    """The ARI of each pair, and `homes`.

    `homes[a, b, c]` is the cluster of a that holds most of b's cluster c, or −1 if none does.
    """
    codes = np.array([proposal.codes[:_COMPARED_ROWS] for proposal in proposals])
    ks = np.array([proposal.k for proposal in proposals])
    count, most = len(codes), int(ks.max())
    agreement = np.ones((count, count))
    homes = np.full((count, count, most), -1)
    _compare_all(codes, ks, np.zeros((most + 1, most + 1)), agreement, homes)
    return agreement, homes


@kernel
def _compare_all(codes: Ints, ks: Ints, table: Floats, agreement: Floats, homes: Ints) -> None:
    n = codes.shape[1]
    for a in range(len(codes)):
        for b in range(len(codes)):
            for i in range(ks[a] + 1):
                for j in range(ks[b] + 1):
                    table[i, j] = 0
            # Each row pairs with those already counted. The last row and column hold the totals.
            both = in_a = in_b = 0.0
            for row in range(n):
                i, j = codes[a, row], codes[b, row]
                both += table[i, j]
                in_a += table[i, ks[b]]
                in_b += table[ks[a], j]
                table[i, j] += 1
                table[i, ks[b]] += 1
                table[ks[a], j] += 1
            by_chance = in_a * in_b / (n * (n - 1) / 2)
            agreement[a, b] = (both - by_chance) / ((in_a + in_b) / 2 - by_chance + 1e-9)
            for i in range(ks[a]):
                for j in range(ks[b]):
                    if table[i, j] > 0.8 * table[ks[a], j]:
                        homes[a, b, j] = i
