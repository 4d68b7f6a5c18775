"""Which columns count for no distance when segments are looked for."""

from clustersense import _defaults as defaults
from clustersense._data.dataset import Dataset
from clustersense._spaces.axes import reduce
from clustersense._spaces.derived import derived_columns
from clustersense._spaces.scaled import ScaledSpace
from clustersense._spaces.smoothing import Smoothed, distinct_rows, smooth
from clustersense._spaces.valleys import valley_chance


def columns_to_leave_out(space: ScaledSpace, dataset: Dataset) -> dict[str, str]:
    """Each with the reason. The seed plays no part. A column that the user named is never unrelated."""
    if (
        dataset.rows.table.without_terms().sparse
        or len(space.columns) > defaults.RELATED_MOST_COLUMNS
    ):
        return {}
    sample = dataset.rows.take(dataset.shuffled_positions(defaults.SMOOTHED_ROWS, seed=0))
    sample = sample.take(distinct_rows(space, sample))
    reasons = derived_columns(sample.table.select(space.columns), sums=not space.kind.keeps_units)
    if dataset.features is not None or len(space.columns) - len(reasons) < 3:
        return reasons
    smoothed = smooth(space, sample, seed=0)
    if not _shows_something(smoothed):
        return reasons
    unrelated = [
        name
        for name, kept in zip(smoothed.measurements.names, smoothed.informative, strict=True)
        if not kept
    ]
    return reasons | dict.fromkeys(unrelated, "unrelated to the other columns")


def _shows_something(smoothed: Smoothed) -> bool:
    """Whether the related columns are worth losing the others for. One correlated pair is not."""
    if smoothed.informative.all():
        return False
    if smoothed.n_clearly_related >= defaults.LEAST_RELATED_COLUMNS:
        return True
    axes = reduce(smoothed.columns[:, smoothed.informative], defaults.VALLEY_TEST_AXES)
    chances = [*smoothed.valley_chances.values(), *map(valley_chance, axes.T)]
    return min(chances) * len(chances) < defaults.RELATED_CHANCE
