"""Each method's value at every k of a sweep."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import partial
from itertools import pairwise
from typing import TypeAlias

import numpy as np

from clustersense._clustering import families
from clustersense._clustering.axes import reduce
from clustersense._clustering.clusterers import Clusterer, Failure
from clustersense._data.sampling import bootstrap_rows, spawn_seeds
from clustersense._stats.crosstab import cross_table
from clustersense._stats.distances import shared_row_distances
from clustersense._stats.measures import Measure
from clustersense._stats.moments import moments
from clustersense._utils.arrays import Floats, Ints, Points
from clustersense._utils.workers import Workers
from clustersense._validate.sweep import Sweep, failure_warning, in_place, restarts_for
from clustersense.metrics import _internal as internal
from clustersense.metrics._pairs import adjusted_rand

RESAMPLE_ROWS = 3000
_GAP_AXES = 50

Curve: TypeAlias = dict[int, float]


@dataclass(frozen=True)
class Curves:
    """Measures a sweep. Resampling uses at most RESAMPLE_ROWS of its rows."""

    sweep: Sweep
    seed: int
    workers: Workers
    warnings: list[str] = field(default_factory=list)

    @property
    def _rows(self) -> Ints:
        return np.sort(
            np.random.default_rng(self.seed).permutation(len(self.sweep.points))[:RESAMPLE_ROWS]
        )

    def by_centroids(self) -> dict[str, Curve]:
        points = self.sweep.points
        spreads = {
            k: moments(points, c, np.bincount(c[c >= 0])) for k, c in self.sweep.fits.items()
        }
        split = {k: spread for k, spread in spreads.items() if k > 1}
        return {
            "inertia": {k: internal.inertia(spread) for k, spread in spreads.items()},
            "calinski_harabasz": {
                k: internal.calinski_harabasz(spread) for k, spread in split.items()
            },
            "davies_bouldin": {k: internal.davies_bouldin(spread) for k, spread in split.items()},
        }

    def silhouette(self, points: Points, measure: Measure) -> dict[str, Curve]:
        split = {k: codes for k, codes in self.sweep.fits.items() if k > 1}
        passes = (
            shared_row_distances(points, list(split.values()), measure, self.workers)
            if split
            else []
        )
        widths = (internal.silhouettes(distances) for distances in passes)
        return {
            "silhouette": {
                k: float(w[c >= 0].mean()) for (k, c), w in zip(split.items(), widths, strict=True)
            }
        }

    def gap(self, references: int) -> dict[str, Curve]:
        """Tibshirani, Walther and Hastie (2001), with references uniform in the principal box."""
        rows, fits = self._rows, self.sweep.fits
        points = reduce(self.sweep.points[rows], _GAP_AXES)
        task = partial(_uniform_log_inertias, points, list(fits), self.sweep.clusterer)
        outcomes = self.workers.map_fits(
            task, spawn_seeds(self.seed, references, "gap"), "Gap statistic"
        )
        self._note_failures(outcomes, "fits to reference data")
        gap, error = {}, {}
        for (k, codes), results in zip(fits.items(), zip(*outcomes, strict=True), strict=True):
            if draws := [value for value in results if not isinstance(value, Failure)]:
                own = families.log_inertia(points, np.unique(codes[rows], return_inverse=True)[1])
                gap[k] = float(np.mean(draws) - own)
                error[k] = float(np.std(draws) * np.sqrt(1 + 1 / len(draws)))
        return {"gap": gap, "gap_error": error}

    def stability(self, resamples: int) -> dict[str, Curve]:
        """The mean ARI between the clusterings of two resamples, on the rows that they share."""
        ks = [k for k in self.sweep.fits if k > 1]
        task = partial(_cluster_resample, self.sweep.points[self._rows], ks, self.sweep.clusterer)
        outcomes = self.workers.map_fits(
            task, spawn_seeds(self.seed, resamples, "sweep"), "Stability"
        )
        self._note_failures(outcomes, "fits to resamples")
        curve = {}
        for k, results in zip(ks, zip(*outcomes, strict=True), strict=True):
            fits = [codes for codes in results if not isinstance(codes, Failure)]
            if len(fits) > 1:
                curve[k] = float(
                    np.mean([adjusted_rand(cross_table(a, b)) for a, b in pairwise(fits)])
                )
        return {"stability": curve}

    def information_criteria(self) -> dict[str, Curve]:
        """Of a Gaussian mixture that starts from the sweep's own clusters."""
        rows = self._rows
        task = partial(_mixture_criteria, families.mixture_space(self.sweep.points[rows]))
        outcomes = self.workers.map_fits(
            task, [codes[rows] for codes in self.sweep.fits.values()], "Mixtures"
        )
        fitted = {k: both for k, both in zip(self.sweep.fits, outcomes, strict=True) if both}
        return {
            "bic": {k: both[0] for k, both in fitted.items()},
            "aic": {k: both[1] for k, both in fitted.items()},
        }

    def _note_failures(self, outcomes: Sequence[Sequence[object]], what: str) -> None:
        fits = [fit for outcome in outcomes for fit in outcome]
        failures = [fit for fit in fits if isinstance(fit, Failure)]
        self.warnings.extend(failure_warning(self.sweep.clusterer, failures, len(fits), what))


def _uniform_log_inertias(
    points: Floats, ks: list[int], clusterer: Clusterer, seed: int
) -> list[float | Failure]:
    uniform = np.random.default_rng(seed).uniform(
        points.min(axis=0), points.max(axis=0), points.shape
    )
    fits = clusterer.sweep(uniform, ks, seed, restarts_for(clusterer, len(points)))
    return [fit if isinstance(fit, Failure) else families.log_inertia(uniform, fit) for fit in fits]


def _cluster_resample(
    points: Floats, ks: list[int], clusterer: Clusterer, seed: int
) -> list[Ints | Failure]:
    """Codes for all the rows, with −1 for those that were not drawn."""
    rows = bootstrap_rows(len(points), seed)
    fits = clusterer.sweep(points[rows], ks, seed, restarts_for(clusterer, len(rows)))
    return [fit if isinstance(fit, Failure) else in_place(fit, rows, len(points)) for fit in fits]


def _mixture_criteria(points: Floats, codes: Ints) -> tuple[float, float] | None:
    try:
        model = families.fit_mixture(points, np.unique(codes, return_inverse=True)[1])
    except ValueError:  # too few distinct rows for a covariance
        return None
    if model.n_components > 1 and model.weights_.min() * len(points) < 2 * (points.shape[1] + 1):
        return None  # a component with so few rows fits them far too well
    return float(model.bic(points)), float(model.aic(points))
