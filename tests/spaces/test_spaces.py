import numpy as np
import pandas as pd
import pytest
from scipy.spatial.distance import cdist

import clustersense as cs
from clustersense._load import load
from tests.support import definitions
from tests.support.checks import exactly
from tests.support.tables import blobs, customers


def messy(n=120):
    rng = np.random.default_rng(0)
    table = customers(n).drop(columns="segment")
    table = table.assign(
        spend=rng.lognormal(3, 1.5, n),
        refunds=rng.geometric(0.3, n) ** 2 - 1,
        balance=rng.lognormal(0, 1.5, n) - 1,
        plan=rng.choice(["free", "paid"], n, p=[0.8, 0.2]),
    )
    return table.mask(rng.random(table.shape) < 0.05)


def raw(table):
    numbers = table.select_dtypes("number")
    return numbers.fillna(numbers.mean()).to_numpy()


def log(table):
    return definitions.standard(
        table.assign(spend=np.log(table.spend), refunds=np.log1p(table.refunds))
    )


SPACES = {"auto": definitions.standard, "standard": definitions.standard, "raw": raw, "log": log}


@pytest.mark.parametrize("space", SPACES)
def test_a_space_follows_its_definition(space):
    table, labels = messy(), blobs()[1]
    points, result = SPACES[space](table), cs.evaluate(table, labels, space=space)
    assert result.silhouettes == exactly(definitions.silhouettes(cdist(points, points), labels))
    assert result.scores["inertia"] == exactly(definitions.inertia(points, labels))
    assert result.space == space.replace("auto", "standard")


def test_gower_follows_its_definition():
    table, labels = messy(300), blobs(300)[1]
    expected = definitions.silhouettes(definitions.gower(table), labels)
    assert cs.evaluate(table, labels, space="gower").silhouettes == exactly(expected)
    assert cs.metrics.silhouette_samples(table, labels, metric="gower") == exactly(expected)


@pytest.mark.parametrize("space", ["standard", "log"])
def test_a_space_is_fitted_over_all_chunks(space):
    table = messy(70_000).sort_values("visits")
    dataset = load(table, space=space)
    points, expected = dataset.space.points(dataset.rows)[::999], SPACES[space](table)[::999]
    assert cdist(points, points) == exactly(cdist(expected, expected))


def test_an_array_is_its_own_space():
    X, labels = blobs()
    result = cs.evaluate(X, labels)
    assert result.space == "raw"
    assert result.silhouettes == exactly(cs.metrics.silhouette_samples(X, labels))


def test_a_given_space_is_used_as_it_is(tmp_path):
    X, labels = blobs()
    np.save(tmp_path / "embedding.npy", X)
    for space in (X, X.tolist(), pd.DataFrame(X)[::-1], tmp_path / "embedding.npy"):
        result = cs.evaluate(messy(), labels, space=space)
        assert result.space == "given"
        assert result.silhouettes == exactly(cs.metrics.silhouette_samples(X, labels))


def test_rare_levels_share_a_coordinate():
    table = pd.DataFrame({"town": [f"t{n % 200}" for n in range(2000)]})
    dataset = load(table)
    points = dataset.space.points(dataset.rows)
    assert (points.shape[1], points.var(axis=0).sum()) == exactly((25, 1))
