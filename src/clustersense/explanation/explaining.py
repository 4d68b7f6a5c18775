"""The `explain` verb and its result."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Unpack

import numpy as np

from clustersense import pitfalls
from clustersense.arrays import Floats
from clustersense.data.checks import whole_number
from clustersense.data.dataset import Dataset
from clustersense.data.labels import Label
from clustersense.data.loading import Options, load, require_labels
from clustersense.data.scaling import no_usable_feature
from clustersense.errors import unknown_name
from clustersense.explanation.differences import Difference, describe
from clustersense.explanation.distributions import Bars, Histogram, distribution
from clustersense.explanation.sentences import cluster_sentence
from clustersense.explanation.sides import Sides
from clustersense.metrics.distinctiveness import Profile, Scoring
from clustersense.results import Basis, Plottable, TableResult, keyed, records

_LEAST_SHARE_OF_TOP = 0.1  # a far weaker feature is no reason, however certain it is


class FeatureValues(Mapping[str, float]):
    """One number per feature, read from an array: there may be 50,000 of them per cluster."""

    def __init__(self, positions: Mapping[str, int], values: Floats) -> None:
        self._positions, self._values = positions, values

    def __getitem__(self, feature: str) -> float:
        return float(self._values[self._positions[feature]])

    def __iter__(self) -> Iterator[str]:
        return iter(self._positions)

    def __len__(self) -> int:
        return len(self._positions)

    def __repr__(self) -> str:
        return repr(dict(self))


@dataclass(frozen=True, kw_only=True, repr=False, eq=False)
class Explanation(TableResult, Plottable):
    jsd: Mapping[Label, Mapping[str, float]]
    """Each feature inside against outside each cluster: 0 is chance, and 1 is no overlap."""
    sentences: Mapping[Label, str]
    differences: Mapping[Label, tuple[Difference, ...]]
    """The reasons that each sentence gives. None is at chance level."""
    score: float
    """The JSD score of the whole partition."""
    sizes: Mapping[Label, int]
    profile: Profile
    fine_profile: Profile

    def top(self, cluster: Label, n: int = 3) -> list[str]:
        """The `n` features with the highest JSD, whether or not they beat chance."""
        ranking = rank_features(self.profile, self._position(cluster))[: whole_number("n", n, 0)]
        return [self.profile.bins.names[feature] for feature in ranking]

    def beats_chance(self, cluster: Label, feature: str) -> bool:
        return bool(self.profile.beats_chance[self._position(cluster), self._feature(feature)])

    def distribution(self, cluster: Label, feature: str) -> Bars | Histogram:
        """The feature inside and outside the cluster, as the report draws it."""
        return distribution(
            Sides.of(self.fine_profile, self._feature(feature), self._position(cluster))
        )

    def _position(self, cluster: Label) -> int:
        if cluster not in self.sizes:
            raise unknown_name("cluster", cluster, map(str, self.sizes))
        return list(self.sizes).index(cluster)

    def _feature(self, name: str) -> int:
        if name not in self.profile.bins.positions:
            raise unknown_name("feature", name, self.profile.bins.names)
        return self.profile.bins.positions[name]

    def _fields(self) -> dict[str, Any]:
        return {
            "score": self.score,
            "sizes": records(self.sizes, "rows"),
            "sentences": records(self.sentences, "sentence"),
            "differences": records(self.differences, "differences"),
            "jsd": records(self.jsd, "jsd"),
        }

    def _columns(self) -> dict[str, Sequence[Any]]:
        names = self.profile.bins.names
        return {
            "cluster": [label for label in self.sizes for _ in names],
            "feature": list(names) * len(self.sizes),
            "jsd": self.profile.divergence.jsd.ravel().tolist(),
            "beats_chance": self.profile.beats_chance.ravel().tolist(),
        }


def explain(
    data: Any,
    labels: Any,
    *,
    top: int | None = 3,
    penalty: str | None = "linear",
    full_size: int | None = None,
    bins: int | None = None,
    **options: Unpack[Options],
) -> Explanation:
    """What makes each cluster distinct?

    `top`: how many features count towards a cluster's score and sentence; None scores them all.
    `penalty`: how small clusters are marked down in the score: "linear", "sigmoid", "log" or None.
    `full_size`: the size from which the linear penalty ends; 5% of the rows or 20, if more.
    `bins`: a number of equal-width bins, in place of the adaptive ones.
    """
    scoring = Scoring(top, penalty, full_size, bins)
    return explain_dataset(load(data, require_labels(labels), **options), scoring)


def explain_dataset(dataset: Dataset, scoring: Scoring) -> Explanation:
    if not dataset.seen:
        raise no_usable_feature(dataset.set_aside)
    partition = dataset.partition
    fine = Profile.of(dataset)
    profile = fine if scoring.bins is None else Profile.of(dataset, scoring.bins)
    jsd = profile.divergence.jsd
    named = [_reasons(profile, cluster, scoring.top or 3) for cluster in range(partition.k)]
    comparisons = [Sides.of(fine, f, cluster) for cluster, own in enumerate(named) for f in own]
    described = iter(describe(comparisons, dataset.chunks))
    differences = [tuple(next(described) for _ in own) for own in named]
    sentences = [
        cluster_sentence(
            label, int(partition.sizes[c]), partition.n_rows, differences[c], jsd[c].max()
        )
        for c, label in enumerate(partition.labels)
    ]
    warnings = pitfalls.about_partition(partition) + pitfalls.about_features(profile, scoring)
    return Explanation(
        jsd=keyed(partition.labels, (FeatureValues(profile.bins.positions, row) for row in jsd)),
        sentences=keyed(partition.labels, sentences),
        differences=keyed(partition.labels, differences),
        score=profile.score(scoring, dataset.seen),
        sizes=keyed(partition.labels, partition.sizes.tolist()),
        profile=profile,
        fine_profile=fine,
        basis=Basis.of(dataset, distances=False),
        warnings=(*dataset.notes, *warnings),
        library=dataset.source.library,
    )


def rank_features(profile: Profile, cluster: int) -> list[int]:
    return list(np.argsort(-profile.divergence.jsd[cluster].round(12), kind="stable").tolist())


def _reasons(profile: Profile, cluster: int, most: int) -> list[int]:
    jsd = profile.divergence.jsd[cluster]
    real = [f for f in rank_features(profile, cluster) if profile.beats_chance[cluster, f]]
    return [f for f in real[:most] if jsd[f] >= _LEAST_SHARE_OF_TOP * jsd[real[0]]]
