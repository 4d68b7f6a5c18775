"""From a verb's arguments to a Dataset."""

import os
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from typing import Any, TypedDict, Unpack

import numpy as np
from scipy import sparse

from clustersense import limits
from clustersense.arrays import Ints, Points
from clustersense.data.alignment import align, with_index_of
from clustersense.data.checks import as_points, check_length, whole_number
from clustersense.data.columns import as_text
from clustersense.data.dataset import Dataset
from clustersense.data.files import read_embedding
from clustersense.data.label_files import join_labels
from clustersense.data.labels import Label, Partition, partition_rows
from clustersense.data.roles import check_roles, read_features, read_outcomes, select_columns
from clustersense.data.rows import Rows
from clustersense.data.scaling import no_usable_feature
from clustersense.data.sources import Source, open_source
from clustersense.data.space import SPACES
from clustersense.data.table import Table
from clustersense.data.terms import read_terms, term_space
from clustersense.errors import InputError, unknown_name
from clustersense.workers import Workers

Names = str | Iterable[Any] | None


class Options(TypedDict, total=False):
    """The keyword arguments that every verb takes."""

    features: Names
    """The columns that the clusterer saw. The others are only described."""
    ignore: Names
    """Columns to leave out altogether."""
    roles: Mapping[str, str] | None
    """Overrides, by column: "number", "category", "date", "identifier" or "text"."""
    feature_names: Sequence[str] | None
    """Names for an array's columns, which are otherwise x0, x1, …"""
    space: Any
    """Where distances are taken: "auto", "raw", "standard", "log", "gower", or an array."""
    noise: Label
    """The label of rows in no cluster. "auto" is −1, unless the labels are just −1 and 1."""
    seed: int
    n_jobs: int | None
    """How many cores to use; all by default. It never changes a result."""
    progress: bool
    """Show progress bars on standard error."""


def load(
    data: Any,
    labels: Any = None,
    reference: Any = None,
    *,
    outcomes: Names = None,
    text: Names = None,
    identify_by: str | None = None,
    **options: Unpack[Options],
) -> Dataset:
    """Check everything once. Without labels, all rows form one cluster."""
    _check_keywords(options)
    workers = Workers(options.get("n_jobs"), options.get("progress", False))
    seed, noise = whole_number("seed", options.get("seed", 0), 0), options.get("noise", "auto")
    quoted = [*as_list(identify_by), *as_list(text)]
    source = with_index_of(open_with(data, options, as_written=quoted), labels)
    joins = [join_labels(source, given) for given in (labels, reference)]
    labels, reference = (join.labels for join in joins)
    source = replace(source, other_inputs=tuple(join.path for join in joins if join.path))
    named = {
        "ignored": as_list(options.get("ignore")),
        "identifier": [*as_list(identify_by), *(join.key for join in joins if join.key)],
        "terms": as_list(text),
        "outcome": as_list(outcomes),
        "reference": [reference] * names_column(source, reference),
        "labels": [labels] * names_column(source, labels),
    }
    aside = {source.name(name): role for role, names in named.items() for name in names}
    chosen = _chosen_features(source, options.get("features"), aside)
    roles = {
        **source.roles,
        **{source.name(name): role for name, role in check_roles(options.get("roles")).items()},
    }
    reading = read_features(
        source, [name for name in source.names if name not in aside], roles, chosen or ()
    )
    texts = {name: as_text(source.cells(name)) for name in map(source.name, quoted)}
    table = _with_terms(
        reading.table, {name: texts[name] for name in map(source.name, as_list(text))}
    )

    unlabelled = np.zeros(source.n_rows, dtype=np.int64)
    codes, partition = read_labels(
        source, unlabelled if labels is None else labels, noise, "labels"
    )
    check_clusters(partition)
    truth = None if reference is None else read_labels(source, reference, noise, "reference")
    results = read_outcomes(source, [source.name(name) for name in as_list(outcomes)], roles)
    in_space = reading.table.names if chosen is None else reading.table.select(chosen).names
    space_name, embedding = _space_of(source, options.get("space", "auto"), table, in_space)

    dataset = Dataset(
        source=source,
        rows=Rows(table, codes, embedding, truth[0] if truth else None, results, texts),
        partition=partition,
        reference=truth[1] if truth else None,
        roles={name: aside.get(name) or reading.roles[name] for name in source.names},
        features=chosen,
        space_name=space_name,
        seed=seed,
        workers=workers,
        notes=(*source.notes, *reading.notes),
        labels_given=labels is not None,
    )
    if not in_space and embedding is None:
        raise no_usable_feature(dataset.set_aside)
    return dataset


def open_with(data: Any, options: Options, as_written: Iterable[Any] = ()) -> Source:
    """Open the data. A file's ignored and `as_written` columns are not parsed."""
    unparsed = [str(name) for name in (*as_list(options.get("ignore")), *as_written)]
    return open_source(
        data,
        names=options.get("feature_names"),
        roles=check_roles(options.get("roles")),
        ignore=unparsed,
    )


def _check_keywords(options: Options) -> None:
    for keyword in options.keys() - Options.__annotations__.keys():
        raise TypeError(str(unknown_name("argument", keyword, Options.__annotations__)))


def _with_terms(table: Table, texts: Mapping[str, Any]) -> Table:
    if texts and table.sparse:
        raise InputError("text= names columns of a table, and a sparse matrix has no text.")
    return replace(table, sparse=read_terms(texts)) if texts else table


def _space_of(
    source: Source, space: Any, table: Table, columns: Sequence[str]
) -> tuple[str, Points | None]:
    """The space's name, and its points if they are ready-made."""
    name, embedding = read_space(space, source)
    if embedding is None and not columns and table.sparse and table.sparse.kind == "term":
        return "terms", term_space(table.sparse)
    if name == "raw" and all(column.kind == "number" for column in table.columns):
        return name, _ready_made(source, columns)
    return name, embedding


def as_list(names: Any) -> list[Any]:
    if names is None:
        return []
    return [names] if isinstance(names, str) or not np.iterable(names) else list(names)


def is_name(labels: Any) -> bool:
    return isinstance(labels, str | int | np.integer)


def names_column(source: Source, labels: Any) -> bool:
    """A tuple or a float may be a pandas column's name too."""
    if isinstance(labels, tuple) and len(labels) == source.n_rows:
        return False
    return is_name(labels) or (isinstance(labels, tuple | float) and str(labels) in source.names)


def require_labels(labels: Any) -> Any:
    if labels is None:
        raise InputError("labels is missing. Give a column name, or one label per row.")
    return labels


def _chosen_features(
    source: Source, features: Names, aside: Mapping[str, str]
) -> tuple[str, ...] | None:
    if features is None:
        return None
    chosen = tuple(source.name(name) for name in as_list(features))
    if not chosen:
        raise InputError("features= is empty. Name the columns that the clusterer saw.")
    for name in chosen:
        if aside.get(name, "terms") != "terms":
            raise InputError(f"Column {name!r} cannot be both a feature and {aside[name]}.")
    return chosen


def read_labels(source: Source, labels: Any, noise: Label, argument: str) -> tuple[Ints, Partition]:
    if names_column(source, labels):
        name = source.name(labels)
        return partition_rows(source.native(name), noise, f"Column {name!r}")
    codes, partition = partition_rows(align(labels, source.index, argument), noise, argument)
    check_length(argument, len(codes), source.n_rows)
    return codes, partition


def check_clusters(partition: Partition) -> None:
    if partition.k == 0:
        raise InputError(
            "No row is in a cluster: every label is noise or missing. "
            "If −1 is a real cluster, pass noise=None."
        )
    if partition.k > limits.MAX_CLUSTERS:
        raise InputError(
            f"The labels have {partition.k:,} distinct values; the limit is "
            f"{limits.MAX_CLUSTERS:,} clusters. Is this an identifier rather than the labels?"
        )


def opened_if_a_file(space: Any) -> Any:
    is_file = isinstance(space, os.PathLike) or (
        isinstance(space, str) and space.lower().endswith(".npy")
    )
    return read_embedding(space) if is_file else space


def read_space(space: Any, source: Source) -> tuple[str, Points | None]:
    space = opened_if_a_file(space)
    if not isinstance(space, str) and space is not None:
        embedding = as_points(align(space, source.index, "space"), "space")
        check_length("space", embedding.shape[0], source.n_rows)
        return "given", embedding
    if space not in SPACES:
        raise unknown_name("space", space, SPACES)
    if space == "auto":
        return "standard" if source.matrix is None else "raw", None
    return space, None


def _ready_made(source: Source, names: Sequence[str]) -> Points | None:
    """An array with no gaps is its own raw space, and needs no copy."""
    if source.matrix is None or not names:
        return None
    matrix = select_columns(source, names)
    stored = matrix.data if sparse.issparse(matrix) else matrix
    return None if np.isnan(stored.min(initial=0)) else matrix
