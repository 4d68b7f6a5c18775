"""What `rank` compares: the user's labelings, their clusterers, or `segment`'s answer at each k."""

from collections.abc import Hashable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, NamedTuple, Self

import narwhals as nw
import numpy as np

from clustersense import _defaults as defaults
from clustersense._clustering.clusterers import is_family_name
from clustersense._clustering.codes import canonical, largest_first
from clustersense._clustering.families import named_families
from clustersense._data.dataset import Dataset
from clustersense._data.label_files import join_labels, names_file
from clustersense._data.labelings import read_labels, with_index_of
from clustersense._data.labels import Label, Partition, partition_rows
from clustersense._data.sources import Source
from clustersense._results.result import Result
from clustersense._segment.candidates import (
    Entry,
    Recipe,
    Rejection,
    fit_entries,
    is_grid,
    label_every_row,
    read_recipes,
)
from clustersense._segment.finalists import Finalist, Finalists
from clustersense._segment.screening import reproducibility_of
from clustersense._segment.settling import settle
from clustersense._utils.arrays import Ints
from clustersense._utils.errors import InputError, unknown_name


@dataclass(frozen=True)
class Contender:
    """A labeling of every row."""

    name: Hashable
    codes: Ints
    partition: Partition
    reproducibility: float = np.nan  # known only if it can be refitted

    @classmethod
    def of(cls, name: Hashable, labels: Ints, reproducibility: float) -> Self:
        return cls(name, *partition_rows(labels, -1), reproducibility)


class Request(NamedTuple):
    """The `candidates` argument, read."""

    labelings: list[Contender]
    recipes: list[Recipe]
    refused: list[Rejection]  # clusterers that could not even be set up
    keys: dict[str, Hashable]  # from a recipe's name to the user's own key
    aside: dict[str, str]  # the table's columns that hold a labeling or join one, with their role
    files: list[Any]


# --- Reading the argument ---


def read_request(
    source: Source, candidates: Any, ks: Sequence[int] | None, noise: Label
) -> Request:
    request = Request([], [], [], {}, {}, [])
    for name, candidate in _by_name(source, candidates):
        if isinstance(candidate, Result):
            candidate = getattr(candidate, "labels", candidate)
        if not _is_a_labeling(source, candidate):
            _add_clusterer(request, name, candidate, ks)
            continue
        source = with_index_of(source, candidate)
        labels, key, path = join_labels(source, candidate)
        if name is None:
            name = _own_name(candidate, len(request.labelings))
        codes, partition = read_labels(source, labels, noise, f"candidate {name!r}")
        request.labelings.append(Contender(name, codes, partition))
        if isinstance(labels, str | int):
            request.aside[source.name(labels)] = "labels"
        if key:
            request.aside[key] = "identifier"
        request.files.extend(filter(None, [path]))
    names = [one.name for one in request.labelings] + [one.name for one in request.recipes]
    if repeated := [name for name in set(names) if names.count(name) > 1]:
        raise InputError(f"Two candidates are called {repeated[0]!r}. Pass a dictionary of names.")
    return request


def _add_clusterer(
    request: Request, name: Hashable | None, candidate: Any, ks: Sequence[int] | None
) -> None:
    try:
        request.recipes.extend(
            read_recipes(candidate if name is None else {str(name): candidate}, ks)
        )
    except InputError as error:
        request.refused.append(
            Rejection(str(candidate if name is None else name), str(error), "failed")
        )
    if name is not None:
        request.keys[str(name)] = name


def _by_name(source: Source, candidates: Any) -> list[tuple[Hashable | None, Any]]:
    """With None where the user gave no name."""
    if candidates is None:
        return []
    if nw.dependencies.is_into_dataframe(candidates):
        frame = nw.from_native(candidates)
        return [(name, frame[name].to_native()) for name in frame.columns]
    if isinstance(candidates, Mapping):  # a key may also be an estimator, with its grid
        return [
            (None, (key, value)) if _is_a_clusterer(key) else (key, value)
            for key, value in candidates.items()
        ]
    is_a_list = isinstance(candidates, list | tuple) and not is_grid(candidates)
    if is_a_list and not _is_one_label_per_row(source, candidates):
        return [(None, candidate) for candidate in candidates]
    return [(None, candidates)]


def _is_one_label_per_row(source: Source, values: Sequence[Any]) -> bool:
    return len(values) == source.n_rows and all(
        value is None or np.isscalar(value) for value in values
    )


def _is_a_clusterer(candidate: Any) -> bool:
    is_an_estimator = hasattr(type(candidate), "fit") or hasattr(type(candidate), "fit_predict")
    return is_an_estimator or callable(candidate) or is_grid(candidate)


def _is_a_labeling(source: Source, candidate: Any) -> bool:
    """A column wins over a built-in family of the same name."""
    if isinstance(candidate, str):
        if candidate in source.known_names or names_file(source, candidate):
            return True
        if is_family_name(candidate):
            return False
        families = [family.name for family in named_families()]
        raise unknown_name(
            "column or built-in clusterer", candidate, [*source.known_names, *families]
        )
    if isinstance(candidate, list | tuple) and candidate and _is_a_clusterer(candidate[0]):
        return False
    return not _is_a_clusterer(candidate)


def _own_name(labels: Any, position: int) -> Hashable:
    name = labels if isinstance(labels, str) else getattr(labels, "name", None)
    return name if isinstance(name, str) and name else f"labels {position + 1}"


def copied_columns(dataset: Dataset, labelings: Sequence[Contender]) -> list[str]:
    """The features that hold a labeling too. They would vouch for it."""
    first_rows = slice(defaults.COPY_CHECK_ROWS)
    by_start: dict[bytes, list[Contender]] = {}
    for one in labelings:
        if one.partition.k > 1:
            by_start.setdefault(canonical(one.codes[first_rows]).tobytes(), []).append(one)
    copies = []
    for column in dataset.rows.table.columns:
        values = column.numbers()
        alike = by_start.get(canonical(values[first_rows]).tobytes(), ())
        if any(np.array_equal(canonical(values), canonical(one.codes)) for one in alike):
            copies.append(column.name)
    return copies


# --- Fitting ---


def fit_recipes(dataset: Dataset, request: Request, space: Any) -> Iterator[Contender | Rejection]:
    positions = dataset.representative_positions(defaults.TUNE_ROWS)
    fitted = fit_entries(dataset, positions, request.recipes, space)
    entries = {at: entry for at, entry in enumerate(fitted) if isinstance(entry, Entry)}
    labelings = label_every_row(dataset, positions, entries)
    for at, entry in enumerate(fitted):
        if isinstance(entry, Rejection):
            yield entry
        else:
            agreement = reproducibility_of(dataset, entry, space, may_give_up=True)
            yield Contender.of(request.keys.get(entry.name, entry.name), labelings[at], agreement)


def weighed(dataset: Dataset, contender: Contender) -> Contender | Rejection:
    try:
        return replace(
            contender,
            partition=dataset.with_partition(contender.codes, contender.partition).partition,
        )
    except InputError as error:
        return Rejection(str(contender.name), str(error), "failed")


def name_for_k(k: int) -> str:
    return f"k = {k}"


def segment_at_each_k(
    finalists: Finalists, ks: Sequence[int], chosen: Finalist | None
) -> Iterator[Contender | Rejection]:
    """`chosen` is `segment`'s answer among all these k."""
    for k in ks:
        best = [chosen] if chosen and chosen.k == k else finalists.within([k])
        if not best:
            yield Rejection(
                name_for_k(k), "the rows are too few, or too alike", "could not be made"
            )
            continue
        settled = settle(
            finalists.search.dataset, largest_first(best[0].labels), finalists.least_rows
        )
        yield Contender.of(name_for_k(k), settled.labels, best[0].reproducibility)
