"""From a verb's arguments to a Dataset."""

import os
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from typing import Any, TypedDict, Unpack

import numpy as np
from scipy import sparse

from clustersense._data.checks import as_points, check_length, whole_number
from clustersense._data.columns import as_text
from clustersense._data.dataset import Dataset, no_usable_feature
from clustersense._data.label_files import join_labels
from clustersense._data.labelings import (
    align,
    check_clusters,
    is_name,
    names_column,
    read_labels,
    with_index_of,
)
from clustersense._data.labels import Label
from clustersense._data.remote import is_remote
from clustersense._data.roles import check_roles, read_features, read_outcomes, select_columns
from clustersense._data.rows import Rows
from clustersense._data.sources import Source, open_source
from clustersense._data.space import SpaceKind
from clustersense._data.table import Table
from clustersense._data.terms import read_terms, term_space
from clustersense._io import read_embedding
from clustersense._spaces import GIVEN, NAMED_SPACES, RAW, STANDARD, TERMS
from clustersense._utils.arrays import Points
from clustersense._utils.errors import InputError, unknown_name
from clustersense._utils.notices import Option
from clustersense._utils.types import Names
from clustersense._utils.workers import Workers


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
    space_kind, embedding = _space_of(source, options.get("space", "auto"), table, in_space)

    dataset = Dataset(
        source=source,
        rows=Rows(table, codes, embedding, truth[0] if truth else None, results, texts),
        partition=partition,
        reference=truth[1] if truth else None,
        roles={name: aside.get(name) or reading.roles[name] for name in source.names},
        features=chosen,
        space_kind=space_kind,
        seed=seed,
        workers=workers,
        notices=(*source.notices, *reading.notices),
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


def _with_terms(table: Table, texts: Mapping[str, Any]) -> Table:
    if texts and table.sparse:
        raise InputError("text= names columns of a table, and a sparse matrix has no text.")
    return replace(table, sparse=read_terms(texts)) if texts else table


def _space_of(
    source: Source, space: Any, table: Table, columns: Sequence[str]
) -> tuple[SpaceKind, Points | None]:
    """The kind of space, and its points if they are ready-made."""
    kind, embedding = read_space(space, source)
    if embedding is None and not columns and table.sparse and table.sparse.kind == "term":
        return TERMS, term_space(table.sparse)
    if kind is RAW and all(column.kind == "number" for column in table.columns):
        return kind, _ready_made(source, columns)
    return kind, embedding


def as_list(names: Any) -> list[Any]:
    if names is None:
        return []
    return [names] if isinstance(names, str) or not np.iterable(names) else list(names)


def _chosen_features(
    source: Source, features: Names, aside: Mapping[str, str]
) -> tuple[str, ...] | None:
    if features is None:
        return None
    chosen = tuple(source.name(name) for name in as_list(features))
    if not chosen:
        raise InputError(Option("features"), " is empty. Name the columns that the clusterer saw.")
    for name in chosen:
        if aside.get(name, "terms") != "terms":
            raise InputError(f"Column {name!r} cannot be both a feature and {aside[name]}.")
    return chosen


def opened_if_a_file(space: Any) -> Any:
    is_file = isinstance(space, os.PathLike) or (
        isinstance(space, str) and space.lower().endswith(".npy")
    )
    return read_embedding(space) if is_file else space


def read_space(space: Any, source: Source) -> tuple[SpaceKind, Points | None]:
    space = opened_if_a_file(space)
    if not isinstance(space, str) and space is not None:
        embedding = as_points(align(space, source.index, "space"), "space")
        check_length("space", embedding.shape[0], source.n_rows)
        return GIVEN, embedding
    if space == "auto":
        return STANDARD if source.matrix is None else RAW, None
    if space not in NAMED_SPACES:
        raise unknown_name("space", space, ["auto", *NAMED_SPACES])
    return NAMED_SPACES[space], None


def _ready_made(source: Source, names: Sequence[str]) -> Points | None:
    """An array with no gaps is its own raw space, and needs no copy."""
    if source.matrix is None or not names:
        return None
    matrix = select_columns(source, names)
    stored = matrix.data if sparse.issparse(matrix) else matrix
    return None if np.isnan(stored.min(initial=0)) else matrix


def load_anywhere(
    data: Any,
    labels: Any = None,
    reference: Any = None,
    *,
    outcomes: Names = None,
    text: Names = None,
    identify_by: str | None = None,
    **options: Unpack[Options],
) -> Dataset:
    """As `load`, for the verbs that can also work on a Dask table or a folder of Parquet files."""
    if not is_remote(data):
        return load(
            data,
            labels,
            reference,
            outcomes=outcomes,
            text=text,
            identify_by=identify_by,
            **options,
        )
    if as_list(text):
        raise InputError(Option("text"), " needs a table in memory. Pass a sample of this one.")
    from clustersense._data.remote.opening import Draw, open_remote

    space = opened_if_a_file(options.get("space", "auto"))
    named = {
        role: given
        for role, given in (("reference", reference), ("labels", labels))
        if is_name(given)
    }

    def load_sample(sample: Draw) -> Dataset:
        """The labels are numbered across all partitions, so the sample's own do not count."""
        own: Options = {**options, "space": space if sample.space is None else sample.space}
        own["ignore"] = [*as_list(options.get("ignore")), *named.values()]
        dataset = load(sample.data, outcomes=outcomes, identify_by=identify_by, **own)
        return replace(
            dataset,
            roles={
                **dataset.roles,
                **{dataset.source.name(name): role for role, name in named.items()},
            },
        )

    labelings = {"labels": labels} | ({} if reference is None else {"reference": reference})
    seed = whole_number("seed", options.get("seed", 0), 0)
    dataset = open_remote(
        data,
        labelings,
        None if isinstance(space, str) else space,
        options.get("noise", "auto"),
        seed,
        load_sample,
    )
    check_clusters(dataset.partition)
    return replace(dataset, labels_given=labels is not None)
