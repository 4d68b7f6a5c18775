"""What `tune` may choose from: the user's estimators and grids, or the built-in pool."""

from collections.abc import Iterator, Mapping, Sequence
from functools import partial
from typing import Any, NamedTuple

import numpy as np
from sklearn.model_selection import ParameterGrid

from clustersense import _defaults as defaults
from clustersense._clustering.axes import reduce, unit_scale
from clustersense._clustering.clusterers import (
    Clusterer,
    Failure,
    as_clusterer,
    configured,
    k_parameter,
)
from clustersense._clustering.fitting import RESTARTS
from clustersense._clustering.pool import Pool
from clustersense._data.dataset import Dataset
from clustersense._stats.neighbours import Graph
from clustersense._utils.arrays import Ints, Points
from clustersense._utils.errors import InputError
from clustersense._utils.threads import fitting

DEFAULT_KS = range(2, 13)
_POOL_AXES = 50


class Entry(NamedTuple):
    name: str
    codes: Ints | Failure  # for the sample, with −1 for noise
    estimator: Any = None
    all_codes: Ints | None = None  # if it was fitted to more than the sample


class Recipe(NamedTuple):
    name: str
    clusterer: Clusterer
    k: int | None = None


def pool_entries(
    dataset: Dataset, sample: Points, ks: Sequence[int] | None, least_rows: int
) -> list[Entry]:
    with fitting():
        points = unit_scale(reduce(sample, _POOL_AXES))
        pool = Pool(
            points, Graph.of(points, 30), dataset.random_state, least_rows, ks or DEFAULT_KS
        )
        proposals = pool.propose(dataset.workers)
    return [
        Entry(f"{p.methods[0]}, k = {p.k}", p.codes) for p in proposals if p.k in (ks or DEFAULT_KS)
    ]


def fit_entries(dataset: Dataset, positions: Ints, recipes: Sequence[Recipe]) -> list[Entry]:
    """The user's estimators see every row, and built-in families the sample."""
    has_own = any(recipe.clusterer.estimator is not None for recipe in recipes)
    points = dataset.space.points(dataset.rows if has_own else dataset.rows.take(positions))
    fit = partial(
        _fit, points, positions if has_own else np.arange(len(positions)), dataset.random_state
    )
    return dataset.workers.map_fits(fit, recipes, "Fitting candidates")


def _fit(points: Points, positions: Ints, seed: int, recipe: Recipe) -> Entry:
    name, clusterer, k = recipe
    if clusterer.estimator is None:
        return Entry(name, clusterer.fit(points[positions], k, seed, RESTARTS))
    codes = clusterer.fit(points, k, seed, RESTARTS)
    if isinstance(codes, Failure):
        return Entry(name, codes, clusterer.estimator)
    return Entry(name, codes[positions], clusterer.estimator, codes.astype(np.int32))


def read_recipes(candidates: Any, ks: Sequence[int] | None) -> list[Recipe]:
    recipes: list[Recipe] = []
    for recipe in _expand(candidates, ks):
        recipes.append(recipe)
        _check_count(len(recipes))
    if not recipes:
        raise InputError(
            "candidates is empty. Give estimators, or leave it out for the built-in pool."
        )
    return recipes


def _check_count(candidates: int) -> None:
    if candidates > defaults.MAX_CANDIDATES:
        raise InputError(
            f"There are more than {defaults.MAX_CANDIDATES:,} candidates. Use a coarser grid."
        )


def _expand(candidates: Any, ks: Sequence[int] | None) -> Iterator[Recipe]:
    if hasattr(candidates, "param_grid"):
        yield from _from_grid(candidates.estimator, candidates.param_grid, ks)
    elif _is_pair(candidates):
        yield from _from_grid(candidates[0], candidates[1], ks)
    elif isinstance(candidates, Mapping):
        for key, value in candidates.items():
            yield from (
                _named(key, list(_expand(value, ks)))
                if isinstance(key, str)
                else _from_grid(key, value, ks)
            )
    elif isinstance(candidates, list | tuple | set | Iterator):
        for candidate in candidates:
            yield from _expand(candidate, ks)
    elif isinstance(candidates, str):
        family = as_clusterer(candidates)
        yield from (
            Recipe(f"{family.name}, k = {k}" if k else family.name, family, k)
            for k in ((ks or DEFAULT_KS) if family.takes_k else [None])
        )
    else:
        yield from _from_grid(candidates, {}, ks)


def _is_pair(candidates: Any) -> bool:
    """(estimator, grid), where a grid is a dictionary or a list of them."""
    if not isinstance(candidates, list | tuple) or len(candidates) != 2:
        return False
    estimator, grid = candidates
    first = grid[0] if isinstance(grid, list) and grid else grid
    return hasattr(estimator, "get_params") and isinstance(first, Mapping | ParameterGrid)


def _named(name: str, recipes: list[Recipe]) -> list[Recipe]:
    return [r._replace(name=name if len(recipes) == 1 else f"{name}: {r.name}") for r in recipes]


def _from_grid(estimator: Any, grid: Any, ks: Sequence[int] | None) -> Iterator[Recipe]:
    """`ks` is swept wherever the grid leaves the number of clusters open."""
    as_clusterer(estimator)
    parameter = k_parameter(estimator)
    try:
        grid = grid if isinstance(grid, ParameterGrid) else ParameterGrid(grid)
        _check_count(len(grid))
        for settings in grid:
            sweep = (
                [{parameter: k} for k in ks]
                if ks and parameter and parameter not in settings
                else [{}]
            )
            for model in (configured(estimator, settings | extra) for extra in sweep):
                name = (
                    " ".join(repr(model).split())
                    if hasattr(model, "get_params")
                    else type(model).__name__
                )
                yield Recipe(name, as_clusterer(model))
    except (TypeError, ValueError, OverflowError) as error:
        raise InputError(
            f"The grid for {type(estimator).__name__} cannot be used: {error}"
        ) from None
