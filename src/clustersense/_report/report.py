"""The `report` verb and its result."""

from __future__ import annotations  # so that help() shows the names of types, not their parts

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any

from clustersense import _defaults as defaults
from clustersense._assign.segments import HasSegments, Segments
from clustersense._clustering.clusterers import KMEANS, Clusterer, as_clusterer, fit_dataset
from clustersense._clustering.pipelines import in_own_space
from clustersense._clustering.projection import Projection, project
from clustersense._clustering.reproducibility import Halves
from clustersense._clustering.search import GroupSearch
from clustersense._data.checks import k_values
from clustersense._data.dataset import Dataset
from clustersense._data.labels import Label, row_labels
from clustersense._data.sample import Sample
from clustersense._evaluate.evaluate import Evaluation, evaluate_dataset, measure
from clustersense._explain.explain import explain_dataset
from clustersense._explain.rare_levels import without_rare_words
from clustersense._explain.result import Explanation
from clustersense._load import load_anywhere, to_search
from clustersense._report.merge_advice import about_merging, suggested_merge
from clustersense._report.methods import describe_methods
from clustersense._report.trust import Trust, assess
from clustersense._results.result import Plottable, Saveable, TableResult, View, records
from clustersense._segment.segment import Segmentation, find_segments, find_useful_segments
from clustersense._spaces import PIPELINE
from clustersense._sql.storage import Storage
from clustersense._stats.measures import Metric, is_precomputed
from clustersense._utils import words
from clustersense._utils.arrays import Array
from clustersense._utils.errors import InputError
from clustersense._utils.notices import Notice, Option, Topic, without_repeats
from clustersense._utils.progress import shows_progress
from clustersense._utils.types import (
    ClustererLike,
    DataLike,
    HasFitTransform,
    LabelsLike,
    Merges,
    Names,
    Roles,
    SpaceLike,
    WeightsLike,
)
from clustersense._validate.check_structure import Structure, find_structure
from clustersense._validate.choose_k import choose_for_dataset
from clustersense._validate.verdict import Word
from clustersense.metrics._jsd import Scoring


@dataclass(frozen=True)
class Origin:
    """Where the labels came from."""

    note: str
    structure: Structure
    maker: str
    search: Segmentation | None = None


@dataclass(frozen=True, kw_only=True, repr=False, eq=False)
class Report(TableResult, Plottable, Saveable, HasSegments):
    """The result of `report`: a verdict on the clusters, their scores and their explanation."""

    title: str
    origin: Origin | None
    """How the labels were found, if none were given."""
    trust: Trust
    labels: Array
    """One per row. For a Dask table or a folder, one per sampled row."""
    evaluation: Evaluation
    explanation: Explanation
    methods: str
    """A paragraph for a paper: version, seed, space, methods, sample sizes and citations."""
    projection: Projection

    merge: dict[Label, list[Label]]
    """What to pass as `merge=` to get the natural groups. Empty if there is nothing to merge."""
    storage: Mapping[str, Storage]
    model: Segments | None
    sample: Sample
    inputs: tuple[Path, ...]

    @property
    def verdict(self) -> Word:
        """One of "separated", "overlapping", "continuum" and "random"."""
        return self.trust.verdict.word

    @property
    def groups(self) -> tuple[tuple[Label, ...], ...]:
        """The natural groups, each with the clusters that are cuts within it. Just one if there are none."""
        return self.trust.verdict.groups

    def _fields(self) -> dict[str, Any]:
        trust, origin = self.trust, self.origin
        return {
            "title": self.title,
            "verdict": self.verdict,
            "groups": self.groups,
            "merge": records(self.merge, "members"),
            "meaning": trust.verdict.meaning,
            "evidence": trust.verdict.evidence,
            "origin": origin.note if origin else None,
            "search": origin.search if origin else None,
            "evaluation": self.evaluation,
            "explanation": self.explanation,
            "structure": trust.structure,
            "choose_k": trust.choice,
            "stability": trust.stability.summary() if trust.stability else None,
            "refit_note": trust.refit_note,
            "methods": self.methods,
        }

    def _columns(self) -> dict[str, Sequence[Any]]:
        evaluation = self.evaluation
        silhouette = "silhouette (estimated)" if evaluation.intervals else "silhouette"
        return {
            "cluster": list(evaluation.sizes),
            **({"name": list(self.explanation.names.values())} if self.name_of.given else {}),
            "rows": list(evaluation.sizes.values()),
            silhouette: list(evaluation.cluster_silhouettes.values()),
            "sentence": list(self.explanation.sentences.values()),
        }


@shows_progress
def report(
    data: DataLike,
    labels: LabelsLike | None = None,
    *,
    reference: LabelsLike | None = None,
    outcomes: Names = None,
    text: Names = None,
    stop_words: Iterable[str] | None = None,
    vectorizer: HasFitTransform | None = None,
    k: int | Iterable[int] | None = None,
    clusterer: ClustererLike | None = None,
    metric: Metric = "euclidean",
    exact: bool = False,
    top: int | None = defaults.TOP_FEATURES,
    names: Mapping[Any, str] | None = None,
    merge: Merges = None,
    quote_rows: bool | None = None,
    identify_by: str | None = None,
    title: str | None = None,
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
) -> Report:
    """Everything about a clustering, on one page that can be sent on. Call `.save(path)` on it.

    Without `labels`, it finds the segments: natural groups if there are any, or else useful cuts.

    Parameters
    ----------
    data : table, array or path
        A pandas, Polars or Arrow table, a NumPy or sparse array, an AnnData, a file or a `DataFile`.
        A Dask table or a folder of Parquet files stays where it is.
    labels : str, array-like or path, optional
        A column's name, one label per row, or a file of labels.
    reference : str, array-like or path, optional
        Other labels to compare with, such as the true classes.
    outcomes : str or list of str, optional
        Columns to compare between the clusters, which are not features.
    text : str or list of str, optional
        Columns of text, whose words describe the clusters.
    stop_words : list of str or "english", optional
        Words to leave out of `text`. By default the data shows which are too common to tell.
    vectorizer : CountVectorizer, optional
        A scikit-learn vectorizer to find the words of `text` instead. A copy of it is fitted.
    k : int or iterable of int, optional
        Without labels: the number of segments to find, or the numbers to choose from.
    clusterer : str or estimator, optional
        The built-in family or estimator that made the labels, or that should make them.
    metric : str or callable, default "euclidean"
        The distance between points, as in `evaluate`, but not "precomputed".
    exact : bool, default False
        Use every pair of rows, where a large table's silhouette would be estimated.
    top : int or None, default 3
        How many features count towards a cluster's score and sentence; None scores them all.
    names : dict, optional
        What to call the clusters, by label. Results stay keyed by the labels.
    merge : dict, optional
        Clusters to join, under a new label: `{"Loyal": [0, 3]}`.
    quote_rows : bool, optional
        Whether to show example rows. By default none is shown, unless `identify_by` is given.
    identify_by : str, optional
        The column that names example rows.
    title : str, optional
        The page's heading. By default it names the file.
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
    Report
        The `verdict`, the `labels`, the `evaluation`, the `explanation`, and in `trust` the checks
        of k and of stability. Its `save` writes HTML, Markdown or JSON.

    Examples
    --------
    >>> import clustersense as cs
    >>> from sklearn.datasets import make_blobs
    >>> X, labels = make_blobs(240, centers=[[0, 0], [20, 0], [10, 17]], random_state=0)
    >>> page = cs.report(X, labels, feature_names=["spend", "visits"])
    >>> page.verdict
    'separated'
    >>> page.save("clusters.html").name
    'clusters.html'
    """
    scoring = Scoring(top)
    if is_precomputed(metric):
        raise InputError(
            "A report needs the points themselves. For precomputed distances, use evaluate."
        )
    ks = None if k is None else k_values(k)
    if ks and labels is not None:
        raise InputError(Option("k"), " is for finding segments, so it cannot go with labels.")
    if ks and max(ks) < 2:
        raise InputError("A report needs at least 2 segments; got ", Option("k", 1), ".")
    chosen = None if clusterer is None else as_clusterer(clusterer)
    dataset = load_anywhere(
        data,
        labels,
        reference,
        names=names,
        merge=merge,
        outcomes=outcomes,
        text=text,
        stop_words=stop_words,
        vectorizer=vectorizer,
        identify_by=identify_by,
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
    if labels is None and dataset.remote and reference is not None:
        raise InputError("To compare with a reference, a Dask table or a folder needs labels too.")

    dataset = without_rare_words(dataset)
    if quote_rows is None:
        quote_rows = identify_by is not None

    if labels is None:
        dataset = dataset.at_hand()
    in_columns = dataset
    if chosen and chosen.estimator is not None:
        dataset, chosen = in_own_space(dataset, chosen, space)
    elif labels is None:
        dataset = to_search(dataset, space)
    search, origin = GroupSearch(dataset), None
    if labels is None:
        dataset, origin = _find_labels(search, chosen, ks)
        dataset = dataset.named(names)
    # Measuring fits the space, which the explanation's sample can then keep.
    measured, explanation = dataset.together(
        partial(measure, dataset, metric, exact=exact),
        partial(explain_dataset, dataset, scoring, quote_rows=quote_rows),
    )
    profile = explanation.findings.profile
    evaluation = evaluate_dataset(dataset, measured, profile, scoring)
    if suggested := evaluation.suggested_features:
        # Score, draw and judge the labels where they were made.
        dataset = dataset.with_features(suggested)
        search = GroupSearch(dataset)
        explanation = replace(explanation, made_from=suggested)
        evaluation = _in_fewer_columns(
            evaluate_dataset(dataset, measure(dataset, metric, exact=exact), profile, scoring)
        )
    structure = origin.structure if origin else find_structure(search)
    found_by = origin.search if origin else None
    trust = assess(
        dataset,
        profile,
        evaluation.scores["silhouette"],
        search.sample,
        structure,
        chosen,
        found_by,
    )

    sample = explanation.findings.sample
    if dataset.space_kind == PIPELINE:
        # New rows come without the pipeline, so saved segments use the columns.
        sample = Sample.of(in_columns.with_partition(dataset.rows.codes, dataset.partition))
    of_searches = [*structure.notices, *(found_by.notices if found_by else ())]
    # The verdict says those about structure.
    to_pass_on = [notice for notice in of_searches if notice.topic != Topic.STRUCTURE]
    # And it has measured the borders that the scores can only doubt.
    is_separated = trust.verdict.word == "separated"
    of_scores = [
        own for own in evaluation.notices if not (is_separated and own.topic == Topic.STRUCTURE)
    ]
    to_merge = suggested_merge(dataset.partition, trust.verdict.groups)
    if to_merge and labels is not None:
        to_pass_on.append(about_merging(to_merge))
    return Report(
        title=title or _default_title(dataset.source.path),
        labels=row_labels(dataset.rows.codes, dataset.partition),
        origin=origin,
        trust=trust,
        evaluation=evaluation,
        explanation=explanation,
        methods=describe_methods(
            evaluation, explanation, trust, origin.maker if origin else None, dataset.seed
        ),
        projection=project(dataset),
        merge=to_merge,
        storage=explanation.findings.storage,
        sample=sample,
        inputs=sample.inputs,
        model=found_by.model if found_by else None,
        basis=evaluation.basis,
        notices=without_repeats([*of_scores, *explanation.notices, *to_pass_on]),
        library=dataset.source.library,
    ).finish(View.PAGE)


def _default_title(path: Path | None) -> str:
    return f"Clusters in {path.name}" if path else "Cluster report"


def _in_fewer_columns(evaluation: Evaluation) -> Evaluation:
    names = evaluation.features
    fact = f"The labels seem to come from {words.listing(names, 20)} alone, so the checks use only those columns."
    notice = Notice(
        Topic.COLUMNS, fact, ("If they come from others, name those with ", Option("features"), ".")
    )
    return replace(evaluation, suggested_features=names, notices=(notice, *evaluation.notices))


def _find_labels(
    search: GroupSearch, clusterer: Clusterer | None, ks: Sequence[int] | None
) -> tuple[Dataset, Origin]:
    """By the user's clusterer; else natural groups; else, if there are none, useful cuts."""
    dataset, structure = search.dataset, find_structure(search)
    if clusterer:
        k = ks[0] if ks else None
        if (clusterer.needs_k and not ks) or (clusterer.takes_k and len(ks or ()) > 1):
            k = choose_for_dataset(
                dataset, ks or defaults.SPLIT_KS, clusterer, structure=structure
            ).k
        labelled = dataset.with_labels(fit_dataset(dataset, clusterer, k))
        agreement = Halves.of(dataset).agreement(clusterer, k) if clusterer.takes_k else None
        return labelled, Origin(
            f"The clusters were made with {clusterer.name}.{_about_halves(agreement)}",
            structure,
            clusterer.name,
        )
    splits = [k for k in ks or () if k > 1]
    found = (
        find_segments(search, structure, splits)
        if splits
        else find_useful_segments(search, structure)
    )
    note = "No labels were given, so a search chose these segments." + _about_halves(
        found.reproducibility
    )
    return dataset.with_labels(found.labels), Origin(
        note,
        structure,
        f"a search among several families, which chose {found.method or KMEANS.name}",
        found,
    )


def _about_halves(agreement: float | None) -> str:
    if agreement is None:
        return ""
    return f" Two separate halves of the rows agree on them at {words.score(agreement)}, where 1 is the same."
