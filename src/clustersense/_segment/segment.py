"""What are the natural groups?"""

from __future__ import annotations  # so that help() shows the names of types, not their parts

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, Literal, Self, TypeAlias

import numpy as np
from scipy.special import expit

from clustersense import _defaults as defaults
from clustersense._assign.segments import HasSegments
from clustersense._clustering.pool import Candidates, FailedFit, Pool, Proposal, failure_notices
from clustersense._clustering.projection import Projection, project_smoothed
from clustersense._clustering.ranking import Ranking, rank
from clustersense._clustering.search import GroupSearch
from clustersense._data.checks import k_values, least_rows
from clustersense._data.dataset import Dataset
from clustersense._data.labels import Label
from clustersense._data.sample import Sample
from clustersense._load import load
from clustersense._results.result import Basis, FrozenMap, Plottable, TableResult, records
from clustersense._segment.labelling import Labeller, SmoothedMap
from clustersense._stats.crosstab import cross_table
from clustersense._utils.arrays import Floats, Ints, read_only
from clustersense._utils.errors import InputError
from clustersense._utils.notices import Notice, Option, Topic, without_repeats
from clustersense._utils.threads import fitting
from clustersense._utils.types import (
    DataLike,
    Names,
    PathLike,
    Roles,
    SpaceLike,
)
from clustersense._validate.check_structure import Structure, find_structure
from clustersense.metrics._pairs import adjusted_rand

Strength: TypeAlias = Literal["strong", "moderate", "weak", "none"]


@dataclass(frozen=True)
class Alternative:
    """A runner-up: a good clustering that differs from the answer."""

    method: str
    k: int
    agreement: float
    """Its ARI with the answer."""
    labels: Ints = field(repr=False)


@dataclass(frozen=True, kw_only=True, repr=False, eq=False)
class Segmentation(TableResult, Plottable, HasSegments):
    """The result of `segment`: each row's segment, and the evidence that the segments are real."""

    labels: Ints
    """From 0 to k − 1, largest first."""
    k: int
    sizes: Mapping[int, int]
    method: str | None
    """The family that found these groups; None if there are none."""
    evidence: Strength
    weakest_border: float
    """How likely the least convincing border is to be real, judged by generated problems."""
    runners_up: tuple[Alternative, ...]
    structure: Structure
    projection: Projection
    labeller: Labeller
    sample: Sample

    def save(self, path: PathLike) -> Path:
        """Write the segments to a .json file, for `assign`."""
        return self.segments.save(path)

    def _fields(self) -> dict[str, Any]:
        others = [{"method": a.method, "k": a.k, "agreement": a.agreement} for a in self.runners_up]
        return {
            "sizes": records(self.sizes, "rows"),
            "runners_up": others,
            "k": self.k,
            "method": self.method,
            "evidence": self.evidence,
            "weakest_border": self.weakest_border,
            "structure": self.structure,
            "labels": self.labels,
        }

    def _columns(self) -> dict[str, Sequence[Any]]:
        return {"segment": self.labels.tolist()}


def segment(
    data: DataLike,
    *,
    k: int | Iterable[int] | None = None,
    min_size: float = defaults.SEGMENT_MIN_SIZE,
    features: Names = None,
    ignore: Names = None,
    roles: Roles = None,
    feature_names: Sequence[str] | None = None,
    space: SpaceLike = "auto",
    noise: Label = "auto",
    seed: int = 0,
    n_jobs: int | None = None,
    progress: bool = False,
) -> Segmentation:
    """What are the natural groups? With none, the answer is one segment.

    Nothing needs setting: several families of clusterer are tried, and their results are ranked.
    For useful cuts through a table with no natural groups, use `tune`.

    Parameters
    ----------
    data : table, array or path
        A pandas, Polars or Arrow table, a NumPy or sparse array, a file or a `DataFile`.
    k : int or iterable of int, optional
        The numbers of segments that are allowed; any, by default.
    min_size : int or float, default 5
        The least size of a segment, in rows or as a share.
    features : str or list of str, optional
        The columns that distances use. The others are only described.
    ignore : str or list of str, optional
        Columns to leave out altogether.
    roles : dict, optional
        By column: "number", "category", "date", "identifier" or "text".
    feature_names : list of str, optional
        Names for an array's columns, which are otherwise x0, x1, …
    space : str or array, default "auto"
        Where distances are taken: "raw", "standard", "log", "gower", or one point per row.
    noise : label, default "auto"
        The label of rows in no cluster. "auto" is −1, unless the labels are just −1 and 1.
    seed : int, default 0
        The seed of every random draw.
    n_jobs : int, optional
        How many cores to use; all by default. It never changes a result.
    progress : bool, default False
        Show progress bars on standard error.

    Returns
    -------
    Segmentation
        Each row's segment in `labels`, with `k`, `sizes`, the strength of the `evidence` and the
        `runners_up`. Its `save` writes the segments for `assign`.

    Examples
    --------
    >>> import clustersense as cs
    >>> from sklearn.datasets import make_blobs
    >>> X, _ = make_blobs([120, 80, 40], centers=[[0, 0], [20, 0], [10, 17]], random_state=0)
    >>> found = cs.segment(X)
    >>> found.k, found.sizes
    (3, {0: 120, 1: 80, 2: 40})
    """
    ks = None if k is None else k_values(k)
    dataset = load(
        data,
        features=features,
        ignore=ignore,
        roles=roles,
        feature_names=feature_names,
        space=space,
        noise=noise,
        seed=seed,
        n_jobs=n_jobs,
        progress=progress,
    )
    search = GroupSearch(dataset)
    return find_segments(search, find_structure(search), ks, min_size)


@dataclass(frozen=True)
class _Finalist:
    """A clustering of the sample, extended to every row."""

    method: str | None
    sample_codes: Ints
    labels: Ints
    border_odds: Floats

    @classmethod
    def one_segment(cls, n_sampled: int, n_rows: int) -> Self:
        return cls(None, np.zeros(n_sampled, np.int32), np.zeros(n_rows, np.int32), np.empty(0))

    @property
    def k(self) -> int:
        return int(self.sample_codes.max()) + 1

    @property
    def sizes(self) -> Ints:
        return np.bincount(self.labels, minlength=self.k)

    @property
    def weakest_border(self) -> float:
        if self.k == 1:
            return np.nan
        return float(expit(self.border_odds.min()))

    def largest_first(self) -> Self:
        by_size = np.argsort(np.argsort(-self.sizes, kind="stable")).astype(np.int32)
        return replace(self, sample_codes=by_size[self.sample_codes], labels=by_size[self.labels])


def find_segments(
    search: GroupSearch,
    structure: Structure,
    ks: Sequence[int] | None = None,
    min_size: float = defaults.SEGMENT_MIN_SIZE,
) -> Segmentation:
    dataset, sample = search.dataset, search.sample
    least = least_rows(min_size, len(dataset.rows))
    ranking = _rank_within_limits(search, ks, least)

    locate = SmoothedMap.of(sample)
    sample_points = locate(dataset.rows.take(sample.positions))
    finalists = _extend(ranking, _shortlist(ranking, ks), dataset, locate, sample_points)
    finalists = [finalist for finalist in finalists if finalist.sizes.min() >= least]

    if _should_split(finalists, structure, ks):
        answer = finalists.pop(0).largest_first()
    else:
        answer = _Finalist.one_segment(len(sample.positions), len(dataset.rows))

    notices = [
        *structure.notices,
        *failure_notices(ranking.failures),
        *_caveats(structure, answer.k),
    ]
    return Segmentation(
        labels=read_only(answer.labels),
        k=answer.k,
        sizes=FrozenMap(enumerate(answer.sizes.tolist())),
        method=answer.method,
        evidence=_strength(structure, answer.weakest_border),
        weakest_border=answer.weakest_border,
        runners_up=_runners_up(finalists, answer),
        structure=structure,
        projection=project_smoothed(sample, answer.labels[sample.positions]),
        labeller=Labeller(locate, sample_points, [answer.sample_codes]),
        sample=Sample.of(dataset.with_labels(answer.labels)),
        basis=Basis.of(dataset),
        notices=without_repeats(notices),
        library=dataset.source.library,
    )


def _rank_within_limits(search: GroupSearch, ks: Sequence[int] | None, least: int) -> Ranking:
    """The shared ranking, or one of a pool that is made to meet the user's limits."""
    dataset, sample = search.dataset, search.sample
    if len(sample.positions) < defaults.LEAST_ROWS_TO_CLUSTER:
        return rank(sample, Candidates([]))

    sampled_share = len(sample.positions) / len(dataset.rows)
    in_proportion = int(np.ceil(least * sampled_share))
    least_in_sample = max(in_proportion, min(least, defaults.SEGMENT_MIN_SIZE))
    if ks is None and least_in_sample == defaults.SEGMENT_MIN_SIZE:
        return search.ranking

    # A candidate is ranked against its rivals, so the usual pool joins the one for the wanted k.
    wanted_ks = [None] if ks is None else [tuple(ks), None]
    distinct: dict[bytes, Proposal] = {}
    failures: list[FailedFit] = []
    with fitting():
        for wanted in wanted_ks:
            pool = Pool(sample.points, sample.graph, dataset.random_state, least_in_sample, wanted)
            candidates = pool.propose(dataset.workers)
            failures += candidates.failures
            for proposal in candidates.proposals:
                distinct[proposal.codes.tobytes()] = proposal
        return rank(sample, Candidates(list(distinct.values()), failures))


def _shortlist(ranking: Ranking, ks: Sequence[int] | None) -> list[int]:
    """The ranks of the best few allowed candidates that really differ."""
    length = defaults.RUNNERS_UP + 2  # the answer, and a spare in case one proves too small
    chosen: list[int] = []
    for at, proposal in enumerate(ranking.proposals):
        if ks is not None and proposal.k not in ks:
            continue
        agreements = (_ari(proposal.codes, ranking.proposals[other].codes) for other in chosen)
        if all(ari < defaults.SAME_CLUSTERING_ARI for ari in agreements):
            chosen.append(at)
        if len(chosen) == length:
            break
    return chosen


def _extend(
    ranking: Ranking,
    shortlist: Sequence[int],
    dataset: Dataset,
    locate: SmoothedMap,
    sample_points: Floats,
) -> list[_Finalist]:
    """Label every row by each shortlisted candidate, with one search for neighbours."""
    if not shortlist:
        return []
    labeller = Labeller(locate, sample_points, [ranking.proposals[at].codes for at in shortlist])
    finalists = []
    for at, labels in zip(shortlist, labeller.label(dataset.rows, dataset.workers), strict=True):
        proposal = ranking.proposals[at]
        finalists.append(
            _Finalist(proposal.methods[0], proposal.codes, labels, ranking.border_odds[at])
        )
    return finalists


def _should_split(
    finalists: Sequence[_Finalist], structure: Structure, ks: Sequence[int] | None
) -> bool:
    """Only natural groups are reported, unless `ks` rules out one segment."""
    if ks is None or 1 in ks:
        return structure.found and len(finalists) > 0
    if not finalists:
        raise InputError(
            "No clustering meets the limits. Relax ", Option("k"), " or ", Option("min_size"), "."
        )
    return True


def _runners_up(others: Sequence[_Finalist], answer: _Finalist) -> tuple[Alternative, ...]:
    alternatives = []
    for other in others[: defaults.RUNNERS_UP]:
        assert other.method is not None
        agreement = _ari(other.labels, answer.labels)
        alternatives.append(Alternative(other.method, other.k, agreement, read_only(other.labels)))
    return tuple(alternatives)


def _ari(first: Ints, second: Ints) -> float:
    return adjusted_rand(cross_table(first, second))


def _strength(structure: Structure, weakest_border: float) -> Strength:
    if not structure.found or np.isnan(weakest_border):
        return "none"
    surely_has_groups = structure.p_value < defaults.STRONG_EVIDENCE_P_VALUE
    if surely_has_groups and weakest_border >= defaults.STRONG_EVIDENCE_BORDER:
        return "strong"
    if weakest_border >= defaults.MODERATE_EVIDENCE_BORDER:
        return "moderate"
    return "weak"


def _caveats(structure: Structure, k: int) -> Iterator[Notice]:
    if k > 1 and not structure.found:
        fact = f"The table shows no natural groups, so these {k} segments are cuts, not findings."
        yield Notice(Topic.STRUCTURE, fact)
    if k == 1 and structure.found:
        yield Notice(
            Topic.STRUCTURE,
            "The table has natural groups, but none that are within the limits on k and min_size.",
        )
