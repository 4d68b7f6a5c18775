"""Blank rows and columns out, and one name for each column that is left."""

import re
from dataclasses import replace

import numpy as np
import pyarrow.compute as pc

from clustersense.data.files.cells import RawTable, filled, trimmed

_INDEX_NAME = r"|Unnamed: 0|__index_level_0__"  # as pandas and R leave it


def without_blanks(raw: RawTable) -> RawTable:
    """Drop empty rows and unnamed empty columns. In a lone column, a blank is a missing value."""
    kept = [i for i, name in enumerate(raw.header) if name or filled(trimmed(raw.columns[i]))]
    header, columns = [raw.header[i] for i in kept], [raw.columns[i] for i in kept]
    raw = replace(raw, exact=frozenset(new for new, old in enumerate(kept) if old in raw.exact))
    used = np.zeros(len(raw.columns[0]), dtype=bool)
    for column in columns:
        if not used.all():
            used |= np.asarray(trimmed(column).is_valid())
    if used.all() or len(raw.columns) == 1:
        return replace(raw, header=header, columns=columns)
    inside = np.logical_or.accumulate(used[::-1])[::-1]
    rows = np.flatnonzero(inside if len(columns) == 1 else used)
    skipped = int(inside.sum()) - len(rows)
    return replace(
        raw,
        header=header,
        columns=[pc.take(column, rows) for column in columns],
        locate=lambda row: raw.locate(int(rows[row])),
        notes=raw.notes + ((f"{skipped:,} empty row(s) were skipped.",) if skipped else ()),
    )


def name_columns(header: list[str]) -> tuple[list[str], str | None, list[str]]:
    """Unique non-empty names, the one among them for an index column, and notes."""
    written = [" ".join(name.split("\n")).strip() for name in header]
    taken, seen = set(written), set[str]()
    names, row_names, notes = [], None, []
    for position, name in enumerate(written):
        can_be_index = len(written) > 1 and (position == 0 or name.startswith("__"))
        if can_be_index and not row_names and re.fullmatch(_INDEX_NAME, name):
            name = row_names = _unused("row", taken)
        elif not name:
            name = _unused(f"column_{position + 1}", taken)
        elif name in seen:
            repeated, name = name, _unused(name, taken, position + 1)
            notes.append(f"The name {repeated!r} is repeated: column {position + 1} is {name!r}.")
        names.append(name)
        seen.add(name)
        taken.add(name)
    return names, row_names, notes


def _unused(name: str, taken: set[str], number: int = 2) -> str:
    candidate = name
    while candidate in taken:
        candidate, number = f"{name}_{number}", number + 1
    return candidate
