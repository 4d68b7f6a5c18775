"""What each column is: a feature (number, date, category), or something to leave aside."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from scipy import sparse

from clustersense._data.checks import check_values
from clustersense._data.columns import READERS, is_date, is_text, plain
from clustersense._data.sources import Cells, Source
from clustersense._data.table import Column, SparseColumns, Table
from clustersense._utils.arrays import Array, Points
from clustersense._utils.errors import InputError, unknown_name
from clustersense._utils.notices import Notice, Option, Topic

ROLES = ("number", "category", "date", "identifier", "text")

# "id", "customer_id", "CustomerID" and "zip code", but not "paid" or "acid".
_CODE_NAME = re.compile(r"(?i:(^|[\W_])(id|uuid|zip|zipcode|postcode|code))$|[a-z](ID|Id)$")
_ROW_NUMBER_NAME = re.compile(r"(?i)(unnamed: ?\d+|index|row_?names?|row|__index_level_\d+__)")
_FEW_LEVELS = 50


@dataclass(frozen=True)
class Reading:
    """The features of a source, and the role of every column that was looked at."""

    table: Table
    roles: dict[str, str]
    notices: list[Notice] = field(default_factory=list)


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
    source: Source, names: Sequence[str], given: Mapping[str, str], wanted: Sequence[str] = ()
) -> Reading:
    """`given` roles are the user's. `wanted` columns are features whatever they look like."""
    if source.matrix is not None and not given:
        return _read_matrix(source, names)
    if sparse.issparse(source.matrix):
        raise InputError("A sparse matrix holds only numbers, so roles= does not apply to it.")
    columns, roles, notices, insisted = [], {}, [], set(wanted)
    for name in names:
        cells = source.cells(name)
        role = given.get(name) or guess_role(name, cells, is_feature=name in insisted)
        if role in READERS:
            column = READERS[role](name, cells)
            if _is_constant(column.values):
                role = "constant"
            else:
                columns.append(column)
                notices += [] if name in given else _numbers_as_text(column)
        roles[name] = role
    return Reading(Table(source.n_rows, tuple(columns)), roles, notices)


def read_outcomes(source: Source, names: Sequence[str], given: Mapping[str, str]) -> Table | None:
    columns = []
    for name in dict.fromkeys(names):
        role = given.get(name) or guess_role(name, source.cells(name), is_feature=True)
        if (
            role not in ("number", "category")
            or (column := READERS[role](name, source.cells(name))).missing().all()
        ):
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
        constant = (matrix.max(axis=0) - matrix.min(axis=0)).toarray().ravel() == 0
        gaps = np.bincount(matrix.indices[np.isnan(matrix.data)], minlength=len(names))
        constant |= gaps == source.n_rows
    else:
        columns = (Column(name, "number", matrix[:, at]) for at, name in enumerate(names))
        whole = Table(source.n_rows, tuple(columns))
        constant = [_is_constant(column.values) for column in whole.columns]
    roles = {n: "constant" if same else "number" for n, same in zip(names, constant, strict=True)}
    return Reading(whole.select(name for name in names if roles[name] == "number"), roles)


def select_columns(source: Source, names: Sequence[str]) -> Points:
    assert source.matrix is not None
    if tuple(names) == source.names:
        return source.matrix
    positions = {name: position for position, name in enumerate(source.names)}
    chosen = source.matrix[:, [positions[name] for name in names]]
    return chosen if sparse.issparse(chosen) else np.ascontiguousarray(chosen)


def _is_constant(values: Array) -> bool:
    """One value with some gaps is not constant: being missing is information."""
    return all(
        np.array_equal(part, np.broadcast_to(values[0], part.shape), equal_nan=True)
        for part in (values[:64], values)
    )


def guess_role(name: str, cells: Cells, *, is_feature: bool = False) -> str:
    if isinstance(cells, np.ndarray):
        return "number" if is_feature else _role_of_numbers(name, cells)
    declared_category = pa.types.is_dictionary(cells.type)
    cells = plain(cells)
    if cells.null_count == len(cells):
        return "constant"
    if is_text(cells.type):
        role = _role_of_text(name, cells, parse=not declared_category)
        return "category" if is_feature and role not in READERS else role
    if declared_category or pa.types.is_boolean(cells.type):
        return "category"
    if is_date(cells.type):
        return "date"
    if pa.types.is_nested(cells.type) or "binary" in str(cells.type):
        return "unsupported"
    return guess_role(name, READERS["number"](name, cells).values, is_feature=is_feature)


def _role_of_numbers(name: str, values: Array) -> str:
    is_code = bool(_CODE_NAME.search(name) or _ROW_NUMBER_NAME.fullmatch(name))
    counts_rows = len(values) >= 30 and float(values.max()) - float(values.min()) == len(values) - 1
    if not (is_code or counts_rows):
        return "number"
    present = values[np.isfinite(values)]
    if len(present) == 0 or (present != np.round(present)).any():
        return "number"
    distinct = len(np.unique(present))
    if distinct == len(values) or (is_code and distinct > max(_FEW_LEVELS, 0.3 * len(present))):
        return "identifier"
    return "category" if _CODE_NAME.search(name) else "number"


def _role_of_text(name: str, cells: pa.ChunkedArray, *, parse: bool) -> str:
    present = cells.drop_null()
    levels = present.unique()
    if parse and (role := _role_written_as_text(levels)):
        return role
    uniqueness = len(levels) / len(present)
    words = pc.mean(pc.count_substring_regex(levels[:2000], r"\S+")).as_py()
    if uniqueness >= 0.9 and len(levels) >= 10:
        return "text" if words > 3.5 else "identifier"
    if len(levels) > _FEW_LEVELS and uniqueness > 0.3:
        return "text" if words > 1.5 and not _CODE_NAME.search(name) else "identifier"
    return "category"


def _role_written_as_text(levels: pa.Array) -> str | None:
    """ISO dates and decimals, which a table read with pandas' defaults often holds as text."""
    filled = pc.utf8_trim_whitespace(levels)
    filled = filled.filter(pc.not_equal(filled, ""))

    def matching(pattern: str) -> pa.Array:
        return pc.match_substring_regex(filled, pattern)

    iso_date = r"^\d{4}-(0[1-9]|1[0-2])-(0[1-9]|[12]\d|3[01])([T ]\d\d:\d\d[\d:.Z+-]*)?$"
    if pc.all(matching(iso_date)).as_py():
        return "date"
    if pc.all(matching(r"^-?\d+(\.\d+)?$")).as_py() and pc.any(matching(r"\.")).as_py():
        return "number"
    return None


def _numbers_as_text(column: Column) -> list[Notice]:
    levels = column.levels
    if len(levels) <= 20 or _CODE_NAME.search(column.name):
        return []
    if not all(
        isinstance(level, str) and re.fullmatch(r"-?(0|[1-9]\d*)", level) for level in levels
    ):
        return []
    fact = f"Column {column.name!r} holds whole numbers as text, so they are treated as codes."
    advice = ("If they are amounts, pass ", Option("roles", {column.name: "number"}), ".")
    return [Notice(Topic.COLUMNS, fact, advice)]
