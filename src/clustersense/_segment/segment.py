"""What are the natural groups?"""

import os
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal, TypeAlias, Unpack

import numpy as np
from scipy.special import expit

from clustersense._assign.segments import HasSegments
from clustersense._clustering.pool import Pool, Proposal
from clustersense._clustering.projection import Projection, project_cloud
from clustersense._clustering.ranking import LEAST_ROWS, Ranking, rank
from clustersense._clustering.search import GroupSearch
from clustersense._data.checks import k_values, least_rows
from clustersense._data.sample import Sample
from clustersense._load import Options, load
from clustersense._results.result import Basis, FrozenMap, Plottable, TableResult, records
from clustersense._segment.labelling import Labeller, SmoothedMap
from clustersense._stats.crosstab import cross_table
from clustersense._utils.arrays import Ints, read_only
from clustersense._utils.errors import InputError
from clustersense._utils.notices import Notice, Topic
from clustersense._utils.threads import fitting
from clustersense._validate.check_structure import Structure, find_structure
from clustersense.metrics._pairs import adjusted_rand

Strength: TypeAlias = Literal["strong", "moderate", "weak", "none"]

_RUNNERS_UP = 3
_SAME_ARI = 0.9  # a candidate this like a better one adds nothing


@dataclass(frozen=True)
class Alternative:
    method: str
    k: int
    agreement: float
    """Its ARI with the answer."""
    labels: Ints = field(repr=False)


@dataclass(frozen=True, kw_only=True, repr=False, eq=False)
class Segmentation(TableResult, Plottable, HasSegments):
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

    def save(self, path: str | os.PathLike[str]) -> Path:
        """Write the segments to a .json file, for `assign`."""
        return self.segments.save(path)

    def _fields(self) -> dict[str, Any]:
        others = [{"method": a.method, "k": a.k, "agreement": a.agreement} for a in self.runners_up]
        plain = {
            name: getattr(self, name)
            for name in ("k", "method", "evidence", "weakest_border", "structure", "labels")
        }
        return {"sizes": records(self.sizes, "rows"), "runners_up": others, **plain}

    def _columns(self) -> dict[str, Sequence[Any]]:
        return {"segment": self.labels.tolist()}


def segment(
    data: Any,
    *,
    k: int | Iterable[int] | None = None,
    min_size: float = LEAST_ROWS,
    **options: Unpack[Options],
) -> Segmentation:
    """What are the natural groups? With none, the answer is one segment.

    Nothing needs setting. `k` limits the number of segments, to one number or to several, and
    `min_size` is their least size, in rows or as a share.
    """
    ks = None if k is None else k_values(k)
    survey = GroupSearch(load(data, **options))
    return find_segments(survey, find_structure(survey), ks, min_size)


def find_segments(
    survey: GroupSearch,
    structure: Structure,
    ks: Sequence[int] | None = None,
    min_size: float = LEAST_ROWS,
) -> Segmentation:
    dataset, cloud = survey.dataset, survey.cloud
    least = least_rows(min_size, len(dataset.rows))
    ranking = _ranking(survey, ks, least)
    shortlist = _shortlist(ranking, ks)
    locate = SmoothedMap.of(cloud)
    sample = locate(dataset.rows.take(cloud.positions))
    clusterings = [ranking.proposals[at].codes for at in shortlist]
    labelings = (
        Labeller(locate, sample, clusterings).label(dataset.rows, dataset.workers)
        if shortlist
        else []
    )
    fits = [
        (at, labels)
        for at, labels in zip(shortlist, labelings, strict=True)
        if np.bincount(labels, minlength=ranking.proposals[at].k).min() >= least
    ]
    may_be_one = ks is None or 1 in ks
    if not (fits or may_be_one):
        raise InputError(
            "No clustering has such a k with every segment of at least min_size. Relax one of them."
        )
    winner, labels = (
        fits.pop(0)
        if fits and (structure.found or not may_be_one)
        else (None, np.zeros(len(dataset.rows), np.int32))
    )
    codes = np.zeros(len(sample), np.int32) if winner is None else ranking.proposals[winner].codes
    by_size = np.argsort(np.argsort(-np.bincount(labels), kind="stable")).astype(np.int32)
    labels, weakest = (
        by_size[labels],
        np.nan if winner is None else float(expit(ranking.border_odds[winner].min())),
    )
    return Segmentation(
        labels=read_only(labels),
        k=len(by_size),
        sizes=FrozenMap(enumerate(np.bincount(labels).tolist())),
        method=None if winner is None else ranking.proposals[winner].methods[0],
        evidence=_strength(structure, weakest),
        weakest_border=weakest,
        runners_up=tuple(
            _alternative(ranking.proposals[at], own, labels) for at, own in fits[:_RUNNERS_UP]
        ),
        structure=structure,
        projection=project_cloud(cloud, labels[cloud.positions]),
        labeller=Labeller(locate, sample, [by_size[codes]]),
        sample=Sample.of(dataset.with_labels(labels)),
        basis=Basis.of(dataset),
        notices=(
            *structure.notices,
            *(Notice(Topic.STRUCTURE, fact) for fact in _caveats(structure, len(by_size))),
        ),
        library=dataset.source.library,
    )


def _ranking(survey: GroupSearch, ks: Sequence[int] | None, least: int) -> Ranking:
    """The shared ranking, or one of a pool that is made to meet the user's limits."""
    cloud, dataset = survey.cloud, survey.dataset
    if len(cloud.positions) < 4:
        return rank(cloud, [])
    share = len(cloud.positions) / len(dataset.rows)
    least_in_sample = max(min(least, LEAST_ROWS), int(np.ceil(least * share)))
    if ks is None and least_in_sample == LEAST_ROWS:
        return survey.ranking
    with fitting():
        pools = (
            Pool(cloud.points, cloud.graph, dataset.random_state, least_in_sample, wanted)
            for wanted in {None, ks and tuple(ks)}
        )
        found = {
            p.codes.tobytes(): p
            for pool in sorted(pools, key=lambda pool: pool.wanted is None)
            for p in pool.propose(dataset.workers)
        }
        return rank(cloud, list(found.values()))


def _shortlist(ranking: Ranking, ks: Sequence[int] | None) -> list[int]:
    """The best few allowed candidates that really differ."""
    chosen: list[int] = []
    for at, proposal in enumerate(ranking.proposals):
        is_new = all(
            _ari(proposal.codes, ranking.proposals[other].codes) < _SAME_ARI for other in chosen
        )
        if is_new and (ks is None or proposal.k in ks):
            chosen.append(at)
        if len(chosen) > _RUNNERS_UP + 1:
            break
    return chosen


def _ari(first: Ints, second: Ints) -> float:
    return adjusted_rand(cross_table(first, second))


def _alternative(proposal: Proposal, labels: Ints, answer: Ints) -> Alternative:
    return Alternative(proposal.methods[0], proposal.k, _ari(labels, answer), read_only(labels))


def _strength(structure: Structure, weakest_border: float) -> Strength:
    if not structure.found or np.isnan(weakest_border):
        return "none"
    if structure.p_value < 0.01 and weakest_border >= 0.85:
        return "strong"
    return "moderate" if weakest_border >= 0.6 else "weak"


def _caveats(structure: Structure, k: int) -> list[str]:
    if k > 1 and not structure.found:
        return [f"The table shows no natural groups, so these {k} segments are cuts, not findings."]
    if k == 1 and structure.found:
        return [
            "The table has natural groups, but none that are within the limits on k and min_size."
        ]
    return []
