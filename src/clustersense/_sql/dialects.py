"""The names of databases, and printing for one of them."""

from typing import TypeAlias

from sqlglot import exp
from sqlglot.dialects.dialect import Dialects

from clustersense._utils.errors import unknown_name

# None is the portable form, which keeps to what SQLite, DuckDB and PostgreSQL all read.
Dialect: TypeAlias = str | None

_NOT_SQL = {"", "dax", "prql", "tableau"}


def check_dialect(name: object) -> str:
    known = [dialect.value for dialect in Dialects if dialect.value not in _NOT_SQL]
    if not isinstance(name, str) or name.lower() not in known:
        raise unknown_name("dialect", name, known)
    return name.lower()


def printed(tree: exp.Condition, dialect: Dialect) -> str:
    return tree.sql(dialect or "postgres")
