"""Does this table have natural groups, beyond what its skew, correlations and categories give?"""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any, NamedTuple, Unpack

import numpy as np
from scipy import stats

from clustersense._clustering.axes import reduce
from clustersense._clustering.clusterers import KMEANS, Clusterer, Failure, as_clusterer
from clustersense._clustering.families import log_inertia
from clustersense._clustering.search import GroupSearch
from clustersense._clustering.smoothed import SmoothedSample
from clustersense._clustering.valleys import LEAST_VALUES, valley_chance
from clustersense._data.checks import whole_number
from clustersense._data.sampling import spawn_seeds
from clustersense._load import Options, load_anywhere
from clustersense._results.result import Basis, FrozenMap, TableResult
from clustersense._utils import words
from clustersense._utils.arrays import Floats
from clustersense._utils.notices import Notice, Topic
from clustersense._utils.threads import fitting
from clustersense._utils.workers import Workers
from clustersense._validate.copula import Copula

LEVEL = 0.05
REFERENCES = 19
_SHARES = {"valley": 0.3, "tightness": 0.1, "borders": 0.6}  # of the level; the last sees most
_DECISIVE = 1e-3  # no further test could change the answer, so none is run
_TIGHTNESS_ROWS = 1000
_TIGHTNESS_COLUMNS = 60
_TIGHTNESS_KS = (2, 3, 5, 8)
_LEAST_TIGHTNESS = 0.05  # no real table is exactly a copula, and a near miss is not a group


class Test(NamedTuple):
    name: str
    p_value: float
    finding: str
    failures: tuple[str, ...] = ()


@dataclass(frozen=True, kw_only=True, repr=False, eq=False)
class Structure(TableResult):
    found: bool
    p_value: float
    """For all the tests together."""
    tests: Mapping[str, float]
    """Each test's own p-value. Later tests are skipped once one is decisive."""
    evidence: tuple[str, ...]
    """What the tests saw, in words."""
    rows_used: int

    def _fields(self) -> dict[str, Any]:
        return {
            name: getattr(self, name)
            for name in ("found", "p_value", "tests", "evidence", "rows_used")
        }

    def _columns(self) -> dict[str, Sequence[Any]]:
        return {
            "test": list(self.tests),
            "p_value": list(self.tests.values()),
            "finding": self.evidence,
        }


def check_structure(
    data: Any, *, clusterer: Any = None, references: int = REFERENCES, **options: Unpack[Options]
) -> Structure:
    """Does this table have natural groups at all?

    `clusterer`, k-means by default, clusters the table and `references` look-alikes of it.
    """
    chosen, references = (
        as_clusterer(clusterer, needs_k=True),
        whole_number("references", references, 5),
    )
    return find_structure(GroupSearch(load_anywhere(data, **options)), chosen, references)


def find_structure(
    survey: GroupSearch, clusterer: Clusterer = KMEANS, references: int = REFERENCES
) -> Structure:
    dataset, cloud, tests = survey.dataset, survey.cloud, []
    with fitting():
        for test in _tests(survey, clusterer, references):
            tests.append(test)
            if test.p_value / _SHARES[test.name] < _DECISIVE:
                break
    p_value = min([1.0, *(test.p_value / _SHARES[test.name] for test in tests)])
    too_few = (
        [] if tests else [f"Fewer than {LEAST_VALUES} rows are too few to show any structure."]
    )
    return Structure(
        found=p_value <= LEVEL,
        p_value=p_value,
        tests=FrozenMap((test.name, test.p_value) for test in tests),
        evidence=tuple(test.finding for test in tests),
        rows_used=len(cloud.positions),
        basis=Basis.of(dataset),
        notices=(
            *dataset.notices,
            *(Notice(Topic.STRUCTURE, fact) for fact in too_few),
            *(Notice(Topic.FAILED_FIT, failure) for test in tests for failure in test.failures),
        ),
        library=dataset.source.library,
    )


def _tests(survey: GroupSearch, clusterer: Clusterer, references: int) -> Iterator[Test]:
    """The cheapest first."""
    dataset, cloud = survey.dataset, survey.cloud
    if len(cloud.positions) >= LEAST_VALUES:
        yield _valley_test(cloud)
        yield _tightness_test(
            cloud, clusterer, spawn_seeds(dataset.seed, references + 1, "copula"), dataset.workers
        )
        yield _border_test(survey.ranking.chance)


def _border_test(chance: float) -> Test:
    """Rings, curves and many small clusters show in the borders of the pool's best candidates."""
    how = "clearer than" if _is_significant("borders", chance) else "no clearer than"
    return Test(
        "borders",
        chance,
        f"Its best clusterings have borders {how} those in tables with no groups.",
    )


def _is_significant(test: str, p_value: float) -> bool:
    return p_value <= _SHARES[test] * LEVEL


def _valley_test(cloud: SmoothedSample) -> Test:
    """Look along each column, and along the main axes for groups that no single column shows."""
    chances = {repr(name): chance for name, chance in cloud.valley_chances.items()}
    n_places = [len(chances), min(3, cloud.points.shape[1])]
    p_values = {name: 2 * n_places[0] * chance for name, chance in chances.items()}
    axis_chance = min(valley_chance(axis) for axis in cloud.points.T[: n_places[1]])
    p_values["a combination of columns"] = 2 * n_places[1] * axis_chance
    place = min(p_values, key=p_values.__getitem__)
    if not _is_significant("valley", p_values[place]):
        return Test("valley", min(1.0, p_values[place]), "No column splits into separate humps.")
    return Test("valley", p_values[place], f"The rows fall into separate humps along {place}.")


def _tightness_test(
    cloud: SmoothedSample, clusterer: Clusterer, seeds: list[int], workers: Workers
) -> Test:
    """Are the table's clusters tighter than those of look-alikes that have no groups?"""
    rows = slice(_TIGHTNESS_ROWS), cloud.informative
    measured, smoothed = cloud.measurements.values[rows], cloud.columns[rows]
    if smoothed.shape[1] > _TIGHTNESS_COLUMNS:
        measured = smoothed = cloud.points[:_TIGHTNESS_ROWS]
    ks = [k for k in _TIGHTNESS_KS if 4 * k <= len(smoothed)]
    task = partial(_log_inertias, smoothed, Copula.of(measured, smoothed), clusterer, ks)
    outcomes = workers.map_fits(task, list(enumerate(seeds)), "Clustering look-alike tables")
    observed, *references = np.array([values for values, _ in outcomes])
    reasons = [reason for _, own in outcomes for reason in own]
    failures = (
        (f"{clusterer.name} failed in {words.count(len(reasons), 'fit')}: {reasons[0]}",)
        if reasons
        else ()
    )
    chance, excess = _chance_of_tightness(observed, np.array(references))
    if _is_significant("tightness", chance):
        margin = words.percent(-np.expm1(-excess))
        finding = (
            f"Its clusters are {margin} tighter than those of look-alike tables with no groups."
        )
    else:
        finding = "Its clusters are about as loose as those of look-alike tables with no groups."
    return Test("tightness", chance, finding, failures)


def _log_inertias(
    real: Floats, copula: Copula, clusterer: Clusterer, ks: list[int], task: tuple[int, int]
) -> tuple[list[float], list[str]]:
    """Task 0 is the table itself."""
    number, seed = task
    points = copula.draw(seed) if number else real
    fits = clusterer.sweep(reduce(points, 20), ks, seed)
    values = [np.nan if isinstance(fit, Failure) else log_inertia(points, fit) for fit in fits]
    return values, [fit.reason for fit in fits if isinstance(fit, Failure)]


def _chance_of_tightness(observed: Floats, references: Floats) -> tuple[float, float]:
    """The best k's one-sided prediction test, allowing for the number of k, and its excess."""
    best = 1.0, 0.0
    for value, column in zip(observed, references.T, strict=True):
        draws = column[~np.isnan(column)]
        if len(draws) >= 3 and not np.isnan(value):
            spread = draws.std(ddof=1) * np.sqrt(1 + 1 / len(draws)) + 1e-9
            score = (draws.mean() - value - _LEAST_TIGHTNESS) / spread
            best = min(
                best,
                (
                    len(observed) * float(stats.t.sf(score, len(draws) - 1)),
                    float(draws.mean() - value),
                ),
            )
    return best
