"""Do the clusters differ in what the clustering never saw?"""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np
from scipy import stats

from clustersense._data.dataset import Dataset
from clustersense._data.labels import Label
from clustersense._data.rows import Rows
from clustersense._results.result import FrozenMap, keyed
from clustersense._stats.bins import FeatureBins, count_bins, fit_bins
from clustersense._stats.inference import holm, wilson
from clustersense._utils import words
from clustersense._utils.arrays import Floats, Ints

_MOST_LEVELS = 8
_NO = {"no", "n", "false", "none", "0"}


@dataclass(frozen=True)
class Outcome:
    """One outcome in one cluster. Rows in which it is missing are left out."""

    kind: Literal["share", "mean"]
    value: float
    interval: tuple[float, float]
    others: float
    """The same figure for all other rows."""
    effect_size: float
    """Cohen's h for a share, and Cohen's d for a mean: 0.2 is small, and 0.8 large."""
    p_value: float
    """Corrected for every outcome and cluster, by Holm's method."""
    rows: int

    @property
    def differs(self) -> bool:
        return self.p_value <= 0.05


def measure_outcomes(dataset: Dataset) -> Mapping[str, Mapping[Label, Outcome]]:
    table, k = dataset.rows.outcomes, dataset.partition.k
    if table is None:
        return FrozenMap()
    bins = fit_bins(table)
    counts = dataset.chunks.total(
        lambda rows: count_bins(rows.outcomes or table, rows.codes, k, bins)
    )
    found: dict[str, list[Outcome]] = {}
    for at, feature in enumerate(bins.features):
        own = counts[:, bins.span(at)][:, 1:]
        if shares := dict(_levels(feature, own.sum(axis=0))):
            found |= {name: _shares(own[:, bin_], own.sum(axis=1)) for name, bin_ in shares.items()}
        else:
            found[feature.name] = _means(dataset, feature, own)
    corrected = iter(holm([outcome.p_value for own in found.values() for outcome in own]))
    labels = dataset.partition.labels
    return FrozenMap(
        (name, keyed(labels, [replace(outcome, p_value=float(next(corrected))) for outcome in own]))
        for name, own in found.items()
    )


def _levels(feature: FeatureBins, totals: Ints) -> Iterator[tuple[str, int]]:
    """The shares to report: "yes" for a flag, the rarer of two levels, or the commonest levels."""
    if feature.kind != "category":
        if feature.edges.tolist() == [0, 1] and not totals[::2].any():
            yield feature.name, 3
        return
    levels = [str(level) for level in feature.levels]
    if len(levels) == 2 and len(no := [at for at in (0, 1) if levels[at].lower() in _NO]) == 1:
        yield feature.name, 1 - no[0]
        return
    commonest = np.argsort(-totals, kind="stable")
    for at in commonest[1:] if len(levels) == 2 else commonest[:_MOST_LEVELS]:
        yield f"{feature.name} = {words.level_name(levels[at])}", int(at)


def _shares(hits: Ints, sizes: Ints) -> list[Outcome]:
    """Fisher's exact test. The last entry is for rows in no cluster."""
    all_hits, n, outcomes = int(hits.sum()), int(sizes.sum()), []
    for own, size in zip(hits[:-1].tolist(), sizes[:-1].tolist(), strict=True):
        share, others = (
            (own / size if size else np.nan),
            ((all_hits - own) / (n - size) if size < n else np.nan),
        )
        tails = (
            stats.hypergeom.cdf(own, n, all_hits, size),
            stats.hypergeom.sf(own - 1, n, all_hits, size),
        )
        effect = float(2 * (np.arcsin(np.sqrt(share)) - np.arcsin(np.sqrt(others))))
        outcomes.append(
            Outcome("share", share, wilson(own, size), others, effect, min(1, 2 * min(tails)), size)
        )
    return outcomes


def _means(dataset: Dataset, feature: FeatureBins, counts: Ints) -> list[Outcome]:
    groups, pivot = len(counts), float(np.median(feature.edges)) if len(feature.edges) else 0.0

    def power_sums(rows: Rows) -> Floats:
        assert rows.outcomes is not None
        values = rows.outcomes[feature.name].numbers() - pivot
        present = ~np.isnan(values)
        return np.array(
            [
                np.bincount(rows.codes[present] % groups, values[present] ** p, groups)
                for p in range(3)
            ]
        )

    sums = dataset.chunks.total(power_sums)
    sides = np.array([sums[:, :-1], sums.sum(axis=1, keepdims=True) - sums[:, :-1]])
    with np.errstate(all="ignore"):  # a side may have no values
        sizes, means = sides[:, 0], sides[:, 1] / sides[:, 0]
        squares = (sides[:, 2] - sizes * means**2).clip(0)
        margins = stats.t.ppf(0.975, sizes[0] - 1) * np.sqrt(squares[0] / (sizes[0] - 1) / sizes[0])
        effects = (means[0] - means[1]) / np.sqrt(squares.sum(axis=0) / (sizes.sum(axis=0) - 2))
    figures = np.column_stack([means[0] + pivot, margins, means[1] + pivot, effects]).tolist()
    return [
        Outcome(
            "mean",
            mean,
            (mean - margin, mean + margin),
            others,
            effect,
            _rank_test(own, counts.sum(axis=0)),
            int(own.sum()),
        )
        for (mean, margin, others, effect), own in zip(figures, counts[:-1], strict=True)
    ]


def _rank_test(inside: Ints, totals: Ints) -> float:
    """Mann and Whitney's test, allowing for the skew that heavy ties give a small cluster's ranks."""
    n, size = float(totals.sum()), float(inside.sum())
    if not 0 < size < n or n < 3 or totals.max() == n:
        return 1.0
    ranks = (np.cumsum(totals) - totals / 2) / n - 0.5
    variance, spread = totals @ ranks**2 / n, size * (n - size) / (n - 1)
    skew = totals @ ranks**3 / n / variance**1.5 * (n - 2 * size) / (n - 2) / np.sqrt(spread)
    step = np.diff(ranks[totals > 0]).max() / 2  # for continuity
    total, deviation = inside @ ranks, np.sqrt(variance * spread)
    tails = (
        stats.pearson3.cdf((total + step) / deviation, skew),
        stats.pearson3.sf((total - step) / deviation, skew),
    )
    normal_tail = stats.norm.sf((abs(total) - step) / deviation)
    return float(min(1, 2 * max(min(tails), normal_tail)))
