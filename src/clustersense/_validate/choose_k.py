"""How many clusters are there?"""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Any, Unpack

import numpy as np

from clustersense._clustering.axes import dense
from clustersense._clustering.clusterers import Clusterer, as_clusterer
from clustersense._clustering.search import GroupSearch
from clustersense._data.checks import k_values, least_rows, whole_number
from clustersense._data.dataset import Dataset
from clustersense._load import Options, load_anywhere
from clustersense._results.result import Basis, FrozenMap, Plottable, TableResult
from clustersense._stats.crosstab import cross_table
from clustersense._stats.measures import choose_measure
from clustersense._utils import words
from clustersense._utils.arrays import Ints
from clustersense._utils.errors import InputError
from clustersense._utils.notices import Notice, Topic
from clustersense._utils.threads import fitting
from clustersense._validate.check_structure import Structure, find_structure
from clustersense._validate.curves import Curve, Curves
from clustersense._validate.sweep import Sweep, sweep
from clustersense._validate.votes import cast_votes, rank_splits


@dataclass(frozen=True)
class Effort:
    rows: int = 20_000
    references: int = 20
    resamples: int = 20


@dataclass(frozen=True, kw_only=True, repr=False, eq=False)
class Choice(TableResult, Plottable):
    k: int
    runner_up: int | None
    votes: Mapping[str, int | None]
    """Each method's own k, or None if it has no answer."""
    reason: str
    curves: Mapping[str, Mapping[int, float]]
    """By k: inertia, silhouette, gap, gap_error, stability, bic, aic and the two other indices."""
    skipped: Mapping[int, str]
    """The values of k that could not be recommended, each with the reason."""
    flows: Mapping[tuple[int, int], Ints]
    """For each step from one k to the next, the rows that go from each cluster to each."""
    structure: Structure
    clusterer: str
    rows_used: int

    @property
    def disagreements(self) -> Mapping[str, int]:
        """The methods that prefer another k."""
        return FrozenMap(
            (m, vote) for m, vote in self.votes.items() if vote is not None and vote != self.k
        )

    def _fields(self) -> dict[str, Any]:
        plain = (
            "k",
            "runner_up",
            "votes",
            "disagreements",
            "reason",
            "curves",
            "skipped",
            "structure",
            "clusterer",
            "rows_used",
        )
        return {name: getattr(self, name) for name in plain}

    def _columns(self) -> dict[str, Sequence[Any]]:
        ks = list(self.curves["inertia"])
        return {
            "k": ks,
            **{name: [curve.get(k, np.nan) for k in ks] for name, curve in self.curves.items()},
        }


def choose_k(
    data: Any,
    k: int | Iterable[int] = range(1, 13),
    *,
    clusterer: Any = None,
    min_size: float | None = None,
    references: int = Effort.references,
    resamples: int = Effort.resamples,
    **options: Unpack[Options],
) -> Choice:
    """How many clusters are there? The answer is 1 if the table has no natural groups.

    `clusterer` is an estimator that takes a number of clusters, or a built-in family; k-means by
    default. `min_size` is a number of rows, or a share. `references` serve the gap statistic and
    `resamples` the stability method.
    """
    ks, chosen = k_values(k), as_clusterer(clusterer, needs_k=True)
    effort = Effort(
        references=whole_number("references", references, 2),
        resamples=whole_number("resamples", resamples, 2),
    )
    return choose_for_dataset(load_anywhere(data, **options), ks, chosen, min_size, effort)


def choose_for_dataset(
    dataset: Dataset,
    ks: Sequence[int],
    clusterer: Clusterer,
    min_size: float | None = None,
    effort: Effort | None = None,
    structure: Structure | None = None,
) -> Choice:
    effort, n_rows = effort or Effort(), dataset.partition.n_rows
    least = least_rows(min_size, n_rows)
    with fitting():
        swept, curves, warnings = _measure(dataset, ks, clusterer, effort)
        structure = structure or find_structure(GroupSearch(dataset))
    skipped = swept.skipped | _too_small(swept, least, n_rows)
    allowed = [k for k in ks if k not in skipped]
    if not allowed:
        raise InputError(f"No k is possible. {' '.join(_skip_notes(skipped))}")
    votes = cast_votes(curves, allowed)
    ranking = rank_splits(votes, curves["silhouette"], allowed)
    if 1 in allowed:
        ranking.insert(len(ranking) if structure.found else 0, 1)
    fits = pairwise(swept.fits.items())
    return Choice(
        k=ranking[0],
        runner_up=ranking[1] if len(ranking) > 1 else None,
        votes=FrozenMap(votes),
        reason=_reason(ranking[0], votes, structure.found),
        curves=FrozenMap((name, FrozenMap(curve)) for name, curve in curves.items()),
        skipped=FrozenMap(sorted(skipped.items())),
        flows=FrozenMap(((k, up), cross_table(a, b, (k, up)).dense()) for (k, a), (up, b) in fits),
        structure=structure,
        clusterer=clusterer.name,
        rows_used=len(swept.points),
        basis=Basis.of(dataset),
        notices=(
            *structure.notices,
            *(
                Notice(Topic.NUMBER_OF_CLUSTERS, fact)
                for fact in _range_warnings(ranking[0], ks, structure.found) + _skip_notes(skipped)
            ),
            *(Notice(Topic.FAILED_FIT, fact) for fact in warnings),
        ),
        library=dataset.source.library,
    )


def _measure(
    dataset: Dataset, ks: Sequence[int], clusterer: Clusterer, effort: Effort
) -> tuple[Sweep, dict[str, Curve], list[str]]:
    space = dataset.space
    sample = dataset.sample(min(effort.rows, clusterer.most_rows or effort.rows))
    points = dense(space.points(sample))
    swept = sweep(points, ks, clusterer, dataset.seed, dataset.workers)
    if not swept.fits:
        raise InputError(f"No k is possible. {' '.join(_skip_notes(swept.skipped))}")
    measure, prepared = choose_measure(
        space.kind.metric, points if space.kind.has_centres else space.distance_points(sample)
    )
    of = Curves(swept, dataset.seed, dataset.workers)
    curves = of.by_centroids() | of.silhouette(prepared, measure) | of.information_criteria()
    return swept, curves | of.gap(effort.references) | of.stability(effort.resamples), of.warnings


def _too_small(swept: Sweep, least: int, n_rows: int) -> dict[int, str]:
    scale = n_rows / len(swept.points)
    smallest = {k: np.bincount(codes[codes >= 0]).min() * scale for k, codes in swept.fits.items()}
    return {
        k: f"a cluster has fewer than {words.count(least, 'row')}"
        for k, size in smallest.items()
        if size < least
    }


def _skip_notes(skipped: Mapping[int, str]) -> list[str]:
    return [
        f"Skipped k = {words.listing(sorted(k for k in skipped if skipped[k] == reason))}: {reason.rstrip('.')}."
        for reason in dict.fromkeys(skipped.values())
    ]


def _reason(k: int, votes: Mapping[str, int | None], found: bool) -> str:
    if k == 1 and found:
        return "The table has natural groups, but no other k is within the limits that were set."
    if k == 1:
        return "The table shows no natural groups. Most methods cannot answer 1, so their votes count for little."
    backers = sum(vote == k for vote in votes.values())
    return f"It has the most support: {backers} of the {len(votes)} methods choose it."


def _range_warnings(k: int, ks: Sequence[int], found: bool) -> list[str]:
    messages = []
    if k > 1 and not found:
        messages.append(
            f"The table shows no natural groups, so k = {k} is a way to cut it, not a finding."
        )
    if len(ks) > 1 and (k == ks[-1] or k == ks[0] > 2):
        messages.append(
            f"The best k, {k}, is at the end of the range. Widen the range to see whether a better one lies beyond."
        )
    return messages
