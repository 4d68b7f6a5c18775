"""From a column of text to numbers, dates or booleans, by the conventions of its table."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Literal

import pyarrow as pa
import pyarrow.compute as pc

from clustersense._io import dates, numbers
from clustersense._io.cells import (
    TextColumn,
    count,
    filled,
    glimpse,
    matches,
    trimmed,
    without_missing_words,
)
from clustersense._io.data_file import DataFile, option
from clustersense._utils.errors import InputError
from clustersense._utils.notices import Notice, Option, Part, Topic

_TRUE = "true|wahr|vrai|verdadero"
_FALSE = "false|falsch|faux|falso"

MOST_LEVELS = 30  # enough for school grades, floors and chromosomes
_BAND = r"[<>≤≥]=? ?\d+|\d+ ?(\+|or \w+|and \w+|plus)|\d+ ?(-|–|to) ?\d+"


@dataclass
class Conventions:
    """How one table writes its numbers and dates, and what the user should hear about it."""

    file: DataFile
    origin: str
    columns: Sequence[TextColumn]
    notices: list[Notice] = field(default_factory=list)

    def decimal_mark(self, column: TextColumn) -> str:
        text = column.values
        if column.exact:
            return "."
        if mark := numbers.evident_mark(glimpse(text)):
            return mark
        has_point, has_comma = (numbers.has_mark(text, mark) for mark in ".,")
        if not has_point and not has_comma:
            return "."
        if mark := numbers.evident_mark(text) or self.file.decimal:
            return mark
        return self._shared_mark or self._usual_mark(column, has_comma)

    def day_first(self, column: TextColumn) -> bool:
        evident = dates.evident_day_first(column.values)
        for order in self.file.day_first, evident:
            if order is not None:
                return order
        open_dates = dates.needs_order(column.values)
        if not count(open_dates):
            return True
        if self._shared_order is not None:
            return self._shared_order
        raise InputError(
            f"{column.cite(open_dates)}, and no date shows whether the day or the month is first. Pass ",
            option("day_first", True),
            " or ",
            option("day_first", False),
            ".",
        )

    def _usual_mark(self, column: TextColumn, has_comma: bool) -> str:
        if self.origin in ("comma", "parquet") and not has_comma:
            return "."
        cell = column.cite(pc.match_substring_regex(column.values, r"\d[.,]\d"))
        if self.origin == "semicolon" or (has_comma and self.origin != "comma"):
            raise InputError(
                f"{cell}, and nothing shows whether that mark is for decimals or thousands. Pass ",
                option("decimal", "."),
                " or ",
                option("decimal", ","),
                ".",
            )
        fact = f"{cell}, read with a point for decimals and a comma for thousands."
        advice = ("If it is the other way round, pass ", option("decimal", ","), ".")
        self.notices.append(Notice(Topic.FILE, fact, advice))
        return "."

    @cached_property
    def _shared_mark(self) -> str | None:
        samples = (glimpse(column.values) for column in self.columns if not column.exact)
        numeric = (text for text in samples if count(matches(text, numbers.NUMBER)) == len(text))
        marks = {numbers.evident_mark(text) for text in numeric} - {None}
        return marks.pop() if len(marks) == 1 else None

    @cached_property
    def _shared_order(self) -> bool | None:
        texts = (column.values for column in self.columns)
        dated = (text for text in texts if 2 * count(dates.needs_order(text)) > len(text))
        orders = {dates.evident_day_first(text) for text in dated} - {None}
        return orders.pop() if len(orders) == 1 else None


def parse_text(
    name: str, column: pa.ChunkedArray, role: Literal["number", "date"]
) -> pa.ChunkedArray:
    """A text column of an in-memory table as numbers or dates. Rows count from 1 in messages."""
    values = without_missing_words(trimmed(column.cast(pa.large_string())))
    text = TextColumn(name, values, lambda row: f"row {row + 1}")
    return _force(text, role, Conventions(DataFile(name), "parquet", [text]))


def parse(column: TextColumn, conventions: Conventions) -> pa.ChunkedArray | None:
    """The column in the type of its role, or that its cells show. None if that is text."""
    if column.role:
        return _force(column, column.role, conventions)
    if conventions.file.strict:
        return _infer(column, conventions)
    noted = len(conventions.notices)
    try:
        return _infer(column, conventions)
    except InputError:
        return None
    finally:
        del conventions.notices[noted:]


def _force(column: TextColumn, role: str, conventions: Conventions) -> pa.ChunkedArray:
    """The column as numbers or dates, or an error for the first cell that is not one."""
    if role == "number":
        return _complete(column, _as_numbers(column, conventions), role)
    return _complete(column, _as_dates(column, conventions, terse=True), role)


def _infer(column: TextColumn, conventions: Conventions) -> pa.ChunkedArray | None:
    text, sample = column.values, glimpse(column.values)
    if not len(sample):
        return text.cast(pa.float64())
    if numbers.is_number(sample[0].as_py()) or count(matches(sample, numbers.NUMBER)):
        return _infer_numbers(column, conventions)
    if count(matches(sample, dates.DATE)):
        return _infer_dates(column, conventions)
    if all(count(matches(cells, f"{_TRUE}|{_FALSE}")) == filled(cells) for cells in (sample, text)):
        return matches(text, _TRUE)
    conventions.notices += note_on_units(column)
    return None


def _infer_numbers(column: TextColumn, conventions: Conventions) -> pa.ChunkedArray | None:
    text = column.values
    if numbers.is_code(text):
        return None
    plain = numbers.plain_numbers(text)
    if plain is not None and (plain.type == pa.int64() or conventions.decimal_mark(column) == "."):
        return plain
    readable = matches(text, numbers.NUMBER)
    if count(readable) == filled(text):
        return None if numbers.overflows(text) else _force(column, "number", conventions)
    if 2 * count(matches(text, dates.DATE)) > filled(text):
        return _infer_dates(column, conventions)
    conventions.notices += judge_mixture(column, readable, "number")
    return None


def _infer_dates(column: TextColumn, conventions: Conventions) -> pa.ChunkedArray | None:
    readable = matches(column.values, dates.DATE)
    if count(readable) < filled(column.values):
        conventions.notices += judge_mixture(column, readable, "date")
        return None
    parsed = _as_dates(column, conventions, terse=False)
    if 2 * filled(parsed) < filled(column.values):
        return None  # codes with the shape of a date, such as 40-47-84
    return _complete(column, parsed, "date")


def _as_numbers(column: TextColumn, conventions: Conventions) -> pa.ChunkedArray:
    distinct = pc.unique(column.values).drop_null()
    parsed = numbers.parse_numbers(distinct, conventions.decimal_mark(column))
    units = numbers.units(distinct.filter(pc.not_equal(parsed, 0)))
    if len(units) > 1:
        listed = ", ".join(unit or "none" for unit in units)
        fact = f"Column {column.name!r} mixes units ({listed}), left as written."
        conventions.notices.append(Notice(Topic.FILE, fact))
    return pa.chunked_array([parsed]).take(pc.index_in(column.values, distinct))


def _as_dates(column: TextColumn, conventions: Conventions, *, terse: bool) -> pa.ChunkedArray:
    if (parsed := dates.iso_dates(column.values)) is not None:
        return parsed
    return dates.parse_dates(column.values, day_first=conventions.day_first(column), terse=terse)


def _complete(column: TextColumn, parsed: pa.ChunkedArray, kind: str) -> pa.ChunkedArray:
    if parsed.null_count > column.values.null_count:
        raise stray_error(column, pc.and_(parsed.is_null(), column.values.is_valid()), kind)
    return parsed


def stray_error(column: TextColumn, strays: pa.ChunkedArray, kind: str) -> InputError:
    word = column.values.filter(strays)[0].as_py()[:60]
    others = f" (nor are {count(strays) - 1:,} more cells)" if count(strays) > 1 else ""
    parts: list[Part] = [
        f"{column.cite(strays)}, which is not a {kind} like the rest{others}. ",
        "Correct it, or if it means missing, pass ",
        option("missing", [word]),
        ".",
    ]
    if not column.role:
        parts += [
            " If the column holds categories, pass ",
            Option("roles", {column.name: "category"}),
            ".",
        ]
    return InputError(*parts)


def judge_mixture(column: TextColumn, readable: pa.ChunkedArray, kind: str) -> list[Notice]:
    """Refuse a damaged column of numbers or dates. Any other is text, with a note if in doubt."""
    strays = pc.invert(readable)
    values, words = column.values.filter(readable), column.values.filter(strays)
    if kind == "number" and _are_bands(values, words):
        return []
    if _is_damaged(values, words):
        raise stray_error(column, strays, kind)
    if len(values) <= len(words):
        return []
    fact = f"{column.cite(strays)} among {kind}s, so it was read as text."
    missing = option("missing", [words[0].as_py()[:60]])
    return [
        Notice(
            Topic.FILE, fact, (f"For {kind}s, name the words that mean missing with ", missing, ".")
        )
    ]


def note_on_units(column: TextColumn) -> list[Notice]:
    """A note if the column looks like measurements with their unit typed in, such as 12 kg."""
    pattern = r"^-?\d[\d.,]* ?(?P<unit>[^\d.,]{1,8})$"
    if not count(pc.match_substring_regex(column.values.drop_null()[:1], pattern)):
        return []
    units = pc.struct_field(pc.extract_regex(column.values, pattern), "unit")
    if filled(units) < filled(column.values) or _distinct(units) > 1 or _repeats(column.values):
        return []
    fact = f"{column.cite(units.is_valid())}, so it was read as text."
    return [Notice(Topic.FILE, fact, ("For numbers, move the unit to the column's name.",))]


def _are_bands(values: pa.ChunkedArray, words: pa.ChunkedArray) -> bool:
    """As in 1, 2, 3, 4+."""
    whole = count(matches(values, r"\d{1,2}")) == len(values)
    return whole and _distinct(values) <= MOST_LEVELS and count(matches(words, _BAND)) == len(words)


def _is_damaged(values: pa.ChunkedArray, words: pa.ChunkedArray) -> bool:
    if len(words) == 1:
        return len(values) >= 2
    if _repeats(values):
        return False
    if _distinct(words) <= 3:
        return len(values) > len(words) or _distinct(values) > MOST_LEVELS
    # Whole numbers beside many different words are codes, such as invoices 536379 and C536380.
    return len(values) >= 9 * len(words) and count(matches(values, r"\d+")) < len(values)


def _repeats(values: pa.ChunkedArray) -> bool:
    """Whether a few values come back again and again, as the levels of a category do."""
    return _distinct(values) <= min(MOST_LEVELS, filled(values) / 2)


def _distinct(values: pa.ChunkedArray) -> int:
    return int(pc.count_distinct(values).as_py())
