"""In one word, what are these clusters? And on what evidence?"""

from dataclasses import dataclass
from typing import Literal, TypeAlias

import numpy as np
from scipy.sparse.csgraph import connected_components
from scipy.special import expit

from clustersense._clustering.axes import dense
from clustersense._clustering.families import log_inertia
from clustersense._clustering.features import about_table, inspect
from clustersense._clustering.ranking import fitted_model
from clustersense._clustering.smoothed import SmoothedSample
from clustersense._data.dataset import Dataset
from clustersense._stats.neighbours import Graph
from clustersense._utils import words
from clustersense._utils.arrays import Flags, Ints
from clustersense._validate.check_structure import Structure
from clustersense.metrics._jsd import Profile

Word: TypeAlias = Literal["separated", "overlapping", "continuum", "random"]

MEANINGS: dict[Word, str] = {
    "separated": "These are natural groups, with clear gaps between them.",
    "overlapping": "These are natural groups, but some run into each other: rows at a border could belong to either.",
    "continuum": (
        "The segments differ, and can be useful, but they are cuts through one cloud of rows: "
        "their borders are a choice. That is the usual case in customer data."
    ),
    "random": "These clusters are no different from labels handed out at random.",
}
_SHUFFLES = 30
_SHUFFLE_ROWS = 2000
_LEAST_ROWS = 5  # a smaller cluster has no border to measure
_SOME_VALLEY = 0.8
_LIKELY_REAL = 0.8


@dataclass(frozen=True)
class Verdict:
    word: Word
    meaning: str
    evidence: tuple[str, ...]


def judge(
    dataset: Dataset,
    profile: Profile,
    cloud: SmoothedSample,
    structure: Structure,
    *,
    are_cuts: bool = False,
) -> Verdict:
    """`are_cuts` says that the labels were made as cuts, and must not be called more."""
    if not profile.has_outside:
        meaning = "Every row is in the same cluster, so the labels say nothing about the rows."
        return Verdict("random", meaning, (_about_structure(structure),))
    distinct = int(profile.beats_chance.any(axis=1).sum())
    if not distinct and not _tighter_than_shuffled(dataset):
        evidence = (
            "No feature differs between the clusters beyond chance.",
            "The clusters are no tighter than shuffled labels.",
        )
        return Verdict("random", MEANINGS["random"], evidence)
    evidence = _about_features(distinct, dataset.partition.k), _about_structure(structure)
    if not structure.found:
        return Verdict("continuum", MEANINGS["continuum"], evidence)
    if are_cuts:
        return Verdict(
            "continuum",
            MEANINGS["continuum"],
            (*evidence, "But no clustering that was tried follows them."),
        )
    word, finding = by_borders(dataset, cloud)
    return Verdict(word, MEANINGS[word], (*evidence, finding))


def _about_features(distinct: int, k: int) -> str:
    if distinct == 0:
        return "No single feature sets a cluster apart, but together the features do."
    which = "Every cluster differs" if distinct == k else f"{distinct} of the {k} clusters differ"
    return f"{which} from the other rows by more than chance."


def _about_structure(structure: Structure) -> str:
    if not structure.found:
        return "The table shows no natural groups, beyond what its skew, correlations and categories give anyway."
    strongest = int(np.argmin(list(structure.tests.values())))
    return f"The table has natural groups ({words.p_value(structure.p_value)}). {structure.evidence[strongest]}"


def _tighter_than_shuffled(dataset: Dataset) -> bool:
    """By their centres, or by how often neighbours share a label, which suits any shape."""
    sample = dataset.sample(_SHUFFLE_ROWS)
    points, codes = dense(dataset.space.points(sample)), sample.codes
    rng = np.random.default_rng(dataset.seed)
    order = rng.permutation(len(codes))  # or ties among neighbours would follow the file's order
    points, codes = points[order], codes[order]
    neighbours = Graph.of(points).links

    def tightness(labels: Ints) -> tuple[float, float]:
        return -log_inertia(points, labels), float(np.mean(labels[neighbours] == labels[:, None]))

    shuffled = np.array([tightness(rng.permutation(codes)) for _ in range(_SHUFFLES)])
    return bool((tightness(codes) > shuffled.mean(axis=0) + 5 * shuffled.std(axis=0) + 1e-9).any())


def by_borders(dataset: Dataset, cloud: SmoothedSample) -> tuple[Word, str]:
    codes = dataset.rows.codes[cloud.positions]
    kept = (codes >= 0) & (np.bincount(codes + 1)[codes + 1] >= _LEAST_ROWS)
    clusters, codes = np.unique(codes[kept], return_inverse=True)
    if len(clusters) < 2:
        return (
            "continuum",
            "But only one cluster is large enough to judge, so these labels do not show those groups.",
        )
    points = cloud.points[kept]
    graph = cloud.graph if kept.all() else Graph.of(points)
    _, borders, measures, _ = inspect(points, graph, about_table(points, graph), codes)
    names = [words.cluster_name(dataset.partition.labels[cluster]) for cluster in clusters]

    def pairs(which: Flags) -> str:
        both = zip(borders.first[which], borders.second[which], strict=True)
        return words.listing([f"{names[a]} with {names[b]}" for a, b in both], most=3)

    if borders.is_clear.all():
        return (
            "separated",
            "Every cluster is set off from its neighbours by a gap with almost no rows in it.",
        )
    has_valley = borders.is_clear | ((borders.dip < _SOME_VALLEY) & (borders.dip_score > 1.5))
    has_valley |= expit(fitted_model().border(measures)) > _LIKELY_REAL
    joined = np.eye(len(clusters), dtype=bool)
    joined[borders.first, borders.second] = ~has_valley
    if connected_components(joined, directed=False)[0] == 1:
        return (
            "continuum",
            "But these clusters do not follow them: each runs into the next, and the rows do not thin out.",
        )
    touching = np.union1d(borders.first[~borders.is_clear], borders.second[~borders.is_clear])
    apart = [name for position, name in enumerate(names) if position not in touching]
    parts = [
        (f"Clearly apart from the rest: {words.listing(apart)}.", apart),
        (
            f"Distinct but touching: {pairs(has_valley & ~borders.is_clear)}.",
            (has_valley & ~borders.is_clear).any(),
        ),
        (
            f"Running into each other, so that the border is a choice: {pairs(~has_valley)}.",
            not has_valley.all(),
        ),
    ]
    return "overlapping", " ".join(text for text, applies in parts if applies)
