import json
from dataclasses import replace

import numpy as np
import pytest
from sklearn.metrics import adjusted_rand_score, calinski_harabasz_score, jaccard_score

from benchmarks import fit_model
from benchmarks.model_probe import probe_candidates, probe_features, probe_views
from clustersense._clustering.codes import canonical, jaccard_overlaps
from clustersense._clustering.features import measure, weakest_tree
from clustersense._clustering.model import (
    NETWORKS,
    Belief,
    expected_aris,
    fitted_model,
    stored_model,
)
from clustersense._clustering.network import Network
from clustersense._clustering.overlaps import pairwise_aris

REFIT = "The features have drifted from the weights. Run python -m benchmarks.fit_model."


@pytest.mark.parametrize("network", NETWORKS)
def test_the_features_are_those_that_the_weights_were_fitted_to(network):
    level = "border" if network == "border" else "candidate"
    features, stored = probe_features(fitted_model().border)[level], stored_model()
    assert list(features) == stored["features"][network], REFIT
    assert len(stored["weights"][network]["hidden"]) == len(features) + 1
    drifted = [
        name
        for name, values in features.items()
        if values != pytest.approx(np.array(stored["probe"][level][name]), abs=2e-4)
    ]
    assert not drifted, REFIT


def test_the_script_writes_the_model_as_it_is_stored():
    stored = stored_model()
    written = json.loads(fit_model.as_text(fit_model.as_stored(fitted_model(), {})))
    assert list(written) == list(stored)
    for part in ("about", "features", "weights", "null_scores"):
        assert written[part] == stored[part]


def test_the_model_was_fitted_on_the_problems_that_the_script_makes():
    provenance = stored_model()["provenance"]
    n_tables = len(provenance["tables"].split())
    assert provenance["problems"] == {
        kind: count * (n_tables if kind in fit_model.REAL else 1)
        for kind, count in fit_model.PROBLEMS.items()
    }


def test_all_problems_from_one_real_table_are_held_out_together(tmp_path):
    tables = tuple(tmp_path / f"{at}.csv" for at in range(38))
    tasks = [
        fit_model.Task(kind, n, tables, tmp_path) for kind in fit_model.REAL for n in range(200)
    ]
    assert len({(task.table, fit_model.fold_of(task)) for task in tasks}) == 38
    for task in tasks:
        assert fit_model.held_out_path(tmp_path, task.table).stem.endswith(
            str(fit_model.fold_of(task))
        )


def test_a_network_takes_its_features_by_name_and_clips_them():
    network = Network(
        ("a", "b"),
        centre=np.array([1.0, 0.0]),
        unit=np.array([2.0, 1.0]),
        hidden=np.array([[1.0], [-1.0], [0.5]]),
        output=np.array([2.0, 10.0]),
    )
    features = {"b": np.array([1.0, 3.0, 0.0]), "a": np.array([5.0, 1.0, 1000.0])}
    assert network(features).tolist() == [2 * (2 - 1 + 0.5) + 10, 10, 2 * (4 + 0.5) + 10]


def test_the_p_value_is_a_share_of_the_null_scores_with_an_exponential_tail():
    model = replace(fitted_model(), null_scores={"answers": np.arange(100.0)})
    assert [model.p_value(score, "answers") for score in (-1, 50, 95)] == [1, 0.5, 0.05]
    assert model.p_value(101, "answers") == pytest.approx(
        0.05 * np.exp(-6 / 2)
    )  # 95 to 99 exceed 95 by 2


def test_the_hedge_prefers_what_the_likely_answers_share_to_a_lone_favourite():
    aris = np.array([[1, 0.1, 0.1], [0.1, 1, 0.9], [0.1, 0.9, 1]])
    assert expected_aris(aris, 1.25 * np.log([0.4, 0.35, 0.25])) == pytest.approx(
        [0.46, 0.615, 0.605]
    )


def test_a_clustering_from_outside_is_judged_among_the_pool_and_can_win():
    points, (right, *others) = probe_candidates()
    belief = Belief.of(fitted_model(), probe_views(points), others)
    before = list(map(belief.expected_ari, others))
    assert belief.expected_ari(right) > max(before)
    assert list(map(belief.expected_ari, others)) == before
    shuffled = canonical(np.random.default_rng(0).permutation(right))
    assert belief.expected_ari(shuffled) < 0.1


def test_pairwise_aris_match_scikit_learn():
    _, clusterings = probe_candidates()
    clusterings = [codes[:900] for codes in clusterings]
    expected = [[adjusted_rand_score(a, b) for b in clusterings] for a in clusterings[:2]]
    assert pairwise_aris(clusterings[:2], clusterings) == pytest.approx(
        np.array(expected), abs=1e-6
    )


def test_jaccard_overlaps_match_scikit_learn_and_noise_matches_nothing():
    first, second = np.random.default_rng(0).integers(-1, 3, (2, 200))
    expected = [[jaccard_score(first == a, second == b) for b in range(3)] for a in range(3)]
    assert jaccard_overlaps(first, second, 3) == pytest.approx(np.array(expected))


def test_the_variance_ratio_is_calinski_and_harabasz_s():
    points, clusterings = probe_candidates()
    for codes in clusterings:
        ratio = measure(probe_views(points), codes, fitted_model().border).scores["variance_ratio"]
        expected = calinski_harabasz_score(points, codes) / (len(points) - codes.max() - 1)
        assert ratio == pytest.approx(np.log(expected))


def test_the_tree_takes_the_weakest_borders_that_join_all_clusters():
    first, second = np.array([0, 0, 1, 2]), np.array([1, 2, 2, 3])
    # By the time of the border with odds of 2, clusters 0 and 2 are joined.
    assert weakest_tree(first, second, np.array([1.0, 2.0, -3.0, 5.0])) == [2, 0, 3]
