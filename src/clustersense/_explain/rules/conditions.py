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
            wanted = (
                [column.levels.index(level) for level in self.value]
                if column.is_category
                else self.value
            )
            hits = np.isin(column.values, wanted) == (self.test == "in")
        else:
            hits = (column.numbers() >= self.value) == (self.test == ">=")
        return np.where(missing, self.or_missing, hits)

    @property
    def words(self) -> str:
        if self.test == "contains":
            return f"{self.column} contains “{self.value}”"
        if self.test in ("missing", "present"):
            return f"{self.column} is {'missing' if self.test == 'missing' else 'not missing'}"
        return f"{self.column} is {self._comparison()}{' or missing' if self.or_missing else ''}"

    def _comparison(self) -> str:
        if self.test in ("in", "not in"):
            names = [
                f"“{words.level_name(v)}”" if isinstance(v, str) else _literal(v)
                for v in self.value
            ]
            return f"{'' if self.test == 'in' else 'known and not '}{words.listing(names, conjunction='or')}"
        if self.is_date:
            return f"{'on or after' if self.test == '>=' else 'before'} {_date(self.value)}"
        return f"{'at least' if self.test == '>=' else 'below'} {words.number(self.value, 15)}"

    @property
    def sql(self) -> str:
        name = '"' + self.column.replace('"', '""') + '"'
        if self.test == "contains":
            return f"LOWER({name}) LIKE {_literal(f'%{self.value}%')}"
        if self.test in ("missing", "present"):
            return f"{name} IS {'NULL' if self.test == 'missing' else 'NOT NULL'}"
        if self.test not in ("in", "not in"):
            test = (
                f"{name} {self.test} {_literal(_date(self.value) if self.is_date else self.value)}"
            )
        elif len(self.value) == 1:
            test = f"{name} {'=' if self.test == 'in' else '<>'} {_literal(self.value[0])}"
        else:
            test = f"{name} {self.test.upper()} ({', '.join(map(_literal, self.value))})"
        return f"({test} OR {name} IS NULL)" if self.or_missing else test


def _literal(value: Level) -> str:
    if isinstance(value, str):
        return "'" + value.replace("'", "''") + "'"
    return str(value).upper() if isinstance(value, bool) else repr(value).removesuffix(".0")


def _date(seconds: float) -> str:
    return words.moment(seconds).isoformat(" ", "seconds").removesuffix(" 00:00:00")
