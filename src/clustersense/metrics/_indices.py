"""Every score's name, range and direction, and how to read a value of it."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal

from clustersense._stats.crosstab import CrossTable
from clustersense.metrics import _information as information
from clustersense.metrics import _pairs as pairs


@dataclass(frozen=True)
class Index:
    title: str
    range: str
    better: Literal["higher", "lower"]
    meaning: str
    bands: tuple[tuple[float, str], ...] = ()  # rules of thumb: the least value for each reading

    def reading(self, value: float) -> str:
        if math.isnan(value):
            return "undefined"
        for least, words in self.bands:
            if value >= least:
                return words
        return "has no scale of its own: compare clusterings of the same data"


def _bands(*steps: tuple[float, str], otherwise: str) -> tuple[tuple[float, str], ...]:
    return (*steps, (-math.inf, otherwise))


_AGREEMENT = _bands(
    (1, "identical"), (0.9, "nearly identical"), (0.65, "strong agreement"),
    (0.3, "partial agreement"), (0.05, "weak agreement"), otherwise="little or no agreement",
)  # fmt: skip
_SHARE = _bands(
    (1, "perfect"), (0.9, "very high"), (0.7, "high"), (0.4, "moderate"), otherwise="low"
)

INDICES = {
    "silhouette": Index(
        "Silhouette", "−1 to 1", "higher",
        "How much closer a row is to its own cluster than to the next one.",
        _bands((0.7, "far apart"), (0.5, "clearly apart"), (0.25, "close together"),
               (0, "touching or overlapping"), otherwise="mixed up with each other"),
    ),
    "jsd": Index(
        "JSD score", "0 to 1", "higher",
        "How strongly each cluster's top features set it apart.",
        _bands((0.6, "very distinct"), (0.3, "distinct"), (0.1, "somewhat distinct"),
               otherwise="hardly distinct"),
    ),
    "davies_bouldin": Index(
        "Davies-Bouldin", "0 to ∞", "lower",
        "The clusters' spread, relative to the distance between their centres.",
        _bands((2, "much wider than their spacing"), (1, "wider than their spacing"),
               (0.5, "narrower than their spacing"), otherwise="much narrower than their spacing"),
    ),
    "calinski_harabasz": Index(
        "Calinski-Harabasz", "0 to ∞", "higher",
        "Variation between clusters over variation inside them; about 1 for shuffled labels.",
    ),
    "dunn": Index(
        "Dunn", "0 to ∞", "higher",
        "The narrowest gap between clusters over the widest cluster. One stray row can sink it.",
        _bands((1, "every gap is wider than any cluster"), (0.1, "there is a gap between all clusters"),
               otherwise="at least two clusters nearly touch"),
    ),
    "dbcv": Index(
        "DBCV", "−1 to 1", "higher",
        "Whether clusters are denser inside than between. Fair to any shape; noise counts as 0.",
        _bands((0.5, "parted by wide empty gaps"), (0.1, "parted by gaps"),
               otherwise="not parted by empty gaps"),
    ),
    "inertia": Index(
        "Inertia", "0 to ∞", "lower",
        "The total squared distance from rows to their cluster's centre. More clusters lower it.",
    ),
    "ari": Index(
        "Adjusted Rand (ARI)", "−0.5 to 1", "higher",
        "Agreement on which pairs of rows belong together; 0 is chance.", _AGREEMENT,
    ),
    "ami": Index(
        "Adjusted mutual information (AMI)", "−1 to 1", "higher",
        "The information that the labelings share; 0 is chance.", _AGREEMENT,
    ),
    "nmi": Index(
        "Normalised mutual information (NMI)", "0 to 1", "higher",
        "As AMI, but not corrected for chance: many small clusters inflate it.", _SHARE,
    ),
    "homogeneity": Index(
        "Homogeneity", "0 to 1", "higher",
        "How far each cluster holds just one reference group.", _SHARE,
    ),
    "completeness": Index(
        "Completeness", "0 to 1", "higher",
        "How far each reference group stays in one cluster.", _SHARE,
    ),
    "v_measure": Index(
        "V-measure", "0 to 1", "higher", "Homogeneity and completeness together.", _SHARE
    ),
    "purity": Index(
        "Purity", "0 to 1", "higher",
        "The share of rows in their cluster's commonest reference group.", _SHARE,
    ),
    "pairwise_precision": Index(
        "Pairwise precision", "0 to 1", "higher",
        "Of the pairs of rows in one cluster, the share that the reference joins too.", _SHARE,
    ),
    "pairwise_recall": Index(
        "Pairwise recall", "0 to 1", "higher",
        "Of the pairs of rows that the reference joins, the share in one cluster.", _SHARE,
    ),
    "pairwise_f": Index(
        "Pairwise F", "0 to 1", "higher", "The harmonic mean of pairwise precision and recall.", _SHARE
    ),
    "fowlkes_mallows": Index(
        "Fowlkes-Mallows", "0 to 1", "higher",
        "The geometric mean of pairwise precision and recall.", _SHARE,
    ),
    "variation_of_information": Index(
        "Variation of information", "0 to ln(rows)", "lower",
        "The information lost and gained between the labelings, in nats.",
        _bands((1, "far apart"), (0.3, "somewhat different"), (1e-12, "close"), otherwise="identical"),
    ),
}  # fmt: skip

AGREEMENT_FORMULAS: dict[str, Callable[[CrossTable], float]] = {
    "ari": pairs.adjusted_rand,
    "ami": information.adjusted_mutual_information,
    "nmi": information.normalized_mutual_information,
    "homogeneity": information.homogeneity,
    "completeness": information.completeness,
    "v_measure": information.v_measure,
    "purity": pairs.purity,
    "pairwise_precision": pairs.pairwise_precision,
    "pairwise_recall": pairs.pairwise_recall,
    "pairwise_f": pairs.pairwise_f,
    "fowlkes_mallows": pairs.fowlkes_mallows,
    "variation_of_information": information.variation_of_information,
}
