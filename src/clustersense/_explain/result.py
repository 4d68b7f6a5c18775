"""The result of `explain`."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

from clustersense._data.checks import as_path, whole_number
from clustersense._data.labels import Label
from clustersense._data.sources import Library
from clustersense._explain.contrasts import Contrast
from clustersense._explain.differences import Difference
from clustersense._explain.distributions import Bars, Histogram, distribution
from clustersense._explain.examples import Example, quote
from clustersense._explain.findings import Findings
from clustersense._explain.outcomes import Outcome
from clustersense._explain.profile_table import feature_columns
from clustersense._explain.rules.rule import Rule
from clustersense._explain.sides import Sides
from clustersense._io import write_table
from clustersense._results.result import (
    FrozenMap,
    Plottable,
    TableResult,
    keyed,
    make_frame,
    records,
    to_json,
)
from clustersense._utils.arrays import Ints
from clustersense._utils.errors import InputError, unknown_name

_QUOTED_FEATURES = 5


@dataclass(frozen=True, kw_only=True, repr=False, eq=False)
class Explanation(TableResult, Plottable):
    jsd: Mapping[Label, Mapping[str, float]]
    """Each feature inside against outside each cluster: 0 is chance, and 1 is no overlap."""
    intervals: Mapping[Label, Mapping[str, tuple[float, float]]]
    """The 95% interval of each JSD."""
    sentences: Mapping[Label, str]
    differences: Mapping[Label, tuple[Difference, ...]]
    """The reasons that each sentence gives. None is at chance level."""
    names: Mapping[Label, str]
    """A short suggested name, or the one that was given."""
    outcomes: Mapping[str, Mapping[Label, Outcome]]
    score: float
    """The JSD score of the whole partition."""
    sizes: Mapping[Label, int]
    quotes_rows: bool
    findings: Findings

    @cached_property
    def rules(self) -> Mapping[Label, Rule]:
        return keyed(self.sizes, map(self.findings.rule, range(len(self.sizes))))

    @cached_property
    def contrasts(self) -> Mapping[Label, Contrast]:
        """Each cluster against its nearest one."""
        around = self.findings.surroundings
        return (
            keyed(self.sizes, (self.findings.contrast(*pair) for pair in enumerate(around.nearest)))
            if around
            else FrozenMap()
        )

    @cached_property
    def typical(self) -> Mapping[Label, tuple[Example, ...]]:
        """The rows nearest the rest of their cluster."""
        return self._examples(
            self.findings.surroundings.typical if self.findings.surroundings else []
        )

    @cached_property
    def borderline(self) -> Mapping[Label, tuple[Example, ...]]:
        """The rows that come closest to lying midway to another cluster."""
        return self._examples(
            self.findings.surroundings.borderline if self.findings.surroundings else []
        )

    def top(self, cluster: Label, n: int = 3) -> list[str]:
        """The `n` features with the highest JSD, whether or not they beat chance."""
        return self.findings.top(self._position(cluster), whole_number("n", n, 0))

    def contrast(self, cluster: Label, other: Label) -> Contrast:
        """What tells any two clusters apart."""
        if cluster == other:
            raise InputError(f"Name two different clusters; both are {cluster!r}.")
        return self.findings.contrast(self._position(cluster), self._position(other))

    def beats_chance(self, cluster: Label, feature: str) -> bool:
        return bool(
            self.findings.accounts[self._position(cluster)].beats_chance[self._feature(feature)]
        )

    def distribution(self, cluster: Label, feature: str) -> Bars | Histogram:
        """The feature inside and outside the cluster, as the report draws it."""
        return distribution(
            Sides.of(self.findings.fine, self._feature(feature), self._position(cluster))
        )

    def profile_table(self, library: Library | None = None) -> Any:
        """One row per cluster: its name and size, its outcomes, its medians and commonest levels."""
        sizes = list(self.sizes.values())
        basics: dict[str, Sequence[Any]] = {
            "segment": list(self.sizes),
            "name": list(self.names.values()),
            "rows": sizes,
        }
        shares = {"share of rows": [size / self.basis.n_rows for size in sizes]}
        for name, outcomes in self.outcomes.items():
            shares[f"{name}: {next(iter(outcomes.values())).kind}"] = [
                o.value for o in outcomes.values()
            ]
        features = feature_columns(self.findings.fine, self.findings.sample.all_rows)
        return make_frame({**basics, **shares, **features}, library or self.library)

    def save_profile(self, path: str | os.PathLike[str]) -> Path:
        """Write the profile table as .csv, .xlsx or .parquet."""
        file = as_path("path", path)
        write_table(self.profile_table("pyarrow"), file, inputs=self.findings.sample.inputs)
        return file

    def _examples(self, rows: Sequence[Ints]) -> Mapping[Label, tuple[Example, ...]]:
        if not (self.quotes_rows and rows):
            return FrozenMap()
        return keyed(
            self.sizes,
            (
                quote(self.findings.sample, own, self._quoted(label))
                for label, own in zip(self.sizes, rows, strict=True)
            ),
        )

    def _quoted(self, label: Label) -> list[str]:
        named = [difference.feature for difference in self.differences[label]]
        names = dict.fromkeys([*named, *self.top(label, _QUOTED_FEATURES)])
        return [name for name in names if name in self.roles][:_QUOTED_FEATURES]

    def _position(self, cluster: Label) -> int:
        if cluster not in self.sizes:
            raise unknown_name("cluster", cluster, map(str, self.sizes))
        return list(self.sizes).index(cluster)

    def _feature(self, name: str) -> int:
        bins = self.findings.profile.bins
        if name not in bins.positions:
            raise unknown_name("feature", name, bins.names)
        return bins.positions[name]

    def _fields(self) -> dict[str, Any]:
        return {
            "score": self.score,
            "sizes": records(self.sizes, "rows"),
            "names": records(self.names, "name"),
            "sentences": records(self.sentences, "sentence"),
            "differences": records(self.differences, "differences"),
            "contrasts": [contrast.summary() for contrast in self.contrasts.values()],
            "rules": [{"label": label, **to_json(rule)} for label, rule in self.rules.items()],
            "outcomes": {
                name: [
                    {"label": label, "differs": o.differs, **to_json(o)} for label, o in own.items()
                ]
                for name, own in self.outcomes.items()
            },
            "typical": records(self.typical, "rows"),
            "borderline": records(self.borderline, "rows"),
            "jsd": records(self.jsd, "jsd"),
            "intervals": records(self.intervals, "intervals"),
        }

    def _columns(self) -> dict[str, Sequence[Any]]:
        profile = self.findings.profile
        intervals = [interval for own in self.intervals.values() for interval in own.values()]
        return {
            "cluster": [label for label in self.sizes for _ in profile.bins.names],
            "feature": list(profile.bins.names) * len(self.sizes),
            "jsd": profile.divergence.jsd.ravel().tolist(),
            "low": [low for low, _ in intervals],
            "high": [high for _, high in intervals],
            "beats_chance": profile.beats_chance.ravel().tolist(),
        }
