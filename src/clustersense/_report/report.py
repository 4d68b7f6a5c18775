"""The `report` verb and its result."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Unpack

from clustersense._assign.segments import HasSegments
from clustersense._clustering.clusterers import as_clusterer
from clustersense._clustering.projection import Projection, project
from clustersense._clustering.search import GroupSearch
from clustersense._data.checks import as_path
from clustersense._data.labels import row_labels
from clustersense._data.sample import Sample
from clustersense._evaluate.evaluate import Evaluation, evaluate_dataset
from clustersense._explain.explain import explain_dataset
from clustersense._explain.result import Explanation
from clustersense._load import Options, load_anywhere
from clustersense._report.labelling import Origin, find_labels
from clustersense._report.trust import Trust, assess
from clustersense._results.result import Plottable, TableResult
from clustersense._stats.measures import Metric, is_precomputed
from clustersense._utils.arrays import Array
from clustersense._utils.errors import InputError
from clustersense._utils.notices import without_repeats
from clustersense._utils.types import Names
from clustersense._validate.check_structure import find_structure
from clustersense._validate.verdict import Word
from clustersense.metrics._jsd import Scoring


@dataclass(frozen=True, kw_only=True, repr=False, eq=False)
class Report(TableResult, Plottable, HasSegments):
    title: str
    origin: Origin | None
    """How the labels were found, if none were given."""
    trust: Trust
    labels: Array
    """One per row. For a Dask table or a folder, one per sampled row."""
    evaluation: Evaluation
    explanation: Explanation
    projection: Projection
    sample: Sample

    @property
    def verdict(self) -> Word:
        """One of "separated", "overlapping", "continuum" and "random"."""
        return self.trust.verdict.word

    def save(self, path: str | os.PathLike[str]) -> Path:
        """Write the report, whole or not at all. The extension is .html, .md or .json."""
        from clustersense import _render

        _render.save(self, as_path("path", path))
        return Path(path)

    def _fields(self) -> dict[str, Any]:
        trust = self.trust
        return {
            "title": self.title,
            "verdict": self.verdict,
            "meaning": trust.verdict.meaning,
            "evidence": trust.verdict.evidence,
            "origin": self.origin and self.origin.note,
            "search": self.origin and self.origin.search,
            "evaluation": self.evaluation,
            "explanation": self.explanation,
            "structure": trust.structure,
            "choose_k": trust.choice,
            "stability": trust.stability and trust.stability.summary(),
            "refit_note": trust.refit_note,
        }

    def _columns(self) -> dict[str, Sequence[Any]]:
        sizes = self.evaluation.sizes
        return {
            "cluster": list(sizes),
            "rows": list(sizes.values()),
            "silhouette (estimated)" if self.evaluation.intervals else "silhouette": list(
                self.evaluation.cluster_silhouettes.values()
            ),
            "sentence": list(self.explanation.sentences.values()),
        }


def report(
    data: Any,
    labels: Any = None,
    *,
    reference: Any = None,
    outcomes: Names = None,
    text: Names = None,
    clusterer: Any = None,
    metric: Metric = "euclidean",
    exact: bool = False,
    top: int | None = 3,
    names: Mapping[Any, str] | None = None,
    quote_rows: bool = True,
    identify_by: str | None = None,
    title: str | None = None,
    **options: Unpack[Options],
) -> Report:
    """Everything about a clustering, on one page that can be sent on. Call `.save(path)` on it.

    Without `labels`, it finds the segments. `clusterer` is the estimator that made the labels, or
    that should make them. The other arguments are those of `explain` and `evaluate`.
    """
    scoring = Scoring(top)
    if is_precomputed(metric):
        raise InputError(
            "A report needs the points themselves. For precomputed distances, use evaluate."
        )
    chosen = None if clusterer is None else as_clusterer(clusterer)
    dataset = load_anywhere(
        data, labels, reference, outcomes=outcomes, text=text, identify_by=identify_by, **options
    )
    if labels is None and dataset.remote and reference is not None:
        raise InputError("To compare with a reference, a Dask table or a folder needs labels too.")
    dataset = dataset.at_hand() if labels is None else dataset
    survey, structure, origin = GroupSearch(dataset), None, None
    if labels is None:
        structure = find_structure(survey)
        dataset, origin = find_labels(survey, structure, chosen)
    explanation = explain_dataset(dataset, scoring, names, quote_rows)
    evaluation = evaluate_dataset(
        dataset,
        explanation.findings.profile,
        metric,
        scoring,
        exact=exact,
    )
    if evaluation.suggested_features:  # judge the clusters where they were made
        dataset = dataset.with_features(evaluation.suggested_features)
        survey = GroupSearch(dataset)
    structure = structure or find_structure(survey)
    trust = assess(
        dataset,
        explanation.findings.profile,
        survey.cloud,
        structure,
        chosen,
        origin.search if origin else None,
    )
    path = dataset.source.path
    return Report(
        title=title or (f"Clusters in {path.name}" if path else "Cluster report"),
        labels=row_labels(dataset.rows.codes, dataset.partition),
        origin=origin,
        trust=trust,
        evaluation=evaluation,
        explanation=explanation,
        projection=project(dataset),
        sample=explanation.findings.sample,
        basis=evaluation.basis,
        notices=without_repeats([*evaluation.notices, *explanation.notices]),
        library=dataset.source.library,
    )
