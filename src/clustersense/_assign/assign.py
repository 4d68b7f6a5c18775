"""Which segment does each new row belong to, and have the segments drifted?"""

from __future__ import annotations  # so that help() shows the names of types, not their parts

import os
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from clustersense import _defaults as defaults
from clustersense._assign.column_notices import about_columns
from clustersense._assign.drift import SizeChange, drift_sentence, feature_drift, size_changes
from clustersense._assign.segments import HasSegments, Segments
from clustersense._data.labels import Label, Partition, row_labels
from clustersense._data.rows import Rows
from clustersense._data.sources import Source
from clustersense._explain.differences import Difference
from clustersense._load import read_space
from clustersense._results.result import Result, keyed, records, to_json
from clustersense._spaces import GIVEN
from clustersense._utils import words
from clustersense._utils.arrays import Array, Flags, Floats, Points, read_only
from clustersense._utils.errors import InputError
from clustersense._utils.notices import Notice, Option, Topic
from clustersense._utils.types import (
    DataLike,
    PathLike,
    SpaceLike,
)
from clustersense._utils.workers import Workers


@dataclass(frozen=True, kw_only=True, repr=False, eq=False)
class Assignment(Result):
    """The result of `assign`: each new row's segment, and how the segments have changed."""

    labels: Array
    fits: Flags
    """False for a row that lies far from every segment. It still gets the nearest one's label."""
    confidence: Floats
    """Per row, from 0 to 1: how surely it belongs to its segment."""
    drift: Mapping[Label, Mapping[str, float]]
    """The JSD of each feature, now against before. NaN for a segment with no rows."""
    drifted: Mapping[Label, tuple[Difference, ...]]
    """The features whose drift is beyond chance."""
    sizes: Mapping[Label, SizeChange]
    sentences: Mapping[Label, str]
    agreement: float
    """How well the saved segments reproduced the original labels."""
    misfit_share_before: float
    space: str

    def _fields(self) -> dict[str, Any]:
        return {
            "sentences": records(self.sentences, "sentence"),
            "sizes": [{"label": label, **to_json(size)} for label, size in self.sizes.items()],
            "drift": records(self.drift, "drift"),
            "drifted": records(self.drifted, "differences"),
            "agreement": self.agreement,
            "misfit_share_before": self.misfit_share_before,
            "space": self.space,
            "labels": self.labels,
            "fits": self.fits,
            "confidence": self.confidence,
        }

    def _columns(self) -> dict[str, Sequence[Any]]:
        return {"segment": self.labels.tolist(), "fits_segment": self.fits.tolist()}


def assign(
    segmentation: Segments | HasSegments | PathLike,
    data: DataLike,
    *,
    space: SpaceLike | None = None,
    n_jobs: int | None = None,
    progress: bool = False,
) -> Assignment:
    """Which segment does each new row belong to, and have the segments drifted?

    Parameters
    ----------
    segmentation : Segments, result or path
        A saved file, a `Segments`, or the result of `segment`, `tune` or `report`.
    data : table, array or path
        A pandas, Polars or Arrow table, a NumPy or sparse array, a file or a `DataFile`.
    space : array or path, optional
        If the segments were made in an embedding, the same embedding of the new rows.
    n_jobs : int, optional
        How many cores to use; all by default. It never changes a result.
    progress : bool, default False
        Show progress bars on standard error.

    Returns
    -------
    Assignment
        Each row's segment in `labels`, and whether it `fits` there. Per segment: its `sizes` now
        and before, the features that have `drifted`, and `sentences` that say so.

    Examples
    --------
    >>> import clustersense as cs
    >>> table = {"spend": [10, 12, 11, 13, 90, 92, 91, 93], "tier": ["low"] * 4 + ["high"] * 4}
    >>> segments = cs.Segments.from_labels(table, "tier")
    >>> result = cs.assign(segments, {"spend": [12, 91, 500]})
    >>> result.labels.tolist(), result.fits.tolist()
    (['low', 'high', 'high'], [True, True, False])
    """
    segments = as_segments(segmentation)
    source = segments.schema.open(data)
    table = segments.schema.read(source, required=segments.space.columns)
    rows = Rows(table, np.zeros(table.n_rows, dtype=np.int64), _embedding(segments, source, space))
    codes, fits, confidence = segments.classify(rows, Workers(n_jobs, progress))

    labels = segments.labels
    counts = np.bincount(codes, minlength=len(labels))
    sizes = size_changes(segments, counts)
    drift = feature_drift(segments, table, codes)
    return Assignment(
        labels=row_labels(codes, Partition(labels, counts)),
        fits=read_only(fits),
        confidence=read_only(confidence),
        drift=keyed(labels, (keyed(drift.features, own) for own in drift.jsd.tolist())),
        drifted=keyed(labels, drift.differences),
        sizes=keyed(labels, sizes),
        sentences=keyed(labels, map(drift_sentence, labels, sizes, drift.differences)),
        agreement=segments.agreement,
        misfit_share_before=segments.misfit_share,
        space=segments.space.kind.name,
        notices=(
            *source.notices,
            *segments.notices,
            *about_columns(segments, source, table),
            *_about_misfits(segments, fits),
        ),
        library=source.library,
    )


def label_rows_of(segments: Segments, data: DataLike, workers: Workers) -> Array:
    """The labels of `assign`, without its measures of drift."""
    needed = tuple(
        field for field in segments.schema.fields if field.name in set(segments.space.columns)
    )
    schema = replace(segments.schema, fields=needed)
    table = schema.read(schema.open(data), required=segments.space.columns)
    codes = segments.classify(Rows(table, np.zeros(table.n_rows, dtype=np.int64)), workers).codes
    return np.asarray(np.array(segments.labels)[codes])


def as_segments(segmentation: object) -> Segments:
    if isinstance(segmentation, str | os.PathLike):
        return Segments.load(segmentation)
    if isinstance(segmentation, HasSegments):
        return segmentation.segments
    if not isinstance(segmentation, Segments):
        raise InputError(
            "segmentation must be a saved file, or the result of segment, "
            f"tune or report; got {type(segmentation).__name__}."
        )
    return segmentation


def _embedding(segments: Segments, source: Source, space: SpaceLike | None) -> Points | None:
    if segments.space.kind != GIVEN:
        if space is not None:
            raise InputError(
                "These segments were made from the table's own columns, so they take no ",
                Option("space"),
                ".",
            )
        return None
    embedding = None
    if space is not None:
        _, embedding = read_space(space, source)
    if embedding is None or embedding.shape[1] != len(segments.origin):
        raise InputError(
            f"These segments were made in an embedding of {len(segments.origin):,} columns. "
            "Pass the same one for the new rows as ",
            Option("space"),
            ".",
        )
    return embedding


def _about_misfits(segments: Segments, fits: Flags) -> Iterator[Notice]:
    misfits = int(np.count_nonzero(~fits))
    now, before = misfits / len(fits), segments.misfit_share
    alarming = defaults.MISFIT_WARNING_RATIO * before + defaults.MISFIT_WARNING_MARGIN
    if now >= alarming and misfits >= defaults.MISFIT_WARNING_ROWS:
        fact = (
            f"{words.percent(now)} of the rows fit no segment, "
            f"against {words.percent(before)} before. The segments may be out of date."
        )
        yield Notice(Topic.SAVED_SEGMENTS, fact)
