"""Is this a table of counts: genes in cells, words in texts, goods in baskets?

Nearly every cluster then lacks most things, so what it has is what describes it.
"""

import numpy as np

from clustersense import _defaults as defaults
from clustersense._data.sources import Source
from clustersense._data.table import Table


def holds_counts(table: Table, source: Source) -> bool:
    """Counts may have been normalised, so they need not be whole. An AnnData's may even be scaled."""
    if source.layer:
        return True
    if table.sparse:
        is_wide = len(table.names) >= defaults.COUNTS_LEAST_SPARSE_COLUMNS
        return is_wide and bool(np.fmin.reduce(table.sparse.matrix.data, initial=0) >= 0)
    numbers = [column.values for column in table.columns if column.kind == "number"]
    if len(numbers) < defaults.COUNTS_LEAST_COLUMNS:
        return False
    zeros = 0
    for values in numbers:
        if np.fmin.reduce(values) < 0:
            return False
        zeros += int(np.count_nonzero(values == 0))
    return zeros >= defaults.COUNTS_LEAST_ZEROS * table.n_rows * len(table.columns)
