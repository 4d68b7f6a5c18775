"""Which segment does each new row belong to, and have the segments drifted?"""

from __future__ import annotations  # so that help() shows the names of types, not their parts

import os
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np

from clustersense import _defaults as defaults
from clustersense._assign.column_notices import about_columns
from clustersense._assign.drift import SizeChange, drift_sentence, feature_drift, size_changes
from clustersense._assign.migration import Migration, match_rows
from clustersense._assign.segments import Classified, HasSegments, Segments
from clustersense._data.labels import Label, Partition, row_labels
from clustersense._data.rows import Rows
from clustersense._data.sources import Source
from clustersense._data.table import Table
from clustersense._explain.differences import Difference
from clustersense._load import read_space
from clustersense._results.result import FrozenMap, Saveable, keyed, records, to_json
from clustersense._spaces import GIVEN
from clustersense._utils import words
from clustersense._utils.arrays import Array, Flags, Floats, Ints, Points, read_only
from clustersense._utils.errors import InputError
from clustersense._utils.notices import Notice, Option, Topic
from clustersense._utils.types import (
    DataLike,
    PathLike,
    SpaceLike,
)
from clustersense._utils.words import Naming
from clustersense._utils.workers import Workers


@dataclass(frozen=True, kw_only=True, repr=False, eq=False)
class Assignment(Saveable):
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
    names: Mapping[Label, str]
    """Of the segments that were given one."""
    title: str
    inputs: tuple[Path, ...]
    migration: Mapping[Label, Mapping[Label, int]] | None = None
    """With `previous`: `migration[was][now]` counts the rows that are in both tables."""
    arrived: Mapping[Label, int] | None = None
    left: Mapping[Label, int] | None = None
    previous_labels: Array | None = None
    """Per row, its segment in the previous table. For one that arrived, −1 or None."""
    rows_that_left: Ints | None = None
    """Their positions in the previous table."""

    @property
    def name_of(self) -> Naming:
        return Naming(self.names)

    @property
    def migration_shares(self) -> Mapping[Label, Mapping[Label, float]] | None:
        """`migration`, with each row adding up to 1. NaN for a segment that all its rows have left."""
        if self.migration is None:
            return None
        totals = {was: sum(moves.values()) or np.nan for was, moves in self.migration.items()}
        return FrozenMap(
            (was, FrozenMap((now, rows / totals[was]) for now, rows in moves.items()))
            for was, moves in self.migration.items()
        )

    def _migration_fields(self) -> dict[str, Any]:
        shares = self.migration_shares
        if not (self.migration and shares and self.arrived and self.left):
            return {}
        moves = [
            {"was": was, "now": now, "rows": rows, "share": shares[was][now]}
            for was, own in self.migration.items()
            for now, rows in own.items()
            if rows
        ]
        return {
            "migration": moves,
            "arrived": records(self.arrived, "rows"),
            "left": records(self.left, "rows"),
        }

    def _fields(self) -> dict[str, Any]:
        return {
            "sentences": records(self.sentences, "sentence"),
            "sizes": [{"label": label, **to_json(size)} for label, size in self.sizes.items()],
            "drift": records(self.drift, "drift"),
            "drifted": records(self.drifted, "differences"),
            "agreement": self.agreement,
            "misfit_share_before": self.misfit_share_before,
            "space": self.space,
            **self._migration_fields(),
            "labels": self.labels,
            "fits": self.fits,
            "confidence": self.confidence,
        }

    def _columns(self) -> dict[str, Sequence[Any]]:
        labels = self.labels.tolist()
        columns: dict[str, Sequence[Any]] = {"segment": labels}
        if self.names:
            names = {label: self.name_of(label) for label in self.sizes}
            columns["segment_name"] = [names[label] for label in labels]
        columns["fits_segment"] = self.fits.tolist()
        if self.previous_labels is not None:
            before = self.previous_labels.tolist()
            columns["segment_before"] = [label if label in self.sizes else None for label in before]
        return columns


def assign(
    segmentation: Segments | HasSegments | PathLike,
    data: DataLike,
    *,
    previous: DataLike | None = None,
    key: str | None = None,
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
    previous : table or path, optional
        An earlier table. It is labelled too, to see who moved, arrived and left.
    key : str, optional
        With `previous`: the column that tells which row is which, such as a customer number.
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
    workers = Workers(n_jobs, progress)
    earlier = _open_previous(segments, previous, key)
    partners = match_rows(earlier, source, key) if earlier else None
    table, (codes, fits, confidence) = _classify(segments, source, space, workers)

    labels = segments.labels
    counts = np.bincount(codes, minlength=len(labels))
    sizes = size_changes(segments, counts)
    drift = feature_drift(segments, table, codes)
    names = map(Naming(segments.names), labels)
    result = Assignment(
        labels=row_labels(codes, Partition(labels, counts)),
        fits=read_only(fits),
        confidence=read_only(confidence),
        drift=keyed(labels, (keyed(drift.features, own) for own in drift.jsd.tolist())),
        drifted=keyed(labels, drift.differences),
        sizes=keyed(labels, sizes),
        sentences=keyed(labels, map(drift_sentence, names, sizes, drift.differences)),
        agreement=segments.agreement,
        misfit_share_before=segments.misfit_share,
        space=segments.space.kind.name,
        names=FrozenMap(segments.names),
        title=f"Segments in {source.path.name}" if source.path else "Segments in the new table",
        inputs=(*source.inputs, *segments.inputs),
        notices=(*segments.notices, *_about_table(segments, source, table, fits)),
        library=source.library,
    )
    if earlier is None or partners is None:
        return result
    with _blaming_previous():
        table, before = _classify(segments, earlier, None, workers)
    about_earlier = (
        replace(notice, fact=f"In the previous table: {notice.fact}")
        for notice in _about_table(segments, earlier, table, before.fits)
        if notice not in result.notices
    )
    result = replace(
        result, inputs=(*result.inputs, *earlier.inputs), notices=(*result.notices, *about_earlier)
    )
    return _with_migration(result, Migration.of(partners, before.codes, codes, len(labels)))


def _classify(
    segments: Segments, source: Source, space: SpaceLike | None, workers: Workers
) -> tuple[Table, Classified]:
    table = segments.schema.read(source, required=segments.space.columns)
    rows = Rows(table, np.zeros(table.n_rows, dtype=np.int64), _embedding(segments, source, space))
    return table, segments.classify(rows, workers)


def _open_previous(segments: Segments, previous: DataLike | None, key: str | None) -> Source | None:
    if (previous is None) != (key is None):
        raise InputError(
            "To follow rows from an earlier table, give both ",
            Option("previous"),
            " and ",
            Option("key"),
            ".",
        )
    if previous is None:
        return None
    if segments.space.kind == GIVEN:
        raise InputError(
            "These segments were made in an embedding, which the previous table lacks. "
            "Assign each table, and compare the labels."
        )
    with _blaming_previous():
        return segments.schema.open(previous)


@contextmanager
def _blaming_previous() -> Iterator[None]:
    try:
        yield
    except InputError as error:
        raise InputError("In the previous table: ", *error.parts) from None


def _about_table(segments: Segments, source: Source, table: Table, fits: Flags) -> list[Notice]:
    return [
        *source.notices,
        *about_columns(segments, source, table),
        *_about_misfits(segments, fits),
    ]


def _with_migration(result: Assignment, migration: Migration) -> Assignment:
    labels = tuple(result.sizes)
    stayers = Partition(
        labels, migration.moves.sum(axis=1), n_unassigned=int(migration.arrived.sum())
    )
    notices = result.notices
    if not migration.moves.any():
        notices += (
            Notice(Topic.COLUMNS, "No key is in both tables. They may spell it differently."),
        )
    return replace(
        result,
        migration=keyed(labels, (keyed(labels, moves) for moves in migration.moves.tolist())),
        arrived=keyed(labels, migration.arrived.tolist()),
        left=keyed(labels, migration.left.tolist()),
        previous_labels=row_labels(migration.codes_before, stayers),
        rows_that_left=read_only(migration.has_left),
        notices=notices,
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
