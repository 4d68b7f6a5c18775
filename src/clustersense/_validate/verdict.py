"""In one word, what are these clusters? Every sentence of the verdict comes from one record."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal, TypeAlias

import numpy as np

from clustersense import _defaults as defaults
from clustersense._clustering.families.kmeans import log_inertia
from clustersense._data.dataset import Dataset
from clustersense._data.labels import Label, Partition
from clustersense._data.table import Column
from clustersense._spaces.axes import dense
from clustersense._stats.neighbours import Graph
from clustersense._utils import words
from clustersense._utils.arrays import Flags, Ints
from clustersense._validate.check_structure import Structure
from clustersense._validate.groups import Groups
from clustersense._validate.stability import Stability

Word: TypeAlias = Literal["separated", "overlapping", "continuum", "random"]


@dataclass(frozen=True)
class Evidence:
    """All that the checks found about one labeling."""

    partition: Partition
    n_distinct: int  # the clusters that some feature sets apart beyond chance
    beats_shuffling: bool
    structure: Structure
    groups: Groups
    stability: Stability | None
    silhouette: float
    deciding_column: Column | None  # the labels are its bands, or groups of its levels
    is_weak: bool = False  # the search that made the labels doubts one of their borders
    halves_differ: bool = False  # and two halves of the rows gave it different segments

    @property
    def overlaps(self) -> list[float]:
        """The Jaccard stability of each cluster for which it is known."""
        values = self.stability.jaccard.values() if self.stability else ()
        return [value for value in values if not np.isnan(value)]

    @property
    def all_come_back(self) -> bool:
        return all(overlap > defaults.JACCARD_STABLE for overlap in self.overlaps)

    @property
    def most_dissolve(self) -> bool:
        return 2 * sum(overlap <= defaults.JACCARD_DISSOLVED for overlap in self.overlaps) > len(
            self.overlaps
        )

    @property
    def largest_share(self) -> float:
        return float(self.partition.shares.max())

    @property
    def is_lopsided(self) -> bool:
        return self.largest_share >= defaults.LOPSIDED_SHARE


@dataclass(frozen=True)
class Verdict:
    """One word for the clusters, what it means, and the findings behind it."""

    word: Word
    meaning: str
    evidence: tuple[str, ...]
    groups: tuple[tuple[Label, ...], ...]


def judge(evidence: Evidence) -> Verdict:
    word, labels = _word(evidence), evidence.partition.labels
    # Groups that do not survive resampling are not offered as natural ones.
    members = (
        [range(len(labels))]
        if word == "random" or evidence.most_dissolve
        else evidence.groups.members
    )
    groups = tuple(tuple(labels[cluster] for cluster in group) for group in members)
    return Verdict(
        word,
        _meaning(word, evidence, len(groups)),
        tuple(_findings(word, evidence, groups)),
        groups,
    )


def _word(evidence: Evidence) -> Word:
    if not evidence.beats_shuffling:
        return "random"
    if evidence.groups.are_mostly_cuts or evidence.most_dissolve:
        return "continuum"
    if evidence.groups.are_all_clear and evidence.all_come_back and not evidence.is_weak:
        return "separated"
    return "overlapping"


def _meaning(word: Word, evidence: Evidence, n_groups: int) -> str:
    """One sentence, for a reader with no statistics."""
    partition = evidence.partition
    if word == "random":
        if partition.sizes[0] == partition.n_rows:
            return "Every row is in the same cluster, so the labels say nothing about the rows."
        return (
            "Do not rely on these segments: they are no different from labels handed out at random."
        )
    if word == "separated":
        return "These segments are natural groups, with clear gaps between them."
    if word == "overlapping" and n_groups < partition.k:
        return (
            "Most of these are natural groups, but some belong together: "
            f"the {partition.k} segments form {n_groups} groups."
        )
    if word == "overlapping" and (evidence.groups.are_all_clear or evidence.halves_differ):
        return "These look like natural groups, but not every one is firm: another sample could draw some differently."
    if word == "overlapping":
        return "These are natural groups, but some run into each other: rows at a border could belong to either."
    if n_groups > 1:
        return (
            f"These {partition.k} segments are cuts within {n_groups} natural groups, "
            "so many of their borders are a choice."
        )
    cuts = (
        "cuts that do not follow the data's own divisions"
        if evidence.structure.found
        else "cuts through one crowd"
    )
    if evidence.most_dissolve or evidence.halves_differ:
        return f"Treat these segments with care: they are {cuts}, and another sample would give different ones."
    if evidence.is_lopsided or 2 * evidence.n_distinct <= partition.k:
        return f"Treat these segments with care: they are {cuts}, and their borders are a choice."
    return f"These segments differ, and can be useful, but they are {cuts}, so their borders are a choice."


def _findings(
    word: Word, evidence: Evidence, groups: tuple[tuple[Label, ...], ...]
) -> Iterator[str]:
    partition = evidence.partition
    if word == "random":
        if partition.sizes[0] == partition.n_rows:
            yield _about_structure(evidence.structure)
        else:
            yield "No feature sets a cluster apart beyond chance."
            yield "The clusters are no tighter than shuffled labels."
        return
    if evidence.is_lopsided:
        share = words.percent(evidence.largest_share)
        yield f"One cluster holds {share} of the rows, so the labels say little about most of them."
    else:
        yield _about_features(evidence.n_distinct, partition.k)
    if (column := evidence.deciding_column) and word != "separated":
        are = (
            "follow"
            if column.kind == "category" or len(np.unique(column.numbers())) <= 2
            else "are bands of"
        )
        yield f"The labels {are} one column: {column.name} alone decides nearly all of them."
    if evidence.structure.map_note:
        yield evidence.structure.map_note
    yield _about_structure(evidence.structure)
    if evidence.structure.found:
        yield from _about_borders(evidence, groups)
    if word == "separated" and evidence.silhouette < defaults.OVERLAPPING_SILHOUETTE:
        yield (
            f"The silhouette is low ({evidence.silhouette:.2f}) all the same, because it expects round clusters "
            "and counts every column: these are long or curved, or part along only a few of the columns."
        )


def _about_features(distinct: int, k: int) -> str:
    if distinct == 0:
        return "No single feature sets a cluster apart, but together the features do."
    which = (
        "Every cluster differs"
        if distinct == k
        else f"{distinct} of the {k} clusters differ{'s' * (distinct == 1)}"
    )
    return f"{which} from the other rows by more than chance."


def _about_structure(structure: Structure) -> str:
    if not structure.found:
        return "The table shows no natural groups, beyond what its skew, correlations and categories give anyway."
    strongest = int(np.argmin(list(structure.tests.values())))
    return f"The table has natural groups ({words.p_value(structure.p_value)}). {structure.evidence[strongest]}"


def _about_borders(evidence: Evidence, groups: tuple[tuple[Label, ...], ...]) -> Iterator[str]:
    borders = evidence.groups
    if borders.count == 1:
        yield "But these clusters do not follow them: the rows do not thin out at their borders."
        return
    if len(groups) == 1:
        yield "But most of these clusters dissolve when the rows are resampled."
        return
    if borders.are_all_clear:
        yield "Every cluster is set off from its neighbours by a gap with almost no rows in it."
        return
    names = evidence.partition.names
    touching = borders.pairs[~borders.is_clear]
    alone = [group[0] for group in borders.members if len(group) == 1]
    if apart := [names[cluster] for cluster in alone if cluster not in touching]:
        yield f"Clearly apart from the rest: {words.listing(apart)}."
    if (is_shallow := borders.is_real & ~borders.is_clear).any():
        yield f"Distinct but touching: {_pairs(borders.pairs, is_shallow, names)}."
    if merges := [
        words.listing(list(map(evidence.partition.naming, group)))
        for group in groups
        if len(group) > 1
    ]:
        shown = merges[: defaults.MERGES_SHOWN] + ["and others"] * (
            len(merges) > defaults.MERGES_SHOWN
        )
        yield f"No real border parts these, so for the natural groups, merge {'; '.join(shown)}."


def _pairs(pairs: Ints, which: Flags, names: list[str]) -> str:
    return words.listing(
        [f"{names[first]} with {names[second]}" for first, second in pairs[which]], most=3
    )


def tighter_than_shuffled(dataset: Dataset) -> bool:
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
