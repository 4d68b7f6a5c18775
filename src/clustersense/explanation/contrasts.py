"""How is this cluster different from that one?"""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from clustersense.data.excerpt import Excerpt
from clustersense.data.labels import Label
from clustersense.explanation.accounts import Account, ByFeature, give_reasons
from clustersense.explanation.differences import Difference
from clustersense.explanation.sentences import contrast_sentence
from clustersense.explanation.twins import Twins
from clustersense.metrics.distinctiveness import Profile, beyond_chance
from clustersense.stats.divergence import divergence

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
    profile: Profile, fine: Profile, excerpt: Excerpt, twins: Twins, cluster: int, other: int
) -> Contrast:
    between = divergence(profile.counts[cluster], profile.counts[other], profile.bins)
    account = Account(cluster, other, between, beyond_chance(between.log_chance))
    (differences,) = give_reasons([account], fine, twins, _REASONS, excerpt.all_rows)
    labels, positions = excerpt.whole.labels, profile.bins.positions
    fewest = int(profile.sizes[[cluster, other]].min())
    return Contrast(
        cluster=labels[cluster],
        other=labels[other],
        sentence=contrast_sentence(labels[cluster], labels[other], differences, fewest),
        differences=differences,
        jsd=ByFeature(positions, account.jsd),
        intervals=ByFeature(positions, account.interval),
    )
