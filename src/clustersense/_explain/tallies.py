"""What is needed of all the rows, beyond the features' bins: the outcomes' bins, and every mean."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Self

from clustersense._data.dataset import Dataset
from clustersense._data.rows import Rows, add_each
from clustersense._data.table import Table
from clustersense._explain.markers import Amounts, amount_sums
from clustersense._explain.rare_levels import mask_profile
from clustersense._stats.bins import Bins, fit_bins
from clustersense._stats.means import Means, pivot_of, weighted_sums
from clustersense._utils.arrays import Floats
from clustersense.metrics._jsd import Profile


@dataclass(frozen=True)
class Tallies:
    outcomes: Profile | None
    means: Mapping[str, Means]  # of each dense column of numbers or dates
    amounts: Amounts  # of every feature

    @classmethod
    def of(cls, dataset: Dataset, bins: Bins, *, with_means: bool) -> Self:
        """Means can wait if all the rows are kept."""
        table, k = dataset.rows.outcomes, dataset.partition.k
        outcome_bins = None if table is None else fit_bins(table)
        dense = bins.features[: len(dataset.rows.table.columns)]
        features = [*dense, *(outcome_bins.features if outcome_bins else ())]
        pivots = {
            feature.name: pivot_of(feature.edges)
            for feature in features
            if with_means and not feature.has_levels
        }

        def sums(rows: Rows) -> list[Floats]:
            about_pivots = (
                weighted_sums(rows.column(name).numbers() - pivot, rows.codes, rows.weights, k)
                for name, pivot in pivots.items()
            )
            return [amount_sums(rows, k), *about_pivots]

        outcomes, (amounts, *totals) = dataset.together(
            lambda: (
                outcome_bins and mask_profile(Profile.in_bins(dataset, outcome_bins, _outcomes))
            ),
            lambda: dataset.chunks.total(sums, add_each),
        )
        return cls(
            outcomes,
            {name: Means(own, pivots[name]) for name, own in zip(pivots, totals, strict=True)},
            Amounts.of(amounts, bins, is_of_cells=dataset.source.layer is not None),
        )


def _outcomes(rows: Rows) -> Table:
    assert rows.outcomes is not None
    return rows.outcomes
