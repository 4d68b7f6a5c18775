"""Rare levels stay out of saved segments, since the file may be sent on."""

from dataclasses import replace

import numpy as np

from clustersense._data.schema import Field, Schema, digest
from clustersense._data.space import Space
from clustersense._data.table import Column, Level, Table
from clustersense._explain.rare_levels import RARE, level_counts, masked
from clustersense._spaces.scaled import ScaledSpace
from clustersense._spaces.scales import CategoryScale


def without_rare_levels(schema: Schema, table: Table, space: Space) -> tuple[Schema, Table, Space]:
    """All three as `assign` will have them: the model is then fitted to what it will be given."""
    fields = {field.name: field for field in schema.fields}
    columns = {column.name: column for column in table.columns}
    for column in table.select(fields).columns:
        if not column.has_levels:
            continue
        name = column.name
        levels = masked(column, level_counts(column))
        if RARE not in levels:
            continue
        if column.kind == "ordinal":
            fields[name] = _with_digests(fields[name], levels)
            continue
        listed = [code for code, level in enumerate(levels) if level != RARE]
        columns[name] = _with_only(column, listed)
        fields[name] = replace(fields[name], levels=columns[name].levels, has_unlisted=True)
        space = _with_only_slots(space, name, listed)
    return (
        replace(schema, fields=tuple(fields.values())),
        replace(table, columns=tuple(columns.values())),
        space,
    )


def _with_digests(field: Field, levels: tuple[Level, ...]) -> Field:
    """A step's place on its scale matters, so it must still be recognised."""
    digests = {
        digest(field.levels[step]): step for step, level in enumerate(levels) if level == RARE
    }
    return replace(field, levels=levels, digests=digests)


def _with_only(column: Column, listed: list[int]) -> Column:
    """Any other level gets the code after the last, as a new one does."""
    codes = np.full(len(column.levels) + 1, len(listed), dtype=np.int32)
    codes[listed] = np.arange(len(listed))
    codes[-1] = -1  # a gap stays one
    levels = tuple(column.levels[code] for code in listed)
    return column._replace(values=codes[column.values], levels=levels)


def _with_only_slots(space: Space, name: str, listed: list[int]) -> Space:
    if not isinstance(space, ScaledSpace):
        return space
    scales = list(space.scales)
    for at, scale in enumerate(scales):
        if scale.name == name and isinstance(scale, CategoryScale):
            scales[at] = replace(scale, slots=scale.slots[listed])
    return replace(space, scales=tuple(scales))
