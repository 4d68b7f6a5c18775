"""Which clustering is both compact and explainable?"""

import os
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Unpack

import numpy as np

from clustersense._assign.segments import HasSegments
from clustersense._clustering.clusterers import Failure
from clustersense._data.checks import k_values, least_rows, share
from clustersense._data.dataset import Dataset, no_usable_feature
from clustersense._data.rows import Rows
from clustersense._data.sample import Sample
from clustersense._load import Options, load
from clustersense._results.result import Basis, FrozenMap, Plottable, TableResult, records
from clustersense._segment.candidates import Entry, Recipe, fit_entries, pool_entries, read_recipes
from clustersense._segment.frontier import Point, undominated, winning_ranges
from clustersense._segment.labelling import Labeller
from clustersense._stats.bins import count_bins, fit_bins
from clustersense._stats.distances import shared_row_distances
from clustersense._stats.measures import choose_measure
from clustersense._stats.neighbours import complete
from clustersense._utils import words
from clustersense._utils.arrays import Ints, Points, read_only
from clustersense._utils.errors import InputError
from clustersense._utils.notices import Notice, Topic
from clustersense._utils.threads import fitting
from clustersense.metrics._internal import silhouettes
from clustersense.metrics._jsd import Profile, Scoring, charged_for_noise, hybrid

SAMPLE_ROWS = 5000
_SCORED_TOGETHER = 100


@dataclass(frozen=True)
class Candidate:
    name: str
    k: int
    score: float
    silhouette: float
    jsd: float
    coverage: float
    alphas: tuple[float, float] | None
    """The range of α over which it wins, if it ever does."""
    labels: Ints | None = field(repr=False, compare=False)
    """For a candidate that ever wins."""
    estimator: Any = field(repr=False, compare=False)
    """An unfitted copy with the candidate's settings; None for a built-in family."""

    def summary(self) -> dict[str, Any]:
        return {
            name: getattr(self, name)
            for name in ("name", "k", "score", "silhouette", "jsd", "coverage", "alphas")
        }


@dataclass(frozen=True, kw_only=True, repr=False, eq=False)
class Tuning(TableResult, Plottable, HasSegments):
    labels: Ints
    k: int
    alpha: float
    best: Candidate
    leaderboard: tuple[Candidate, ...]
    frontier: tuple[Candidate, ...]
    """The candidates that no other beats on both silhouette and JSD."""
    rejected: Mapping[str, str]
    """The candidates that could not compete, each with the reason."""
    sizes: Mapping[int, int]
    rows_used: int
    labeller: Labeller
    sample: Sample

    def winner(self, alpha: float) -> Candidate:
        """The best candidate at another α, with its labels. Nothing is refitted."""
        alpha = share("alpha", alpha)
        return next(c for c in self.frontier if c.alphas and alpha <= c.alphas[1])

    def save(self, path: str | os.PathLike[str]) -> Path:
        """Write the segments to a .json file, for `assign`."""
        return self.segments.save(path)

    def _fields(self) -> dict[str, Any]:
        return {
            "best": self.best.summary(),
            "frontier": [candidate.summary() for candidate in self.frontier],
            "leaderboard": [candidate.summary() for candidate in self.leaderboard],
            "sizes": records(self.sizes, "rows"),
            **{
                name: getattr(self, name)
                for name in ("k", "alpha", "rejected", "rows_used", "labels")
            },
        }

    def _columns(self) -> dict[str, Sequence[Any]]:
        board = self.leaderboard
        plain = {
            name: [getattr(c, name) for c in board]
            for name in ("name", "k", "score", "silhouette", "jsd", "coverage")
        }
        return plain | {
            name: [c.alphas[end] if c.alphas else np.nan for c in board]
            for end, name in enumerate(("wins_from", "wins_to"))
        }


def tune(
    data: Any,
    candidates: Any = None,
    *,
    alpha: float = 0.3,
    k: int | Iterable[int] | None = None,
    min_size: float = 0.02,
    **options: Unpack[Options],
) -> Tuning:
    """Which clustering has the best (1 − alpha) · silhouette + alpha · JSD score?

    `candidates` are estimators, (estimator, grid) pairs or names of built-in families, alone, in a
    list or by name in a dictionary. By default they are the built-in pool, at k from 2 to 12.
    `min_size` is the least size of a cluster, in rows or as a share.
    """
    alpha, ks = share("alpha", alpha), None if k is None else k_values(k)
    recipes = None if candidates is None else read_recipes(candidates, ks)
    return tune_dataset(load(data, **options), recipes, alpha, ks, min_size)


def tune_dataset(
    dataset: Dataset,
    recipes: Sequence[Recipe] | None = None,
    alpha: float = 0.3,
    ks: Sequence[int] | None = None,
    min_size: float = 0.02,
) -> Tuning:
    n_rows, least = len(dataset.rows), least_rows(min_size, len(dataset.rows))
    if not dataset.seen:
        raise no_usable_feature(dataset.set_aside)
    if n_rows < 4:
        raise InputError(f"{words.count(n_rows, 'row')} are too few to cluster.")
    positions = dataset.shuffled_positions(SAMPLE_ROWS)
    sample = dataset.rows.take(positions)
    points = dataset.space.points(sample)
    entries = (
        fit_entries(dataset, positions, recipes)
        if recipes
        else pool_entries(dataset, points, ks, _least_in_sample(least, len(positions), n_rows))
    )
    reasons = [_objection(entry, ks, least, n_rows) for entry in entries]
    rejected = {
        entry.name: reason for entry, reason in zip(entries, reasons, strict=True) if reason
    }
    entries = [entry for entry, reason in zip(entries, reasons, strict=True) if not reason]
    if not entries:
        why = "; ".join(f"{name}: {reason}" for name, reason in list(rejected.items())[:3])
        raise InputError(
            f"No candidate meets the limits on k and min_size{why and f' ({why})'}. Relax them, or try others."
        )
    clusterings = [entry.codes for entry in entries if not isinstance(entry.codes, Failure)]
    scores = _scores(dataset, sample, points, clusterings)
    ranges = winning_ranges(scores)
    labelings = _label_all(
        dataset, positions, points, {at: (clusterings[at], entries[at].all_codes) for at in ranges}
    )
    board = [
        Candidate(
            entry.name,
            int(codes.max()) + 1,
            hybrid(*point, alpha),
            *point,
            float(np.mean(codes >= 0)),
            ranges.get(at),
            labelings.get(at),
            entry.estimator,
        )
        for at, (entry, codes, point) in enumerate(zip(entries, clusterings, scores, strict=True))
    ]
    best = next(at for at, (_, end) in ranges.items() if alpha <= end)
    labels = labelings[best]
    return Tuning(
        labels=labels,
        k=int(labels.max()) + 1,
        alpha=alpha,
        best=board[best],
        leaderboard=tuple(sorted(board, key=lambda c: (c is not board[best], -c.score))),
        frontier=tuple(board[at] for at in undominated(scores)),
        rejected=FrozenMap(rejected),
        sizes=FrozenMap(enumerate(np.bincount(labels[labels >= 0]).tolist())),
        rows_used=len(positions),
        labeller=Labeller(dataset.space.points, points, [clusterings[best]]),
        sample=Sample.of(dataset.with_labels(labels)),
        basis=Basis.of(dataset),
        notices=(
            *dataset.notices,
            *(
                Notice(Topic.FAILED_FIT, f"{name} {reason}")
                for name, reason in rejected.items()
                if reason.startswith("failed")
            ),
        ),
        library=dataset.source.library,
    )


def _least_in_sample(least: int, sampled: int, n_rows: int) -> int:
    """With a margin of three standard errors, so that the limit holds in the whole table too."""
    expected = least * sampled / n_rows
    return int(np.ceil(expected + 3 * np.sqrt(expected * (1 - sampled / n_rows))))


def _objection(entry: Entry, ks: Sequence[int] | None, least: int, n_rows: int) -> str | None:
    if isinstance(entry.codes, Failure):
        return f"failed: {entry.codes.reason}"
    codes = entry.codes if entry.all_codes is None else entry.all_codes
    sizes = np.bincount(codes[codes >= 0])
    if (
        len(np.unique(entry.codes[entry.codes >= 0])) < 2
        or sizes.max() < 2
        or (ks and len(sizes) not in ks)
    ):
        return f"it has {words.count(len(sizes), 'cluster')}"
    if sizes.min() < _least_in_sample(least, len(codes), n_rows):
        return f"a cluster is below, or too near, the least size of {words.count(least, 'row')}"
    return None


def _scores(
    dataset: Dataset, sample: Rows, points: Points, clusterings: Sequence[Ints]
) -> list[Point]:
    """Noise joins the nearest cluster and is then charged for, so leaving rows out never pays."""
    table, workers = sample.table.select(dataset.seen), dataset.workers
    bins = fit_bins(table)
    with fitting():
        whole = [
            np.unique(complete(points, codes), return_inverse=True)[1] for codes in clusterings
        ]
    measure, prepared = choose_measure(
        dataset.space.kind.metric,
        dataset.space.distance_points(sample),
    )
    widths = [
        float(silhouettes(distances).mean())
        for start in range(0, len(whole), _SCORED_TOGETHER)
        for distances in shared_row_distances(
            prepared, whole[start : start + _SCORED_TOGETHER], measure, workers
        )
    ]

    def jsd(codes: Ints) -> float:
        return Profile(
            bins, count_bins(table, codes, int(codes.max()) + 1, bins), test=False
        ).score(Scoring())

    both = zip(widths, workers.map(jsd, whole, "Scoring candidates"), clusterings, strict=True)
    return [
        (charged_for_noise(width, codes), charged_for_noise(score, codes))
        for width, score, codes in both
    ]


def _label_all(
    dataset: Dataset,
    positions: Ints,
    points: Points,
    winners: Mapping[int, tuple[Ints, Ints | None]],
) -> dict[int, Ints]:
    known = {at: all_codes for at, (_, all_codes) in winners.items() if all_codes is not None}
    sampled = {at: codes for at, (codes, _) in winners.items() if at not in known}
    if len(positions) == len(dataset.rows):
        known |= {at: codes[np.argsort(positions)] for at, codes in sampled.items()}
    elif sampled:
        labeller = Labeller(dataset.space.points, points, list(sampled.values()))
        known |= dict(zip(sampled, labeller.label(dataset.rows, dataset.workers), strict=True))
    return {at: read_only(codes) for at, codes in known.items()}
