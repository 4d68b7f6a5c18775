"""scikit-learn-style functions that compare two labelings, by position."""

import math
from numbers import Real
from typing import Any

import numpy as np
from scipy import sparse

from clustersense._data.checks import as_points, check_length
from clustersense._data.labels import strict_codes
from clustersense._stats.crosstab import CrossTable, cross_table
from clustersense._utils.arrays import Ints
from clustersense._utils.errors import InputError
from clustersense._utils.workers import Workers
from clustersense.metrics import _information as information
from clustersense.metrics import _pairs as pairs

_SMALL_LABEL = 1024


def _codes(labels: Any, argument: str) -> tuple[Ints, int]:
    """Small whole numbers are their own codes: an unused one only leaves an empty line."""
    if type(labels) is np.ndarray and labels.ndim == 1 and labels.dtype in (np.int32, np.int64):
        largest = int(labels.view(f"u{labels.itemsize}").max(initial=0))  # a negative reads as huge
        if largest < _SMALL_LABEL:
            return labels, largest + 1
    return strict_codes(labels, argument)


def _table(labels_true: Any, labels_pred: Any) -> CrossTable:
    reference, height = _codes(labels_true, "labels_true")
    clustering, width = _codes(labels_pred, "labels_pred")
    check_length("labels_pred", len(clustering), len(reference), of="labels_true")
    return cross_table(reference, clustering, (height, width), Workers())


def rand_score(labels_true: Any, labels_pred: Any) -> float:
    """The share of pairs of rows that both labelings join or both separate. 0 to 1."""
    return pairs.rand(_table(labels_true, labels_pred))


def adjusted_rand_score(labels_true: Any, labels_pred: Any) -> float:
    """The Rand index corrected for chance: 1 for equal labelings, about 0 for unrelated ones."""
    return pairs.adjusted_rand(_table(labels_true, labels_pred))


def fowlkes_mallows_score(labels_true: Any, labels_pred: Any) -> float:
    """The geometric mean of pairwise precision and recall. 0 to 1."""
    return pairs.fowlkes_mallows(_table(labels_true, labels_pred))


def pairwise_f_score(labels_true: Any, labels_pred: Any) -> float:
    """The harmonic mean of pairwise precision and recall. 0 to 1."""
    return pairs.pairwise_f(_table(labels_true, labels_pred))


def purity_score(labels_true: Any, labels_pred: Any) -> float:
    """The share of rows that have their cluster's commonest true label. 0 to 1."""
    return pairs.purity(_table(labels_true, labels_pred))


def mutual_info_score(labels_true: Any, labels_pred: Any, *, contingency: Any = None) -> float:
    """The information that two labelings share, in nats. `contingency` replaces the labels."""
    if contingency is None:
        return information.mutual_information(_table(labels_true, labels_pred))
    cells = sparse.coo_array(as_points(contingency, "contingency"))
    cells.eliminate_zeros()
    if (cells.data < 0).any() or (cells.data % 1).any():
        raise InputError("contingency must hold counts: whole numbers, 0 or more.")
    table = CrossTable(cells.row, cells.col, cells.data.astype(np.int64), cells.shape)
    return information.mutual_information(table)


def normalized_mutual_info_score(
    labels_true: Any, labels_pred: Any, *, average_method: str = "arithmetic"
) -> float:
    """Mutual information over the mean of the two entropies. 0 to 1."""
    table = _table(labels_true, labels_pred)
    return information.normalized_mutual_information(table, average_method)


def adjusted_mutual_info_score(
    labels_true: Any, labels_pred: Any, *, average_method: str = "arithmetic"
) -> float:
    """Mutual information corrected for chance: 1 for equal labelings, about 0 for unrelated."""
    return information.adjusted_mutual_information(_table(labels_true, labels_pred), average_method)


def homogeneity_score(labels_true: Any, labels_pred: Any) -> float:
    """How far each cluster holds just one true class. 0 to 1."""
    return information.homogeneity(_table(labels_true, labels_pred))


def completeness_score(labels_true: Any, labels_pred: Any) -> float:
    """How far each true class stays in one cluster. 0 to 1."""
    return information.completeness(_table(labels_true, labels_pred))


def v_measure_score(labels_true: Any, labels_pred: Any, *, beta: float = 1.0) -> float:
    """The harmonic mean of homogeneity and completeness; `beta` above 1 favours completeness."""
    return homogeneity_completeness_v_measure(labels_true, labels_pred, beta=beta)[2]


def homogeneity_completeness_v_measure(
    labels_true: Any, labels_pred: Any, *, beta: float = 1.0
) -> tuple[float, float, float]:
    """All three from one cross-table."""
    if not (isinstance(beta, Real) and 0 <= float(beta) < math.inf):
        raise InputError(f"beta must be 0 or more; got {beta!r}.")
    table = _table(labels_true, labels_pred)
    v_measure = information.v_measure(table, beta)
    return information.homogeneity(table), information.completeness(table), v_measure


def variation_of_information(labels_true: Any, labels_pred: Any) -> float:
    """The information lost and gained between two labelings, in nats. 0 if they are equal."""
    return information.variation_of_information(_table(labels_true, labels_pred))
