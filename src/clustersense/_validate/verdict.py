"""In one word, what are these clusters? And on what evidence?"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal, TypeAlias

import numpy as np
from scipy.sparse.csgraph import connected_components
from scipy.special import expit

from clustersense import _defaults as defaults
from clustersense._clustering.axes import dense
from clustersense._clustering.borders import Borders
from clustersense._clustering.families.kmeans import log_inertia
from clustersense._clustering.features import measure_candidate, table_features
from clustersense._clustering.ranking import fitted_model
from clustersense._clustering.smoothing import SmoothedSample
from clustersense._data.dataset import Dataset
from clustersense._stats.neighbours import Graph
from clustersense._utils import words
from clustersense._utils.arrays import Flags, Floats, Ints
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


@dataclass(frozen=True)
class Verdict:
    """One word for the clusters, what it means, and the findings behind it."""

    word: Word
    meaning: str
    evidence: tuple[str, ...]


def judge(
    dataset: Dataset,
    profile: Profile,
    sample: SmoothedSample,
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
        return _verdict(
            "random",
            "No feature differs between the clusters beyond chance.",
            "The clusters are no tighter than shuffled labels.",
        )

    evidence = [_about_features(distinct, dataset.partition.k), _about_structure(structure)]
    if not structure.found:
        return _verdict("continuum", *evidence)
    if are_cuts:
        return _verdict("continuum", *evidence, "But no clustering that was tried follows them.")
    by_borders = judge_borders(dataset, sample)
    return _verdict(by_borders.word, *evidence, *by_borders.evidence)


def _verdict(word: Word, *evidence: str) -> Verdict:
    return Verdict(word, MEANINGS[word], evidence)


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
    sample = dataset.sample(defaults.VERDICT_SHUFFLE_ROWS)
    points, codes = dense(dataset.space.points(sample)), sample.codes
    rng = np.random.default_rng(dataset.seed)
    order = rng.permutation(len(codes))  # or ties among neighbours would follow the file's order
    points, codes = points[order], codes[order]
    neighbours = Graph.of(points).links

    def tightness(labels: Ints) -> tuple[float, float]:
        same_as_neighbour = labels[neighbours] == labels[:, None]
        return -log_inertia(points, labels), float(same_as_neighbour.mean())

    shuffled = [tightness(rng.permutation(codes)) for _ in range(defaults.VERDICT_SHUFFLES)]
    margin = defaults.VERDICT_SHUFFLE_DEVIATIONS * np.std(shuffled, axis=0)
    threshold = np.mean(shuffled, axis=0) + margin + 1e-9
    return bool((np.array(tightness(codes)) > threshold).any())


def judge_borders(dataset: Dataset, sample: SmoothedSample) -> Verdict:
    """The table has natural groups. Do the borders of these clusters follow them?"""
    codes = dataset.rows.codes[sample.positions]
    own_cluster_size = np.bincount(codes + 1)[codes + 1]
    kept = (codes >= 0) & (own_cluster_size >= defaults.SEGMENT_MIN_SIZE)
    clusters, codes = np.unique(codes[kept], return_inverse=True)
    if len(clusters) < 2:
        return _verdict(
            "continuum",
            "But only one cluster is large enough to judge, so these labels do not show those groups.",
        )

    points = sample.points[kept]
    graph = sample.graph if kept.all() else Graph.of(points)
    borders, has_valley = _find_valleys(points, graph, codes)
    if borders.is_clear.all():
        return _verdict(
            "separated",
            "Every cluster is set off from its neighbours by a gap with almost no rows in it.",
        )
    if _all_run_together(borders, has_valley, len(clusters)):
        return _verdict(
            "continuum",
            "But these clusters do not follow them: each runs into the next, and the rows do not thin out.",
        )
    names = [words.cluster_name(dataset.partition.labels[cluster]) for cluster in clusters]
    return _verdict("overlapping", _about_overlaps(borders, has_valley, names))


def _find_valleys(points: Floats, graph: Graph, codes: Ints) -> tuple[Borders, Flags]:
    """The borders and, for each, whether the rows thin out there."""
    measures = measure_candidate(points, graph, table_features(points, graph), codes)
    borders = measures.borders
    is_deep = borders.dip < defaults.VERDICT_VALLEY_DIP
    is_beyond_chance = borders.dip_score > defaults.VERDICT_VALLEY_SCORE
    odds = fitted_model().border(measures.border_features)
    is_likely_real = expit(odds) > defaults.VERDICT_BORDER_PROBABILITY
    return borders, borders.is_clear | (is_deep & is_beyond_chance) | is_likely_real


def _all_run_together(borders: Borders, has_valley: Flags, k: int) -> bool:
    """Whether every cluster can be reached from every other without crossing a valley."""
    joined = np.eye(k, dtype=bool)
    joined[borders.first, borders.second] = ~has_valley
    n_components, _ = connected_components(joined, directed=False)
    return bool(n_components == 1)


def _about_overlaps(borders: Borders, has_valley: Flags, names: Sequence[str]) -> str:
    def pairs(which: Flags) -> str:
        both = zip(borders.first[which], borders.second[which], strict=True)
        return words.listing([f"{names[a]} with {names[b]}" for a, b in both], most=3)

    is_unclear = ~borders.is_clear
    touching = np.union1d(borders.first[is_unclear], borders.second[is_unclear])
    apart = [name for cluster, name in enumerate(names) if cluster not in touching]
    is_shallow = has_valley & is_unclear

    sentences = []
    if apart:
        sentences.append(f"Clearly apart from the rest: {words.listing(apart)}.")
    if is_shallow.any():
        sentences.append(f"Distinct but touching: {pairs(is_shallow)}.")
    if not has_valley.all():
        sentences.append(
            f"Running into each other, so that the border is a choice: {pairs(~has_valley)}."
        )
    return " ".join(sentences)
