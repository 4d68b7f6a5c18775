"""Cells as written, with a way back to their place in the file."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Literal, NamedTuple

import pyarrow as pa
import pyarrow.compute as pc

from clustersense._utils.notices import Notice

MISSING_WORDS = (
    *("na", "n/a", "n.a.", "n.a", "#n/a", "#na", "<na>", "nan", "-nan", "nat", "null", "(null)"),
    *("none", "\\n", "-", "--", "---", "–", "—", "?", ".", "..", "0000-00-00"),
    *("#div/0!", "#value!", "#ref!", "#num!", "#name?", "#null!", "#nv"),
)

SAMPLE_ROWS = 100


@dataclass(frozen=True)
class RawTable:
    """What the reader of each format returns."""

    header: list[str]
    columns: list[pa.ChunkedArray]
    locate: Callable[[int], str]  # the index of a row → "line 7"
    origin: Literal["comma", "semicolon", "text", "excel", "parquet"]
    notices: tuple[Notice, ...] = ()
    exact: frozenset[int] = frozenset()  # columns whose decimal points come from stored numbers


@dataclass(frozen=True)
class TextColumn:
    """A column on its way to a type. `values` is trimmed, with null for every missing word."""

    name: str
    values: pa.ChunkedArray
    locate: Callable[[int], str]
    exact: bool = False
    role: str | None = None  # if it was given, and so is not to be inferred

    def cite(self, mask: pa.ChunkedArray) -> str:
        """The start of a message about the first cell where `mask` holds."""
        row = pc.index(mask, True).as_py()
        return f"Column {self.name!r} has {self.values[row].as_py()[:60]!r} on {self.locate(row)}"


def trimmed(text: pa.ChunkedArray) -> pa.ChunkedArray:
    """Text without the space around it, and null where nothing is left."""
    text = pc.utf8_trim_whitespace(text)
    return null_where(pc.equal(text, ""), text)


def without_missing_words(text: pa.ChunkedArray, extra: Iterable[str] = ()) -> pa.ChunkedArray:
    words = pa.array([*MISSING_WORDS, *(word.lower() for word in extra)])
    return null_where(pc.is_in(pc.utf8_lower(text), words), text)


def null_where(mask: pa.ChunkedArray, values: pa.ChunkedArray) -> pa.ChunkedArray:
    return pc.if_else(mask, None, values) if count(mask) else values


def matches(text: pa.ChunkedArray, pattern: str) -> pa.ChunkedArray:
    """Whether each whole cell matches, in either case."""
    return pc.match_substring_regex(text, f"(?i)^(?:{pattern})$")


def count(mask: pa.ChunkedArray) -> int:
    return int(pc.sum(mask).as_py() or 0)


def filled(values: pa.ChunkedArray) -> int:
    return int(len(values) - values.null_count)


def glimpse(values: pa.ChunkedArray) -> pa.ChunkedArray:
    """Some values from all along a column, to rule a type out before paying for every cell."""
    present = values.drop_null()
    return present if len(present) < 400 else present[:: len(present) // 200]


def is_text(values: pa.ChunkedArray) -> bool:
    return values.type in (pa.string(), pa.large_string())


class Record(NamedTuple):
    line: int
    cells: list[str]

    @property
    def filled(self) -> int:
        return sum(1 for cell in self.cells if cell.strip())
