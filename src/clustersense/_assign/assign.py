"""Which segment does each new row belong to, and have the segments drifted?"""

import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from clustersense._assign.drift import SizeChange, drift_sentence, feature_drift, size_changes
from clustersense._assign.segments import HasSegments, Segments, shifted
from clustersense._data.labels import Label, Partition, row_labels
from clustersense._data.rows import Rows
from clustersense._data.sources import Source
from clustersense._data.table import Table
from clustersense._explain.differences import Difference
from clustersense._load import read_space
from clustersense._results.result import Result, keyed, records, to_json
from clustersense._spaces import GIVEN
from clustersense._utils import words
from clustersense._utils.arrays import Array, Flags, Ints, Points, read_only, spans
from clustersense._utils.errors import InputError
from clustersense._utils.notices import Notice, Topic
from clustersense._utils.threads import fitting
from clustersense._utils.workers import Workers

_BLOCK_ROWS = 8192


@dataclass(frozen=True, kw_only=True, repr=False, eq=False)
class Assignment(Result):
    labels: Array
    fits: Flags
    """False for a row that lies far from every segment. It still gets the nearest one's label."""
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
            **{
                name: getattr(self, name)
                for name in ("agreement", "misfit_share_before", "space", "labels", "fits")
            },
        }

    def _columns(self) -> dict[str, Sequence[Any]]:
        return {"segment": self.labels.tolist(), "fits_segment": self.fits.tolist()}


def assign(
    segmentation: Any,
    data: Any,
    *,
    space: Any = None,
    n_jobs: int | None = None,
    progress: bool = False,
) -> Assignment:
    """Which segment does each new row belong to, and have the segments drifted?

    `segmentation` is a saved file, a `Segments`, or the result of `segment`, `tune` or `report`.
    If the segments were made in an embedding, `space` is the same embedding of the new rows.
    """
    segments = as_segments(segmentation)
    source = segments.schema.open(data)
    table = segments.schema.read(source, required=segments.space.columns)
    rows = Rows(table, np.zeros(table.n_rows, dtype=np.int64), _embedding(segments, source, space))
    codes, fits = _classify(segments, rows, Workers(n_jobs, progress))
    labels, counts = segments.labels, np.bincount(codes, minlength=len(segments.labels))
    sizes = size_changes(segments, counts)
    features, drift, drifted = feature_drift(segments, table, codes)
    return Assignment(
        labels=row_labels(codes, Partition(labels, counts)),
        fits=read_only(fits),
        drift=keyed(labels, (keyed(features, own) for own in drift.tolist())),
        drifted=keyed(labels, drifted),
        sizes=keyed(labels, sizes),
        sentences=keyed(labels, map(drift_sentence, labels, sizes, drifted)),
        agreement=segments.agreement,
        misfit_share_before=segments.misfit_share,
        space=segments.space.kind.name,
        notices=(
            *source.notices,
            *(
                Notice(Topic.SAVED_SEGMENTS, fact)
                for fact in (
                    *segments.warnings,
                    *_about_columns(segments, table),
                    *_about_misfits(segments, fits),
                )
            ),
        ),
        library=source.library,
    )


def as_segments(segmentation: Any) -> Segments:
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


def _embedding(segments: Segments, source: Source, space: Any) -> Points | None:
    if segments.space.kind != GIVEN:
        if space is not None:
            raise InputError(
                "These segments were made from the table's own columns, so they take no space=."
            )
        return None
    embedding = None if space is None else read_space(space, source)[1]
    if embedding is None or embedding.shape[1] != len(segments.origin):
        raise InputError(
            f"These segments were made in an embedding of {len(segments.origin):,} columns. "
            "Pass the same one for the new rows as space=."
        )
    return embedding


def _classify(segments: Segments, rows: Rows, workers: Workers) -> tuple[Ints, Flags]:
    def classify(block: slice) -> tuple[Ints, Flags]:
        points = shifted(segments.space.points(rows.take(block)), segments.origin)
        with fitting():
            return segments.classifier.predict(points), segments.territory.holds(points)

    codes, fits = zip(
        *workers.map(classify, spans(len(rows), _BLOCK_ROWS), "Assigning rows"), strict=True
    )
    return np.concatenate(codes), np.concatenate(fits)


def _about_columns(segments: Segments, table: Table) -> list[str]:
    absent = [name for name in segments.bins.names if name not in table.positions]
    unseen = [c.name for c in table.columns if c.is_category and c.values.max() == len(c.levels)]
    return [
        *[f"The new table lacks {words.listing(absent)}, whose drift is therefore not measured."]
        * bool(absent),
        *[f"New values in {words.listing(unseen)} count as missing when rows are assigned."]
        * bool(unseen),
    ]


def _about_misfits(segments: Segments, fits: Flags) -> list[str]:
    share = float(np.mean(~fits))
    if share < 2 * segments.misfit_share + 0.03 or (~fits).sum() < 3:
        return []
    return [
        f"{words.percent(share)} of the rows fit no segment, "
        f"against {words.percent(segments.misfit_share)} before. The segments may be out of date."
    ]
