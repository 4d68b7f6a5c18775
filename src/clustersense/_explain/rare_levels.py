"""A level or a word that only a few rows hold can point to a person, so it is never named."""

from dataclasses import replace

import numpy as np

from clustersense import _defaults as defaults
from clustersense._data.dataset import Dataset
from clustersense._data.table import Column, Level
from clustersense._stats.bins import FeatureBins
from clustersense._utils.arrays import Ints
from clustersense._utils.errors import InputError
from clustersense.metrics._jsd import Profile

RARE = "(a rare value)"  # stands in for the name


def masked(column: Column | FeatureBins, counts: Ints) -> tuple[Level, ...]:
    """True and false say nothing that the column's name does not, nor does a step that nobody chose."""
    is_safe = (counts >= defaults.LEAST_NAMED_ROWS) | ((counts == 0) & (column.kind == "ordinal"))
    return tuple(
        level if safe or isinstance(level, bool) else RARE
        for level, safe in zip(column.levels, is_safe.tolist(), strict=True)
    )


def level_counts(column: Column) -> Ints:
    return np.bincount(column.values + 1, minlength=len(column.levels) + 1)[1:]


def rare_bins(feature: FeatureBins) -> list[int]:
    return [bin_ for bin_, level in enumerate(feature.levels, 1) if level == RARE]


def mask_profile(profile: Profile, totals: Ints | None = None) -> Profile:
    """Each level keeps its bin, so no score changes. `totals` are the rows that count, per bin."""
    totals = profile.totals if totals is None else totals
    features = list(profile.bins.features)
    for at, feature in enumerate(features):
        if feature.has_levels:
            counts = totals[profile.bins.span(at)][1:]
            features[at] = replace(feature, levels=masked(feature, counts))
    return replace(profile, bins=replace(profile.bins, features=tuple(features)))


def without_rare_words(dataset: Dataset) -> Dataset:
    """A word has no name but itself, so a rare one is left out. Distances are already fixed."""
    table = dataset.rows.table
    if table.sparse is None or not table.sparse.terms:
        return dataset
    rows_with_word = np.diff(table.sparse.by_column.indptr)
    is_rare = rows_with_word < defaults.LEAST_NAMED_ROWS
    rare = {table.sparse.names[at] for at in np.flatnonzero(is_rare)}
    kept = table.select(name for name in table.names if name not in rare)
    if not kept.names:
        raise InputError(
            f"No word occurs in {defaults.LEAST_NAMED_ROWS} rows, and there is no other feature."
        )
    return replace(dataset, rows=replace(dataset.rows, table=kept))
