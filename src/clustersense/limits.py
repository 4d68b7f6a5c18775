"""Sizes past which input is refused. docs/limits.md gives the reason for each."""

MAX_TABLE_COLUMNS = 100_000
MAX_UNPACKED_BYTES = 4 * 2**30
