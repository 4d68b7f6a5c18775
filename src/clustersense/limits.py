"""Sizes past which input is refused. docs/limits.md gives the reason for each."""

MAX_TABLE_COLUMNS = 100_000
MAX_UNPACKED_BYTES = 4 * 2**30
MAX_MAGNITUDE = 1e100
MAX_CLUSTERS = 10_000
MAX_BIN_COUNTS = 500_000_000
MAX_PRECOMPUTED_ROWS = 100_000
MAX_K_VALUES = 200
