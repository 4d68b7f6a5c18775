"""What each column is: a feature (number, ordinal, category, date), or something to leave aside.

Roles are decided here and nowhere else, on the typed table, so every source gives the same ones.
"""

from collections.abc import Collection, Mapping, Sequence
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from scipy import sparse

from clustersense import _defaults as defaults
from clustersense._data import identifiers
from clustersense._data.checks import check_values
from clustersense._data.columns import KINDS, numbers_of, read_column
from clustersense._data.ordinals import declared_order, scale_order, without_no_answers
from clustersense._data.sources import Source
from clustersense._data.table import Column, SparseColumns, Table
from clustersense._io.cells import glimpse, is_text
from clustersense._io.clock import is_clock
from clustersense._io.stored import decoded
from clustersense._utils.arrays import Array, Points
from clustersense._utils.errors import InputError, unknown_name
from clustersense._utils.notices import Notice, Option, Topic

ROLES = (*KINDS, "identifier", "text")
_FLOAT = pa.float64()


class Guess(NamedTuple):
    role: str
    notices: tuple[Notice, ...] = ()


class Reading(NamedTuple):
    """The features of a source, and the role of every column that was looked at."""

    table: Table
    roles: dict[str, str]
    notices: Sequence[Notice] = ()


def check_roles(roles: Mapping[str, str] | None) -> Mapping[str, str]:
    if roles is None:
        return {}
    if not isinstance(roles, Mapping):
        raise InputError(
            f"roles must be a dictionary such as {{'zip': 'category'}}; got {roles!r}."
        )
    for role in roles.values():
        if role not in ROLES:
            raise unknown_name("role", role, ROLES)
    return roles


def read_features(
    source: Source, names: Sequence[str], given: Mapping[str, str], wanted: Collection[str] = ()
) -> Reading:
    """`given` roles are the user's. `wanted` columns are features, unless they name people."""
    if source.is_matrix and given.keys().isdisjoint(names):
        return _read_matrix(source, names)
    if sparse.issparse(source.matrix):
        raise InputError("A sparse matrix holds only numbers, so roles= does not apply to it.")
    columns, roles = [], {}
    notices: list[Notice] = []
    for name in names:
        role, own = _role(source, name, given, is_feature=name in wanted or source.is_matrix)
        if role in KINDS:
            column = read_column(source, name, role)
            if _is_constant(column.values):
                role = "constant"
            else:
                columns.append(column)
        roles[name] = role
        notices += own
    return Reading(Table(source.n_rows, tuple(columns)), roles, notices)


def read_outcomes(source: Source, names: Sequence[str], given: Mapping[str, str]) -> Table | None:
    columns = []
    for name in dict.fromkeys(names):
        holder = source.holder_of(name)
        role = _role(holder, name, given, is_feature=True).role
        is_usable = role in ("number", "ordinal", "category")
        column = read_column(holder, name, role) if is_usable else None
        if column is None or column.missing().all():
            raise InputError(
                f"Column {name!r} cannot be an outcome: that takes numbers, flags or categories."
            )
        columns.append(column)
    return Table(source.n_rows, tuple(columns)) if columns else None


def _read_matrix(source: Source, names: Sequence[str]) -> Reading:
    matrix = select_columns(source, names)
    check_values(matrix, names, gaps=True)
    if sparse.issparse(matrix):
        whole = Table(source.n_rows, sparse=SparseColumns(tuple(names), "number", matrix))
        constant = _constant_sparse_columns(whole)
    else:
        columns = (Column(name, "number", matrix[:, at]) for at, name in enumerate(names))
        whole = Table(source.n_rows, tuple(columns))
        constant = [_is_constant(column.values) for column in whole.columns]
    roles = {n: "constant" if same else "number" for n, same in zip(names, constant, strict=True)}
    return Reading(whole.select(name for name in names if roles[name] == "number"), roles)


def _constant_sparse_columns(table: Table) -> list[bool]:
    """Only a column with no stored cell, or with nothing else, can be constant."""
    assert table.sparse is not None
    n_stored = np.diff(table.sparse.by_column.indptr).tolist()
    return [
        count == 0 or (count == table.n_rows and _is_constant(table.sparse.column(at).values))
        for at, count in enumerate(n_stored)
    ]


def select_columns(source: Source, names: Sequence[str]) -> Points:
    assert source.matrix is not None
    if tuple(names) == source.names:
        return source.matrix
    positions = {name: position for position, name in enumerate(source.names)}
    chosen = source.matrix[:, [positions[name] for name in names]]
    return chosen if sparse.issparse(chosen) else np.ascontiguousarray(chosen)


def _is_constant(values: Array) -> bool:
    """One value with some gaps is not constant: being missing is information."""
    if values[0] < values[-1] or values[0] > values[-1]:
        return False
    return all(
        np.array_equal(part, np.broadcast_to(values[0], part.shape), equal_nan=True)
        for part in (values[:64], values)
    )


def _role(source: Source, name: str, given: Mapping[str, str], *, is_feature: bool) -> Guess:
    if name not in given:
        return guess_role(source, name, is_feature=is_feature)
    role = given[name]
    if source.table and role in ("number", "date"):
        return Guess(role, source.table.forced(name, role).notices)
    return Guess(role)


def guess_role(source: Source, name: str, *, is_feature: bool = False) -> Guess:
    typed = source.typed(name)
    cells, kind = typed.cells, typed.cells.type
    if cells.null_count == len(cells):
        return Guess("constant")
    if kind == _FLOAT and (cells[0].as_py() or 0) % 1 > 0:  # by far the commonest, in a wide table
        return Guess("number", typed.notices)
    if pa.types.is_nested(kind) or "binary" in str(kind):
        return Guess("unsupported")
    if is_text(cells) or pa.types.is_dictionary(kind):
        return _guess_from_levels(source, name, is_feature)
    if pa.types.is_boolean(kind):
        return Guess("category")
    if pa.types.is_timestamp(kind):
        return Guess("date", typed.notices)
    role = "number" if is_clock(kind) else _role_of_numbers(name, cells, is_feature)
    return _personal(name, is_feature) if role == "personal" else Guess(role, typed.notices)


def _role_of_numbers(name: str, cells: pa.ChunkedArray, is_feature: bool) -> str:
    seen = numbers_of(glimpse(cells))
    seen = seen[np.isfinite(seen)]
    if len(seen) == 0 or (seen != np.round(seen)).any():
        return "number"
    is_long = np.abs(seen.astype(np.float64)).max() >= 1e6
    if is_long and identifiers.are_personal_numbers(name, np.unique(seen), is_feature=is_feature):
        return "personal"
    is_code = identifiers.is_code_name(name)
    is_past_floats = seen.dtype.kind in "iu" and np.abs(seen.astype(np.float64)).max() > 2**53
    may_be_serial = not is_feature and (
        is_code or len(np.unique(seen)) >= defaults.SERIAL_SHARE * len(seen)
    )
    if not (may_be_serial or is_past_floats):
        return "number"

    present = numbers_of(cells.drop_null())
    present = present[np.isfinite(present)]
    distinct = np.unique(present)
    if (distinct != np.round(distinct)).any():
        return "number"
    # Whole numbers that differ only past the digits that a float keeps can only be codes.
    is_code |= is_past_floats and len(np.unique(distinct.astype(np.float64))) < 0.9 * len(distinct)
    if is_code:
        n_distinct, n_present = len(distinct), len(present)
        is_identifier = n_distinct == n_present or _is_mostly_distinct(n_distinct, n_present)
        return "identifier" if is_identifier and not is_feature else "category"
    if is_feature or len(distinct) < defaults.SERIAL_SHARE * len(present):
        return "number"
    is_serial = identifiers.is_serial_name(name) or identifiers.are_serial_numbers(name, distinct)
    return "identifier" if is_serial else "number"


def _guess_from_levels(source: Source, name: str, is_feature: bool) -> Guess:
    cells, notices, problem = source.typed(name)
    present = decoded(cells).drop_null()
    distinct = present.unique()
    some = glimpse(distinct).to_pylist()
    if is_text(distinct) and identifiers.is_personal(name, some):
        return _personal(name, is_feature)
    declared = declared_order(cells) or []
    if len(steps := without_no_answers(declared)) > 2:
        return Guess("ordinal", (_about_no_answers(name),) if steps != declared else ())
    if order := scale_order(some):
        return Guess("ordinal", (_about_no_answers(name),) if len(order) < len(some) else ())
    if not is_text(distinct):
        return Guess("category")
    role = "category" if is_feature else _role_of_text(name, distinct, len(present))
    assert source.table is not None
    if not source.table.file.strict:
        return Guess(role)
    if problem and source.table.raw.title:  # a file's options can settle it
        raise problem
    return Guess(role, (_unreadable(name),) if problem else notices)


def _role_of_text(name: str, distinct: pa.Array, n_present: int) -> str:
    words = pc.mean(pc.count_substring_regex(distinct[:2000], r"\S+")).as_py()
    if len(distinct) >= max(10, defaults.NEARLY_ALL_DISTINCT * n_present):
        return "text" if words > 3.5 else "identifier"
    if _is_mostly_distinct(len(distinct), n_present):
        return "text" if words > 1.5 and not identifiers.is_code_name(name) else "identifier"
    return "category"


def _is_mostly_distinct(n_distinct: int, n_present: int) -> bool:
    return n_distinct > max(defaults.FEW_LEVELS, defaults.MOSTLY_DISTINCT * n_present)


def _personal(name: str, is_feature: bool) -> Guess:
    fact = f"Column {name!r} seems to identify people, so it is left out."
    advice = ("To use it all the same, pass ", Option("roles", {name: "category"}), ".")
    return Guess("identifier", (Notice(Topic.COLUMNS, fact, advice),) if is_feature else ())


def _about_no_answers(name: str) -> Notice:
    fact = f"In the rating {name!r}, answers that are no step of the scale count as missing."
    advice = ("To keep them as levels, pass ", Option("roles", {name: "category"}), ".")
    return Notice(Topic.COLUMNS, fact, advice)


def _unreadable(name: str) -> Notice:
    fact = f"Column {name!r} looks like numbers or dates, but some cells are doubtful, so it was read as text."
    advice = ("Convert it first, or settle its role with ", Option("roles"), ".")
    return Notice(Topic.COLUMNS, fact, advice)
