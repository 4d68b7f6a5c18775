"""Which of these clusterings should I use?"""

from __future__ import annotations  # so that help() shows the names of types, not their parts

from collections.abc import Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

from clustersense import _defaults as defaults
from clustersense._clustering.search import GroupSearch
from clustersense._data.checks import k_values
from clustersense._data.dataset import Dataset
from clustersense._data.labels import Label, row_labels
from clustersense._data.sources import open_source
from clustersense._explain.outcomes import Outcome
from clustersense._load import load, to_search
from clustersense._report.contenders import (
    Contender,
    Request,
    copied_columns,
    fit_recipes,
    name_for_k,
    read_request,
    segment_at_each_k,
    weighed,
)
from clustersense._report.lineage import Lineage, trace_lineage
from clustersense._report.rank_scores import (
    against_reference,
    internal_scores,
    outcome_ranges,
    pairwise_agreement,
)
from clustersense._report.recommendation import recommendation, remark
from clustersense._report.standings import Standing, Standings, judge_contenders
from clustersense._results.result import Basis, FrozenMap, Plottable, Saveable, TableResult, keyed
from clustersense._segment.candidates import Rejection
from clustersense._segment.finalists import Finalists
from clustersense._segment.scoring import Scores
from clustersense._utils import words
from clustersense._utils.arrays import Array
from clustersense._utils.errors import InputError
from clustersense._utils.notices import Notice, Option, Topic, without_repeats
from clustersense._utils.progress import shows_progress
from clustersense._utils.types import (
    CandidatesLike,
    DataLike,
    LabelsLike,
    Names,
    Roles,
    SpaceLike,
    WeightsLike,
)
from clustersense._validate.check_structure import Structure, find_structure


@dataclass(frozen=True, kw_only=True, repr=False, eq=False)
class Ranking(TableResult, Plottable, Saveable):
    """The result of `rank`. Every mapping is keyed by the candidate's name, with the best first."""

    order: tuple[Hashable, ...]
    ties: tuple[Hashable, ...]
    """The candidates that are as good as the first."""
    recommendation: str
    remarks: Mapping[Hashable, str]
    """What sets each one's place."""
    scores: Mapping[Hashable, Mapping[str, float]]
    outcomes: Mapping[Hashable, Mapping[str, tuple[Outcome, Outcome]]]
    """Each outcome in the cluster where it is lowest, and in that where it is highest."""
    agreement: Mapping[Hashable, Mapping[Hashable, float]]
    """The ARI of each pair."""
    labels: Mapping[Hashable, Array]
    lineage: Lineage
    """How rows flow between the best few."""
    failed: Mapping[str, str]
    """The candidates that could not be fitted, each with the reason."""
    structure: Structure
    title: str
    inputs: tuple[Path, ...]

    @property
    def best(self) -> Hashable:
        """The first name."""
        return self.order[0]

    def _fields(self) -> dict[str, Any]:
        candidates = [
            {
                "name": name,
                "remark": self.remarks[name],
                "scores": self.scores[name],
                "outcomes": self.outcomes[name],
                "agreement": list(self.agreement[name].values()),
            }
            for name in self.order
        ]
        return {
            "best": self.best,
            "order": self.order,
            "ties": self.ties,
            "recommendation": self.recommendation,
            "candidates": candidates,
            "lineage": self.lineage,
            "failed": self.failed,
            "structure": self.structure,
        }

    def _columns(self) -> dict[str, Sequence[Any]]:
        names = dict.fromkeys(score for own in self.scores.values() for score in own)
        scores = {score: [own.get(score) for own in self.scores.values()] for score in names}
        return {"name": list(self.order), **scores, "remark": list(self.remarks.values())}


@shows_progress
def rank(
    data: DataLike,
    candidates: CandidatesLike | None = None,
    *,
    k: int | Iterable[int] | None = None,
    outcomes: Names = None,
    reference: LabelsLike | None = None,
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
) -> Ranking:
    """Which of these clusterings should I use?

    They are judged as `segment` judges its own: by how real their borders are and how well they
    fit or, if they are all cuts, by how well they come back. Calling rows noise never pays.

    Parameters
    ----------
    data : table, array or path
        A pandas, Polars or Arrow table, a NumPy or sparse array, an AnnData, a file or a `DataFile`.
    candidates : dict or list, optional
        By name: labels, a column's name, a clusterer, or an `(estimator, grid)` pair.
    k : int or iterable of int, optional
        The numbers of clusters at which to try the clusterers. If none of them takes a number,
        `segment`'s answer at each is a candidate, named as in "k = 4".
    outcomes : str or list of str, optional
        Columns that no clustering sees. Their spread is shown, and does not change the order.
    reference : str, array-like or path, optional
        Known groups. The agreement with them is shown, and does not change the order.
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
    Ranking
        The names in `order`, the `best`, a `recommendation`, and each one's `scores` and `labels`.
        Its `save` writes a page.

    Examples
    --------
    >>> import clustersense as cs
    >>> from sklearn.datasets import make_blobs
    >>> X, y = make_blobs([120, 80, 40], centers=[[0, 0], [20, 0], [10, 17]], random_state=0)
    >>> cs.rank(X, {"two": y > 0, "three": y}).order
    ('three', 'two')
    """
    ks = None if k is None else [one for one in k_values(k) if one > 1]
    if ks == []:
        raise InputError("There is nothing to rank at ", Option("k", 1), ".")
    source = open_source(data, names=feature_names, layer=layer)
    request = read_request(source, candidates, ks, noise)
    if not (request.labelings or request.recipes or request.refused or ks):
        raise InputError("There is nothing to rank. Give candidates, or ", Option("k"), ".")
    read = partial(
        load,
        source,
        None,
        reference,
        outcomes=outcomes,
        weights=weights,
        features=features,
        ignore=ignore,
        roles=roles,
        space=space,
        noise=noise,
        seed=seed,
        n_jobs=n_jobs,
        progress=progress,
    )
    dataset = read(aside=request.aside)
    copies = copied_columns(dataset, request.labelings) if features is None else []
    if 0 < len(copies) < len(dataset.seen):
        dataset = read(aside=request.aside | dict.fromkeys(copies, "labels"))
    if not request.labelings:
        dataset = to_search(dataset, space)
    return _rank_dataset(dataset, request, ks, space)


def _rank_dataset(
    dataset: Dataset, request: Request, ks: Sequence[int] | None, space: Any
) -> Ranking:
    if len(dataset.rows) < defaults.LEAST_ROWS_TO_CLUSTER:
        raise InputError(
            f"{words.count(len(dataset.rows), 'row')} are too few to rank clusterings of."
        )
    search = GroupSearch(dataset)
    structure = find_structure(search)
    entries = [*request.labelings, *request.refused, *fit_recipes(dataset, request, space)]
    leader = None
    if ks and not any(recipe.clusterer.takes_k for recipe in request.recipes):
        finalists = Finalists.of(search, structure, defaults.SEGMENT_MIN_SIZE)
        chosen = next(iter(finalists.within(ks)), None)
        leader = name_for_k(chosen.k) if chosen and not entries else None
        taken = {entry.name for entry in entries}
        entries += segment_at_each_k(
            finalists, [k for k in ks if name_for_k(k) not in taken], chosen
        )

    entries = [
        weighed(dataset, entry) if isinstance(entry, Contender) else entry for entry in entries
    ]
    contenders = [entry for entry in entries if isinstance(entry, Contender)]
    failures = [entry for entry in entries if isinstance(entry, Rejection)]
    if not contenders:
        raise InputError(f"No candidate could be fitted. {failures[0].name}: {failures[0].reason}")
    standings = judge_contenders(search, structure, contenders, leader)
    inputs = (*dataset.source.inputs, *request.files)
    return _result(dataset, structure, standings, contenders, failures, inputs)


def _result(
    dataset: Dataset,
    structure: Structure,
    standings: Standings,
    contenders: Sequence[Contender],
    failures: Sequence[Rejection],
    inputs: tuple[Path, ...],
) -> Ranking:
    by_name = {contender.name: contender for contender in contenders}
    order = tuple(standing.name for standing in standings.order)
    ranked = [by_name[name] for name in order]
    ranges = [outcome_ranges(dataset, contender) for contender in ranked]
    scores = [
        _scores(standing, internal, own_ranges) | against_reference(dataset, contender)
        for standing, contender, internal, own_ranges in zip(
            standings.order, ranked, internal_scores(dataset, ranked), ranges, strict=True
        )
    ]
    real = [by_name[standing.name] for standing in standings.order if standing.beats_shuffling]
    notices = [
        Notice(
            Topic.FAILED_FIT, f"“{one.name}” is left out. {one.reason[0].upper()}{one.reason[1:]}"
        )
        for one in failures
    ]
    path = dataset.source.path
    return Ranking(
        order=order,
        ties=tuple(standing.name for standing in standings.ties),
        recommendation=recommendation(standings),
        remarks=keyed(order, (remark(standing, standings) for standing in standings.order)),
        scores=keyed(order, map(FrozenMap, scores)),
        outcomes=keyed(order, map(FrozenMap, ranges)),
        agreement=keyed(order, (keyed(order, row) for row in pairwise_agreement(ranked).tolist())),
        labels=keyed(order, (row_labels(one.codes, one.partition) for one in ranked)),
        lineage=trace_lineage(dataset, real),
        failed=FrozenMap((one.name, one.reason) for one in failures),
        structure=structure,
        title=f"Clusterings of {path.name}" if path else "Clusterings compared",
        inputs=inputs,
        basis=Basis.of(dataset),
        notices=without_repeats([*structure.notices, *notices]),
        library=dataset.source.library,
    )


def _scores(
    standing: Standing, internal: Scores, ranges: Mapping[str, tuple[Outcome, Outcome]]
) -> dict[str, float]:
    return {
        "k": standing.k,
        "smallest": standing.smallest_share,
        "coverage": standing.coverage,
        "silhouette": internal.silhouette,
        "jsd": internal.jsd,
        "explained": standing.explained,
        "reproducibility": standing.reproducibility,
        "natural_groups": standing.natural_groups,
        **{f"spread: {name}": high.value - low.value for name, (low, high) in ranges.items()},
    }
