"""Free text as features: which words each row contains."""

from collections.abc import Mapping

import numpy as np
import pyarrow as pa
from scipy import sparse

from clustersense import _defaults as defaults
from clustersense._data.table import SparseColumns, Term
from clustersense._utils.arrays import Points
from clustersense._utils.errors import InputError
from clustersense._utils.notices import Option

_WORD = r"(?u)[^\W_]{2,}"


def read_terms(texts: Mapping[str, pa.ChunkedArray]) -> SparseColumns:
    """Words of two or more letters, in lower case, less the commonest English ones."""
    from sklearn.feature_extraction.text import CountVectorizer

    terms: list[Term] = []
    blocks = []
    for column, cells in texts.items():
        finder = CountVectorizer(
            binary=True,
            token_pattern=_WORD,
            stop_words="english",
            min_df=defaults.LEAST_TERM_ROWS,
            max_features=defaults.MOST_TERMS,
        )
        try:
            blocks.append(finder.fit_transform(cells.fill_null("").to_pylist()))
        except ValueError:
            raise InputError(
                f"Column {column!r} has no word that occurs in {defaults.LEAST_TERM_ROWS} rows. Leave it out of ",
                Option("text"),
                ".",
            ) from None
        terms += [Term(word, column) for word in finder.get_feature_names_out()]
    by_name = {term.name: term for term in terms}
    matrix = sparse.csr_array(sparse.hstack(blocks), dtype=np.float64)
    return SparseColumns(tuple(by_name), "term", matrix, by_name)


def term_space(terms: SparseColumns) -> Points:
    """TF-IDF at unit length, for a table that has nothing but text."""
    from sklearn.feature_extraction.text import TfidfTransformer

    return sparse.csr_array(TfidfTransformer().fit_transform(terms.matrix))
