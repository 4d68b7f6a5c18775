"""From a remote table to a Dataset: a sample here, and a way to reach the rest."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa

from clustersense import _defaults as defaults
from clustersense._data.checks import as_points
from clustersense._data.columns import READERS, plain
from clustersense._data.dataset import Dataset
from clustersense._data.labels import Label
from clustersense._data.remote import as_folder
from clustersense._data.remote.chunks import PartReader, RemoteChunks
from clustersense._data.remote.labelings import RemoteLabeling, open_labelings
from clustersense._data.remote.parts import Part, Parts
from clustersense._data.roles import guess_role
from clustersense._data.sampling import draw_by_group, quotas_for, spawn_seeds
from clustersense._data.schema import Field, Schema
from clustersense._data.sources import open_source
from clustersense._data.table import Table
from clustersense._utils.arrays import Ints
from clustersense._utils.errors import InputError

_MOST_LEVELS = 1_000_000


class Draw(NamedTuple):
    positions: Ints
    data: Any  # an Arrow table, or an array
    codes: Ints
    space: Any


def open_remote(
    data: Any,
    labelings: Mapping[str, Any],
    space: Any,
    noise: Label,
    seed: int,
    load_sample: Callable[[Draw], Dataset],
) -> Dataset:
    """`space` is an array or None. `load_sample` checks the sample as it would any table."""
    parts, (labels, *reference), sizes = open_labelings(
        {"data": data} | ({} if space is None else {"space": space}), labelings, noise
    )
    width = parts.one(
        lambda part: sum(
            np.prod(np.shape(part[name])[1:]) for name in ("data", "space") if name in part
        ),
        0,
    )
    sample = _draw(
        parts,
        labels,
        sizes,
        min(
            defaults.REMOTE_SAMPLE_ROWS,
            max(
                defaults.REMOTE_SAMPLE_ROWS // 10,
                defaults.REMOTE_SAMPLE_CELLS // max(int(width), 1),
            ),
        ),
        seed,
    )
    local = load_sample(sample)
    source, rows = local.source, local.rows
    varying = _fields_beyond_the_sample(parts, local)
    features = Schema(
        _fields(source.names, rows.table, varying, local.roles, outcome=False),
        source.names if source.matrix is not None else None,
    )
    outcomes = Schema(_fields(source.names, rows.outcomes, varying, local.roles, outcome=True))
    return replace(
        local,
        source=replace(source, path=as_folder(data), library=None),
        rows=replace(
            rows,
            table=features.read(source, required=()),
            codes=sample.codes,
            embedding=rows.embedding if space is not None else None,
            outcomes=outcomes.read(source, required=()) if outcomes.fields else None,
        ),
        partition=labels.partition,
        reference=reference[0].partition if reference else None,
        roles={**local.roles, **{field.name: field.kind for field in features.fields}},
        remote=RemoteChunks(
            parts, PartReader(features, outcomes, labels, reference[0] if reference else None)
        ),
        row_numbers=sample.positions,
    )


def _draw(parts: Parts, labels: RemoteLabeling, sizes: Ints, rows: int, seed: int) -> Draw:
    """A random sample of each cluster, however the clusters lie across the partitions."""
    rng, totals = np.random.default_rng(seed), sizes.sum(axis=0)
    quotas = quotas_for(totals, rows, least=100)
    by_part = np.column_stack(
        [_share_out(own, quota, rng) for own, quota in zip(sizes.T, quotas, strict=True)]
    )
    starts = np.cumsum(sizes.sum(axis=1)) - sizes.sum(axis=1)
    pieces = [
        p
        for p in parts.each(
            partial(_draw_from, labels), by_part, starts, spawn_seeds(seed, len(parts), "sample")
        )
        if p
    ]
    positions, tables, codes, spaces = zip(*pieces, strict=True)
    try:
        data = (
            pa.concat_tables(tables, promote_options="permissive")
            if isinstance(tables[0], pa.Table)
            else np.concatenate(tables)
        )
    except pa.ArrowException as error:
        raise InputError(f"The partitions disagree on a column's type: {error}") from None
    return Draw(
        np.concatenate(positions),
        data,
        np.concatenate(codes),
        None if spaces[0] is None else np.concatenate(spaces),
    )


def _share_out(sizes: Ints, quota: int, rng: np.random.Generator) -> Ints:
    drawn = rng.choice(sizes.sum(), quota, replace=False) if quota else np.empty(0)
    return np.bincount(np.searchsorted(np.cumsum(sizes), drawn, "right"), minlength=len(sizes))


def _draw_from(
    labels: RemoteLabeling, part: Part, quotas: Ints, start: int, seed: int
) -> Draw | None:
    if not quotas.any():
        return None
    codes, source = labels.codes(part), open_source(part["data"])
    rows = np.sort(np.concatenate(draw_by_group(codes + 1, quotas, seed)))
    data = (
        pa.table({n: plain(source.cells(n)).take(rows) for n in source.names})
        if source.matrix is None
        else source.matrix[rows]
    )
    return Draw(
        start + rows,
        data,
        codes[rows],
        as_points(part["space"], "space")[rows] if "space" in part else None,
    )


def _fields_beyond_the_sample(parts: Parts, local: Dataset) -> dict[str, Field]:
    """Every category with all its levels, and any column that only looked constant."""
    tables = [local.rows.table, *([local.rows.outcomes] if local.rows.outcomes else [])]
    categories = [column.name for table in tables for column in table.columns if column.is_category]
    constant = [name for name, role in local.roles.items() if role == "constant"]
    array_names = local.source.names if local.source.matrix is not None else None

    def distinct(part: Part) -> dict[str, set[Any]]:
        if len(part["data"]) == 0:
            return {}
        source = open_source(part["data"], names=array_names)
        return {
            name: set(plain(source.cells(name)).unique()[:_MOST_LEVELS].to_pylist())
            for name in categories + constant
        }

    def unite(first: dict[str, set[Any]], second: dict[str, set[Any]]) -> dict[str, set[Any]]:
        return {name: first.get(name, set()) | second.get(name, set()) for name in first | second}

    fields = {}
    for name, values in parts.total(distinct, unite).items() if categories or constant else ():
        cells = pa.chunked_array([pa.array(list(values))])
        role = "category" if name in categories else guess_role(name, cells, is_feature=True)
        if role in READERS and (name in categories or len(values) > 1):
            column = READERS[role](name, cells)
            fields[name] = Field(name, column.kind, column.levels)
    return fields


def _fields(
    names: Sequence[str],
    table: Table | None,
    varying: Mapping[str, Field],
    roles: Mapping[str, str],
    *,
    outcome: bool,
) -> tuple[Field, ...]:
    known = {
        column.name: Field(column.name, column.kind) for column in (table.columns if table else ())
    } | dict(varying)
    return tuple(
        known[name] for name in names if name in known and (roles[name] == "outcome") == outcome
    )
