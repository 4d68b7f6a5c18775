"""SQL that is true of the user's table: how it stores each column, and how a database reads that.

Only `dialects` and `values` import sqlglot, so import them when SQL is first printed.
"""
