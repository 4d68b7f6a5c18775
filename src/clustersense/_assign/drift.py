"""Has each segment changed, in its size or in its features?"""

from dataclasses import dataclass

import numpy as np
from scipy.stats import norm

from clustersense._assign.segments import Segments
from clustersense._data.labels import Label
from clustersense._data.table import Table
from clustersense._explain.differences import Difference
from clustersense._explain.reasons import FeatureComparison, give_reasons
from clustersense._explain.sentences import reasons
from clustersense._stats.bins import Bins, count_bins
from clustersense._stats.divergence import Divergence, divergence
from clustersense._stats.inference import holm
from clustersense._utils import words
from clustersense._utils.arrays import Floats, Ints
from clustersense.metrics._jsd import Profile, beyond_chance

_LEAST_DRIFT = 0.01  # less than this is of no use to anyone, however certain it is
_LEVEL = 0.01


@dataclass(frozen=True)
class SizeChange:
    before: float
    now: float
    """Both are shares of all rows."""
    rows: int
    changed: bool
    """Whether that is more than sampling would give."""


def size_changes(segments: Segments, sizes: Ints) -> list[SizeChange]:
    n, before, n_before = int(sizes.sum()), segments.shares, segments.rows_used
    pooled = (before * n_before + sizes) / (n_before + n)
    scores = (np.abs(sizes / n - before) - 0.5 / n) / np.sqrt(
        pooled * (1 - pooled) * (1 / n + 1 / n_before) + 1e-12
    )
    changed = holm(2 * norm.sf(scores)) <= _LEVEL
    return [
        SizeChange(float(b), int(s) / n, int(s), bool(c))
        for b, s, c in zip(before, sizes, changed, strict=True)
    ]


def feature_drift(
    segments: Segments, table: Table, codes: Ints
) -> tuple[tuple[str, ...], Floats, list[tuple[Difference, ...]]]:
    """The features that the new table has, their JSD as cluster × feature, and what to name."""
    k, stored = len(segments.labels), segments.bins
    present = [at for at, name in enumerate(stored.names) if name in table.positions]
    if not present:
        return (), np.empty((k, 0)), [()] * k
    bins = Bins(tuple(stored.features[at] for at in present))
    now = count_bins(table.select(bins.names), codes, k, bins)[:-1]
    before = np.hstack([segments.counts[:, stored.span(at)] for at in present])
    accounts = [_account(cluster, k, now[cluster], before[cluster], bins) for cluster in range(k)]
    both = Profile(bins, np.vstack([now, before, np.zeros_like(now[:1])]))
    return (
        bins.names,
        np.array([a.divergence.jsd for a in accounts]),
        give_reasons(accounts, both, None, 5, None),
    )


def _account(cluster: int, k: int, now: Ints, before: Ints, bins: Bins) -> FeatureComparison:
    between = Divergence(np.full(len(bins.names), np.nan), *np.zeros((2, len(bins.names))))
    if now.any() and before.any():
        between = divergence(now, before, bins)
    return FeatureComparison(
        cluster,
        k + cluster,
        between,
        beyond_chance(between.log_chance, k) & (between.jsd >= _LEAST_DRIFT),
    )


def drift_sentence(label: Label, size: SizeChange, differences: tuple[Difference, ...]) -> str:
    before, now = words.percent(size.before), words.percent(size.now)
    verb = "grew" if size.now > size.before else "shrank"
    about_size = (
        f"{verb} from {before} to {now} of the rows"
        if size.changed
        else f"shows no clear change in size ({before}, now {now})"
    )
    if not differences:
        return (
            f"{words.cluster_name(label)} {about_size}; "
            f"{'no feature shows drift' if size.rows else 'it has no rows'}."
        )
    return f"{words.cluster_name(label)} {about_size}; compared with before, it has drifted to {reasons(differences)}."
