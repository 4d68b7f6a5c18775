"""Free text as features: which words each row contains."""

from collections.abc import Mapping

import numpy as np
import pyarrow as pa
from scipy import sparse

from clustersense.arrays import Points
from clustersense.data.table import SparseColumns
from clustersense.errors import InputError

MOST_TERMS = 50_000
_LEAST_ROWS = 3
_WORD = r"(?u)[^\W_]{2,}"


def term_name(term: str, column: str) -> str:
    return f"“{term}” in {column}"


def split_term_name(name: str) -> tuple[str, str]:
    term, _, column = name.removeprefix("“").partition("” in ")
    return term, column


def read_terms(texts: Mapping[str, pa.ChunkedArray]) -> SparseColumns:
    """Words of two or more letters, in lower case, less the commonest English ones."""
    from sklearn.feature_extraction.text import CountVectorizer

    names, blocks = [], []
    for column, cells in texts.items():
        finder = CountVectorizer(
            binary=True,
            token_pattern=_WORD,
            stop_words="english",
            min_df=_LEAST_ROWS,
            max_features=MOST_TERMS,
        )
        try:
            blocks.append(finder.fit_transform(cells.fill_null("").to_pylist()))
        except ValueError:
            raise InputError(
                f"Column {column!r} has no word that occurs in {_LEAST_ROWS} rows. Leave it out of text=."
            ) from None
        names += [term_name(term, column) for term in finder.get_feature_names_out()]
    return SparseColumns(
        tuple(names), "term", sparse.csr_array(sparse.hstack(blocks), dtype=np.float64)
    )


def term_space(terms: SparseColumns) -> Points:
    """TF-IDF at unit length, for a table that has nothing but text."""
    from sklearn.feature_extraction.text import TfidfTransformer

    return sparse.csr_array(TfidfTransformer().fit_transform(terms.matrix))
