"""What an explanation works out only when it is asked: rules, contrasts and example rows."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property

from clustersense.arrays import Flags
from clustersense.data.excerpt import Excerpt
from clustersense.explanation.accounts import Account
from clustersense.explanation.contrasts import Contrast, contrast
from clustersense.explanation.examples import Surroundings, surroundings
from clustersense.explanation.rules.finding import MOST_FEATURES, Rule, find_rule, held_out_rows
from clustersense.explanation.twins import TWIN_ROWS, Twins
from clustersense.metrics.distinctiveness import Profile


@dataclass(frozen=True)
class Findings:
    """Clusters are given by position here."""

    profile: Profile
    fine: Profile  # the same, unless equal-width bins were asked for
    accounts: Sequence[Account]
    excerpt: Excerpt
    _rules: dict[int, Rule] = field(default_factory=dict)

    @cached_property
    def twins(self) -> Twins:
        return Twins(self.excerpt.dataset.rows.take(self.excerpt.shuffled[:TWIN_ROWS]))

    @cached_property
    def surroundings(self) -> Surroundings | None:
        return surroundings(self.excerpt)

    @cached_property
    def _held_out(self) -> Flags:
        return held_out_rows(self.excerpt)

    def top(self, cluster: int, n: int) -> list[str]:
        return [
            self.profile.bins.names[feature] for feature in self.accounts[cluster].ranking()[:n]
        ]

    def rule(self, cluster: int) -> Rule:
        if cluster not in self._rules:
            self._rules[cluster] = find_rule(
                self.excerpt, self._held_out, cluster, self.top(cluster, MOST_FEATURES)
            )
        return self._rules[cluster]

    def contrast(self, cluster: int, other: int) -> Contrast:
        return contrast(self.profile, self.fine, self.excerpt, self.twins, cluster, other)
