"""What an explanation works out only when it is asked: rules, contrasts and example rows."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property

from clustersense._data.sample import Sample
from clustersense._explain.contrasts import Contrast, contrast
from clustersense._explain.examples import Surroundings, surroundings
from clustersense._explain.near_duplicates import TWIN_ROWS, NearDuplicates
from clustersense._explain.reasons import FeatureComparison
from clustersense._explain.rules.rule import MOST_FEATURES, Rule, find_rule, held_out_rows
from clustersense._utils.arrays import Flags
from clustersense.metrics._jsd import Profile


@dataclass(frozen=True)
class Findings:
    """Clusters are given by position here."""

    profile: Profile
    fine: Profile  # the same, unless equal-width bins were asked for
    accounts: Sequence[FeatureComparison]
    sample: Sample
    _rules: dict[int, Rule] = field(default_factory=dict)

    @cached_property
    def twins(self) -> NearDuplicates:
        return NearDuplicates(self.sample.dataset.rows.take(self.sample.shuffled[:TWIN_ROWS]))

    @cached_property
    def surroundings(self) -> Surroundings | None:
        return surroundings(self.sample)

    @cached_property
    def _held_out(self) -> Flags:
        return held_out_rows(self.sample)

    def top(self, cluster: int, n: int) -> list[str]:
        return [
            self.profile.bins.names[feature] for feature in self.accounts[cluster].ranking()[:n]
        ]

    def rule(self, cluster: int) -> Rule:
        if cluster not in self._rules:
            self._rules[cluster] = find_rule(
                self.sample, self._held_out, cluster, self.top(cluster, MOST_FEATURES)
            )
        return self._rules[cluster]

    def contrast(self, cluster: int, other: int) -> Contrast:
        return contrast(self.profile, self.fine, self.sample, self.twins, cluster, other)
