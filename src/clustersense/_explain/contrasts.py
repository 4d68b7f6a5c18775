"""How is this cluster different from that one?"""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from clustersense._data.labels import Label
from clustersense._data.sample import Sample
from clustersense._explain.differences import Difference
from clustersense._explain.near_duplicates import NearDuplicates
from clustersense._explain.reasons import ByFeature, FeatureComparison, give_reasons
from clustersense._explain.sentences import contrast_sentence
from clustersense._stats.divergence import divergence
from clustersense.metrics._jsd import Profile, beyond_chance

_REASONS = 3


@dataclass(frozen=True)
class Contrast:
    cluster: Label
    other: Label
    sentence: str
    differences: tuple[Difference, ...] = field(repr=False)
    jsd: Mapping[str, float] = field(repr=False)
    intervals: Mapping[str, tuple[float, float]] = field(repr=False)

    def summary(self) -> dict[str, Any]:
        named = [difference.feature for difference in self.differences]
        figures = {
            "jsd": {n: self.jsd[n] for n in named},
            "intervals": {n: self.intervals[n] for n in named},
        }
        return {"label": self.cluster, "other": self.other, "sentence": self.sentence, **figures}


def contrast(
    profile: Profile,
    fine: Profile,
    sample: Sample,
    twins: NearDuplicates,
    cluster: int,
    other: int,
) -> Contrast:
    between = divergence(profile.counts[cluster], profile.counts[other], profile.bins)
    account = FeatureComparison(cluster, other, between, beyond_chance(between.log_chance))
    (differences,) = give_reasons([account], fine, twins, _REASONS, sample.all_rows)
    labels, positions = sample.whole.labels, profile.bins.positions
    fewest = int(profile.sizes[[cluster, other]].min())
    return Contrast(
        cluster=labels[cluster],
        other=labels[other],
        sentence=contrast_sentence(labels[cluster], labels[other], differences, fewest),
        differences=differences,
        jsd=ByFeature(positions, account.jsd),
        intervals=ByFeature(positions, account.interval),
    )
