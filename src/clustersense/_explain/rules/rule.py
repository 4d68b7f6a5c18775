"""Fit a cluster's rule on some rows, and measure it on the others."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import pairwise

import numpy as np

from clustersense._data.rows import Rows
from clustersense._data.sample import Sample
from clustersense._explain.rules.beam_search import Search
from clustersense._explain.rules.candidates import conditions_on
from clustersense._explain.rules.conditions import Condition
from clustersense._stats.inference import wilson
from clustersense._utils.arrays import Flags

MOST_FEATURES = 30
_FITTING_ROWS = 1500  # on each side


@dataclass(frozen=True)
class Rule:
    words: str
    sql: str
    """A condition for a WHERE clause, in standard SQL."""
    precision: float
    """Of the held-out rows that it matches, the share that are in the cluster."""
    coverage: float
    """Of the cluster's held-out rows, the share that it matches."""
    precision_interval: tuple[float, float] = field(repr=False)
    coverage_interval: tuple[float, float] = field(repr=False)
    features: tuple[str, ...] = field(repr=False)
    is_informative: bool = field(repr=False)
    """Whether it is clearly more precise than picking rows at random."""


def held_out_rows(sample: Sample) -> Flags:
    """Three rows in five of every cluster: four conditions need fewer rows to fit than to measure."""
    order = sample.shuffled
    codes = sample.dataset.rows.codes[order]
    by_cluster = np.argsort(codes, kind="stable")
    place = np.arange(len(order)) - np.searchsorted(codes[by_cluster], codes[by_cluster])
    held_out = np.empty(len(order), dtype=bool)
    held_out[order[by_cluster]] = ~np.isin(place % 5, (0, 2))
    return held_out


def find_rule(sample: Sample, held_out: Flags, cluster: int, features: Sequence[str]) -> Rule:
    rows, weights = sample.dataset.rows, sample.weights
    inside, fitting = rows.codes == cluster, sample.shuffled[~held_out[sample.shuffled]]
    own, others = (
        fitting[inside[fitting]][:_FITTING_ROWS],
        fitting[~inside[fitting]][:_FITTING_ROWS],
    )
    terms: list[list[Condition]] = []
    if len(others):
        odds = weights[~inside].sum() / weights[inside].sum()
        terms = _fit(
            rows.take(np.append(own, others)), len(own), odds * len(own) / len(others), features
        )
    matched = (
        np.any([np.all([c.matches(rows) for c in term], axis=0) for term in terms], axis=0)
        if terms
        else inside | True
    )
    hits, picked, members = (rows_ & held_out for rows_ in (matched & inside, matched, inside))
    precision = float(weights[hits].sum() / weights[picked].sum()) if picked.any() else np.nan
    precision_interval = wilson(np.nan_to_num(precision) * picked.sum(), picked.sum())
    return Rule(
        words=", or else ".join(" and ".join(c.words for c in term) for term in terms) or "any row",
        sql=_sql(terms),
        precision=precision,
        coverage=float(hits.sum() / members.sum()) if members.any() else np.nan,
        precision_interval=precision_interval,
        coverage_interval=wilson(hits.sum(), members.sum()),
        features=tuple(dict.fromkeys(c.column for term in terms for c in term)),
        is_informative=bool(precision_interval[0] > weights[inside].sum() / weights.sum() + 0.05),
    )


def _fit(
    rows: Rows, n_inside: int, outside_weight: float, features: Sequence[str]
) -> list[list[Condition]]:
    """The cluster's rows come first."""
    inside = np.arange(len(rows)) < n_inside
    menus = [menu for name in features if (menu := conditions_on(rows.table[name], inside))]
    conditions = [condition for menu in menus for condition in menu]
    if not conditions:
        return []
    matches = np.array([condition.matches(rows) for condition in conditions])
    terms = Search.of(matches, inside, outside_weight).best_rule(
        _halving(matches, [len(menu) for menu in menus])
    )
    order = {name: at for at, name in enumerate(features)}
    return [
        sorted(
            (conditions[c] for c in term), key=lambda c: (order.get(c.column, 0), c.test != ">=")
        )
        for term in terms
    ]


def _halving(matches: Flags, menu_sizes: Sequence[int]) -> list[int]:
    """For each feature, the condition that comes nearest to halving the rows."""
    imbalance, starts = np.abs(matches.mean(axis=1) - 0.5), np.cumsum([0, *menu_sizes])
    return [int(start + imbalance[start:stop].argmin()) for start, stop in pairwise(starts)]


def _sql(terms: Sequence[Sequence[Condition]]) -> str:
    """An OR goes in brackets, so that the whole can be joined to other conditions."""
    parts = [" AND ".join(condition.sql for condition in term) for term in terms]
    return f"(({') OR ('.join(parts)}))" if len(parts) > 1 else "".join(parts) or "1 = 1"
