"""One condition: the rows that it matches, and how it reads in words and in SQL.

A missing value fails every condition that does not say "or missing", as NULL does in SQL.
"""

from dataclasses import dataclass
from typing import Any, Literal, TypeAlias

import numpy as np
import pyarrow.compute as pc

from clustersense._data.rows import Rows
from clustersense._data.table import Level
from clustersense._utils import words
from clustersense._utils.arrays import Flags

Test: TypeAlias = Literal[">=", "<", "in", "not in", "missing", "present", "contains"]


@dataclass(frozen=True)
class Condition:
    column: str
    test: Test
    value: Any = None  # a threshold, a tuple of levels, or a word
    or_missing: bool = False
    is_date: bool = False

    def matches(self, rows: Rows) -> Flags:
        if self.test == "contains":  # as SQL's LOWER and LIKE do, and unlike a search for the word
            found = pc.match_substring(pc.ascii_lower(rows.texts[self.column]), self.value)
            return np.asarray(found.fill_null(False).to_numpy())
        column = rows.table[self.column]
        missing = column.missing()
        if self.test in ("missing", "present"):
            return missing if self.test == "missing" else ~missing
        if self.test in ("in", "not in"):
            wanted = self.value
            if column.has_levels:
                wanted = [column.levels.index(level) for level in self.value]
            hits = np.isin(column.values, wanted) == (self.test == "in")
        else:
            hits = (column.numbers() >= self.value) == (self.test == ">=")
        return np.where(missing, self.or_missing, hits)

    @property
    def words(self) -> str:
        if self.test == "contains":
            return f"{self.column} contains “{self.value}”"
        if self.test == "missing":
            return f"{self.column} is missing"
        if self.test == "present":
            return f"{self.column} is not missing"
        comparison = f"{self.column} is {self._in_words()}"
        return f"{comparison} or missing" if self.or_missing else comparison

    def _in_words(self) -> str:
        if self.test in ("in", "not in"):
            levels = words.listing([_spoken(level) for level in self.value], conjunction="or")
            return levels if self.test == "in" else f"known and not {levels}"
        if self.is_date:
            day = _date(self.value)
            return f"on or after {day}" if self.test == ">=" else f"before {day}"
        amount = words.number(self.value, 15)
        return f"at least {amount}" if self.test == ">=" else f"below {amount}"

    @property
    def sql(self) -> str:
        name = '"' + self.column.replace('"', '""') + '"'
        if self.test == "contains":
            return f"LOWER({name}) LIKE {_literal(f'%{self.value}%')}"
        if self.test == "missing":
            return f"{name} IS NULL"
        if self.test == "present":
            return f"{name} IS NOT NULL"
        comparison = f"{name} {self._in_sql()}"
        return f"({comparison} OR {name} IS NULL)" if self.or_missing else comparison

    def _in_sql(self) -> str:
        if self.test not in ("in", "not in"):
            threshold = _date(self.value) if self.is_date else self.value
            return f"{self.test} {_literal(threshold)}"
        if len(self.value) == 1:
            operator = "=" if self.test == "in" else "<>"
            return f"{operator} {_literal(self.value[0])}"
        return f"{self.test.upper()} ({', '.join(map(_literal, self.value))})"


def _spoken(level: Level) -> str:
    return f"“{words.level_name(level)}”" if isinstance(level, str) else _literal(level)


def _literal(value: Level) -> str:
    if isinstance(value, str):
        return "'" + value.replace("'", "''") + "'"
    return str(value).upper() if isinstance(value, bool) else repr(value).removesuffix(".0")


def _date(seconds: float) -> str:
    return words.moment(seconds).isoformat(" ", "seconds").removesuffix(" 00:00:00")
