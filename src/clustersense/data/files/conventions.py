"""Settling 1.234 and 01/02/2024: by the column, the user's options, or the other columns."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property

import pyarrow.compute as pc

from clustersense.data.files import dates, numbers
from clustersense.data.files.cells import TextColumn, count, glimpse, matches
from clustersense.data.files.options import DataFile, option
from clustersense.errors import InputError


@dataclass
class Conventions:
    """How one table writes its numbers and dates, and what the user should hear about it."""

    file: DataFile
    origin: str
    columns: Sequence[TextColumn]
    notes: list[str] = field(default_factory=list)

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
            f"{column.cite(open_dates)}, and no date shows whether the day or the month is first. "
            "Pass --day-first or --month-first (in Python: DataFile(day_first=True) or False)."
        )

    def _usual_mark(self, column: TextColumn, has_comma: bool) -> str:
        if self.origin in ("comma", "parquet") and not has_comma:
            return "."
        cell = column.cite(pc.match_substring_regex(column.values, r"\d[.,]\d"))
        if self.origin == "semicolon" or (has_comma and self.origin != "comma"):
            raise InputError(
                f"{cell}, and nothing shows whether that mark is for decimals or thousands. "
                f"Pass --decimal . or {option('decimal', ',')}."
            )
        self.notes.append(
            f"{cell}, read with a point for decimals and a comma for thousands. "
            f"If it is the other way round, pass {option('decimal', ',')}."
        )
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
