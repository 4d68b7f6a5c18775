"""What are the natural groups?"""

from __future__ import annotations  # so that help() shows the names of types, not their parts

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, Literal, TypeAlias

import numpy as np

from clustersense import _defaults as defaults
from clustersense._assign.segments import HasSegments, Segments
from clustersense._clustering.clusterers import Clusterer
from clustersense._clustering.codes import ari, largest_first
from clustersense._clustering.pool import failure_notices
from clustersense._clustering.projection import Projection, project
from clustersense._clustering.reproducibility import about_not_coming_back
from clustersense._clustering.search import GroupSearch
from clustersense._data.checks import k_values, least_rows
from clustersense._data.labels import Label
from clustersense._data.sample import Sample
from clustersense._load import load, to_search
from clustersense._results.result import Basis, FrozenMap, Plottable, TableResult, records
from clustersense._segment.finalists import Finalist, Finalists
from clustersense._segment.settling import settle
from clustersense._utils import words
from clustersense._utils.arrays import Floats, Ints, read_only
from clustersense._utils.errors import InputError
from clustersense._utils.notices import Notice, Option, Topic, without_repeats
from clustersense._utils.progress import shows_progress
from clustersense._utils.types import (
    DataLike,
    Names,
    PathLike,
    Roles,
    SpaceLike,
    WeightsLike,
)
from clustersense._validate.check_structure import Structure, find_structure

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
    shares: Mapping[int, float]
    """Of all the rows; weighted, if there are weights."""
    method: str | None
    """The family that found these groups; None if there are none."""
    evidence: Strength
    weakest_border: float
    """How likely the least convincing border is to be real, judged by generated problems."""
    reproducibility: float
    """The ARI between the segmentations of two separate halves of the rows. NaN for one segment."""
    confidence: Floats
    """Per row, from 0 to 1: how surely it belongs to its segment."""
    runners_up: tuple[Alternative, ...]
    structure: Structure
    projection: Projection
    clusterer: Clusterer | None
    """What made the labels, to run again on other rows."""
    model: Segments | None
    sample: Sample

    def save(self, path: PathLike) -> Path:
        """Write the segments to a .json file, for `assign`."""
        return self.segments.save(path)

    def _fields(self) -> dict[str, Any]:
        others = [{"method": a.method, "k": a.k, "agreement": a.agreement} for a in self.runners_up]
        return {
            "sizes": records(self.sizes, "rows"),
            "shares": records(self.shares, "share"),
            "runners_up": others,
            "k": self.k,
            "method": self.method,
            "evidence": self.evidence,
            "weakest_border": self.weakest_border,
            "reproducibility": self.reproducibility,
            "structure": self.structure,
            "labels": self.labels,
            "confidence": self.confidence,
        }

    def _columns(self) -> dict[str, Sequence[Any]]:
        return {"segment": self.labels.tolist()}


@shows_progress
def segment(
    data: DataLike,
    *,
    k: int | Iterable[int] | None = None,
    min_size: float = defaults.SEGMENT_MIN_SIZE,
    weights: WeightsLike = None,
    features: Names = None,
    ignore: Names = None,
    roles: Roles = None,
    feature_names: Sequence[str] | None = None,
    layer: str | None = None,
    space: SpaceLike = "auto",
    noise: Label = "auto",
    seed: int = 0,
    n_jobs: int | None = None,
    progress: bool = False,
) -> Segmentation:
    """What are the natural groups? With none, the answer is one segment.

    Nothing needs setting: several families of clusterer are tried, and their results are ranked.
    Given `k`, a table with no natural groups gets the cuts that come back best.

    Parameters
    ----------
    data : table, array or path
        A pandas, Polars or Arrow table, a NumPy or sparse array, an AnnData, a file or a `DataFile`.
    k : int or iterable of int, optional
        The numbers of segments that are allowed; any, by default.
    min_size : int or float, default 5
        The least size of a segment, in rows or as a share.
    weights : str or array-like, optional
        Sampling weights: a column's name, or one number per row.
    features : str or list of str, optional
        The columns that distances use. The others are only described.
    ignore : str or list of str, optional
        Columns to leave out altogether.
    roles : dict, optional
        By column: "number", "ordinal", "category", "date", "identifier" or "text".
    feature_names : list of str, optional
        Names for an array's columns, which are otherwise x0, x1, …
    layer : str, optional
        An AnnData's features: "X", "raw" or a layer. By default "raw" if it has one.
    space : str or array, default "auto"
        Where distances are taken: "raw", "standard", "prepared", "log", "gower", the points,
        or a key of an AnnData's `obsm`.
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
        weights=weights,
        features=features,
        ignore=ignore,
        roles=roles,
        feature_names=feature_names,
        layer=layer,
        space=space,
        noise=noise,
        seed=seed,
        n_jobs=n_jobs,
        progress=progress,
    )
    search = GroupSearch(to_search(dataset, space))
    return find_segments(search, find_structure(search), ks, min_size)


def find_segments(
    search: GroupSearch,
    structure: Structure,
    ks: Sequence[int] | None = None,
    min_size: float = defaults.SEGMENT_MIN_SIZE,
) -> Segmentation:
    """The natural groups; or one segment; or, if `ks` rules that out, the best cuts."""
    n_rows = len(search.dataset.rows)
    finalists = Finalists.of(search, structure, least_rows(min_size, n_rows))
    if ks is None or 1 in ks:
        best = finalists.natural(ks) or [Finalist(np.zeros(n_rows, np.int32))]
    elif not (best := finalists.within(ks)):
        raise _none_meets_the_limits(n_rows, finalists.least_rows)
    return _result(finalists, best)


def _none_meets_the_limits(n_rows: int, least: int) -> InputError:
    is_raised = least > defaults.SEGMENT_MIN_SIZE  # a report has no min_size to relax
    return InputError(
        f"No clustering of these {n_rows:,} rows gives so many segments of {words.count(least, 'row')} or more. Relax ",
        Option("k"),
        *((" or ", Option("min_size")) if is_raised else ()),
        ".",
    )


def find_useful_segments(search: GroupSearch, structure: Structure) -> Segmentation:
    """For a report, which needs at least two."""
    finalists = Finalists.of(search, structure, defaults.SEGMENT_MIN_SIZE)
    if not (best := finalists.useful()):
        rows = words.count(len(search.dataset.rows), "row")
        raise InputError(f"{rows} are too few, or too alike, to cut into segments.")
    return _result(finalists, best)


def _result(finalists: Finalists, best: Sequence[Finalist]) -> Segmentation:
    dataset, structure, (answer, *others) = finalists.search.dataset, finalists.structure, best
    settled = settle(dataset, largest_first(answer.labels), finalists.least_rows)
    if structure.found and answer.border_chances is None:  # cuts may follow real borders
        groups = finalists.groups(settled.labels)
        if not groups.are_mostly_cuts:
            answer = replace(answer, border_chances=groups.chances)
    evidence = _strength(structure, answer.weakest_border, answer.comes_back)
    notices = [
        *structure.notices,
        *failure_notices(finalists.failures),
        *_caveats(structure, answer, evidence),
    ]
    return Segmentation(
        labels=settled.labels,
        k=answer.k,
        sizes=FrozenMap(enumerate(np.bincount(settled.labels).tolist())),
        shares=FrozenMap(enumerate(settled.sample.whole.shares.tolist())),
        method=answer.clusterer.name if answer.clusterer else None,
        evidence=evidence,
        weakest_border=answer.weakest_border,
        reproducibility=answer.reproducibility,
        confidence=settled.confidence,
        runners_up=tuple(
            Alternative(
                other.clusterer.name,
                other.k,
                ari(other.labels, settled.labels),
                read_only(other.labels),
            )
            for other in others[: defaults.RUNNERS_UP]
            if other.clusterer
        ),
        structure=structure,
        projection=project(settled.sample.dataset),
        clusterer=answer.clusterer,
        model=settled.model,
        sample=settled.sample,
        basis=Basis.of(dataset),
        notices=without_repeats(notices),
        library=dataset.source.library,
    )


def _strength(structure: Structure, weakest_border: float, comes_back: bool) -> Strength:
    if not structure.found or np.isnan(weakest_border):
        return "none"
    if not comes_back:
        return "weak"
    surely_has_groups = structure.p_value < defaults.STRONG_EVIDENCE_P_VALUE
    if surely_has_groups and weakest_border >= defaults.STRONG_EVIDENCE_BORDER:
        return "strong"
    if weakest_border >= defaults.MODERATE_EVIDENCE_BORDER:
        return "moderate"
    return "weak"


def _caveats(structure: Structure, answer: Finalist, evidence: Strength) -> Iterator[Notice]:
    k = answer.k
    if k > 1 and not structure.found:
        fact = f"The table shows no natural groups, so these {k} segments are cuts, not findings."
        yield Notice(Topic.STRUCTURE, fact)
    elif k > 1 and evidence == "none":
        yield Notice(
            Topic.STRUCTURE,
            f"These {k} segments are mostly cuts, which do not follow the table's natural groups.",
        )
    if k > 1 and not answer.comes_back:
        yield Notice(Topic.STABILITY, about_not_coming_back(answer.reproducibility))
    if k == 1 and structure.found:
        yield Notice(
            Topic.STRUCTURE,
            "The table has natural groups, but none that are within the limits on their number and size.",
        )
