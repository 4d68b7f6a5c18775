"""A segmentation that can be stored, and applied to new rows."""

import os
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import Any, Self, Unpack

import numpy as np
from scipy import sparse

from clustersense._assign import storage
from clustersense._assign.classifier import Classifier, Support, fit_classifier
from clustersense._data.checks import as_path
from clustersense._data.labelings import require_labels
from clustersense._data.labels import Label
from clustersense._data.sample import Sample
from clustersense._data.schema import Schema
from clustersense._data.space import Space
from clustersense._io import check_output, write_whole
from clustersense._load import Options, load
from clustersense._spaces import TERMS
from clustersense._stats.bins import Bins, FeatureBins, count_bins
from clustersense._utils import words
from clustersense._utils.arrays import Floats, Ints, Points
from clustersense._utils.errors import InputError
from clustersense._utils.threads import fitting
from clustersense._utils.types import Names
from clustersense.metrics._jsd import Profile

_MOST_TRACKED = 500
_STORED_EDGES = 40
FAITHFUL = 0.9


@dataclass(frozen=True, repr=False)
class Segments:
    """What is needed to label new rows, and what the old rows looked like."""

    labels: tuple[Label, ...]
    method: str
    agreement: float
    """The share of the original rows to which it gives their original label."""
    held_out_agreement: float
    """The same for rows that it was not fitted on."""
    schema: Schema
    space: Space
    origin: Floats  # subtracted from points, so that timestamps keep their digits
    classifier: Classifier
    territory: Support
    shares: Floats  # of the original rows, as it labels them
    misfit_share: float
    rows_used: int
    bins: Bins
    counts: Ints  # cluster × bin
    inputs: tuple[Path, ...] = field(default=(), compare=False)

    @classmethod
    def from_labels(
        cls, data: Any, labels: Any, *, outcomes: Names = None, **options: Unpack[Options]
    ) -> "Segments":
        """From your own labels. `outcomes` are left out, as new rows will not have them yet."""
        return fit_segments(
            Sample.of(load(data, require_labels(labels), outcomes=outcomes, **options))
        )

    @classmethod
    def load(cls, path: str | os.PathLike[str]) -> Self:
        file = as_path("path", path)
        return cls(**storage.read(file), inputs=(file.absolute(),))

    def save(self, path: str | os.PathLike[str]) -> Path:
        """Write a versioned JSON file. It holds no code, so it is safe to open."""
        check_output(as_path("path", path), inputs=self.inputs, suffixes=[".json"])
        write_whole(path, storage.to_text(vars(self)).encode(), inputs=self.inputs)
        return Path(path)

    @property
    def warnings(self) -> tuple[str, ...]:
        worst = np.fmin(self.agreement, self.held_out_agreement)
        note = (
            f"The saved segments reproduce only {words.percent(worst)} "
            "of the original labels, so new labels are as uncertain."
        )
        return (note,) if worst < FAITHFUL else ()

    def __repr__(self) -> str:
        segments = words.count(len(self.labels), "segment")
        return f"{segments}, by {self.method}, which reproduces {words.percent(self.agreement)} of the original labels."


class HasSegments:
    """For results that found or were given labels."""

    sample: Sample

    @cached_property
    def segments(self) -> Segments:
        """The segmentation in a form that can be saved, and given to `assign`."""
        return fit_segments(self.sample)


def shifted(points: Points, origin: Floats) -> Points:
    return points if sparse.issparse(points) else points - origin


def fit_segments(sample: Sample) -> Segments:
    dataset = sample.dataset
    if dataset.space_kind == TERMS:
        raise InputError(
            "Segments that rest on text alone cannot be saved. Pass an embedding of the text as space=."
        )
    space, rows, k = dataset.space, dataset.rows, dataset.partition.k
    points, profile = space.points(rows), Profile.of(dataset)
    origin = (
        np.zeros(points.shape[1])
        if sparse.issparse(points)
        else points.mean(axis=0, dtype=np.float64)
    )
    points, members = shifted(points, origin), sample.shuffled[rows.codes[sample.shuffled] >= 0]
    telling = np.ones(points.shape[1], dtype=bool)
    if space.columns:
        telling = np.isin(
            space.columns, np.array(profile.bins.names)[profile.beats_chance.any(axis=0)]
        )[space.owners]
    with fitting():
        classifier, held_out = fit_classifier(points[members], rows.codes[members], telling)
        territory = Support.of(points[members], rows.codes[members])
        codes, misfits = classifier.predict(points), ~territory.holds(points)
    bins, weights = _stored_bins(profile), sample.weights
    return Segments(
        labels=dataset.partition.labels,
        method=classifier.method,
        agreement=float(
            np.average(codes[members] == rows.codes[members], weights=weights[members])
        ),
        held_out_agreement=held_out,
        schema=Schema.of(dataset, {*space.columns, *bins.names}),
        space=space,
        origin=origin,
        classifier=classifier,
        territory=territory,
        shares=np.bincount(codes, weights, k) / weights.sum(),
        misfit_share=float(np.average(misfits, weights=weights)),
        rows_used=len(rows),
        bins=bins,
        counts=count_bins(rows.table.select(bins.names), codes, k, bins)[:-1],
        inputs=sample.inputs,
    )


def _stored_bins(profile: Profile) -> Bins:
    """Coarser than the fine ones, for the features that differ most. A category gains "new"."""
    features = profile.bins.features
    if not features:  # an embedding, beside a table of identifiers
        return profile.bins
    strongest = np.argsort(-profile.divergence.jsd.max(axis=0), kind="stable")
    tracked = sorted(
        [at for at in strongest.tolist() if features[at].kind != "term"][:_MOST_TRACKED]
    )
    return Bins(
        tuple(_coarser(features[at], profile.totals[profile.bins.span(at)]) for at in tracked)
    )


def _coarser(feature: FeatureBins, totals: Ints) -> FeatureBins:
    if feature.kind == "category":
        return replace(feature, levels=(*feature.levels, "(a new value)"))
    if len(feature.edges) <= _STORED_EDGES:
        return feature
    through = np.cumsum(totals[1:])[1::2] / totals[1:].sum()
    kept = np.searchsorted(through, np.linspace(0.005, 0.995, _STORED_EDGES))
    return replace(feature, edges=feature.edges[np.unique(kept)])
