import json
from dataclasses import replace

import numpy as np
import pytest
from sklearn.metrics import adjusted_rand_score, calinski_harabasz_score, silhouette_score

from benchmarks import fit_ranking
from benchmarks.ranking_probe import probe_candidates, probe_features, probe_pool
from clustersense._clustering.codes import canonical
from clustersense._clustering.features import compare_candidates, measure_pool, merge_tree
from clustersense._clustering.pool import Proposal, pool_methods
from clustersense._clustering.ranking import (
    NETWORKS,
    Network,
    fitted_model,
    rank_measured,
    stored_model,
)
from clustersense._stats.neighbours import Graph

REFIT = "The features have drifted from the weights. Run python -m benchmarks.fit_ranking."


def ranked(points, proposals):
    return rank_measured(measure_pool(points, Graph.of(points), proposals), fitted_model())


@pytest.mark.parametrize("network", NETWORKS)
def test_the_features_are_those_that_the_weights_were_fitted_to(network):
    level = "candidate" if network == "structure" else network
    features, stored = probe_features(fitted_model())[level], stored_model()
    assert list(features) == stored["features"][network], REFIT
    assert len(stored["weights"][network]["hidden"]) == len(features) + 1
    drifted = [
        name
        for name, values in features.items()
        if values != pytest.approx(np.array(stored["probe"][level][name]), abs=2e-4)
    ]
    assert not drifted, REFIT


def test_the_pool_still_has_every_method_that_the_weights_were_fitted_with():
    assert set(fitted_model().methods) <= set(pool_methods())


def test_the_model_says_where_it_comes_from():
    provenance = stored_model()["provenance"]
    fit, held_out = provenance["fit"], provenance["held_out"]
    assert {"command", "seed", "problems", "versions"} <= fit.keys() & held_out.keys()
    assert (
        fit["first_problem_seed"] + max(fit["problems"].values()) < held_out["first_problem_seed"]
    )
    assert "scikit-learn" in held_out["versions"]
    assert "border AUC" in held_out["scores"]
    choice = provenance["choice_fit"]
    assert (
        choice["first_problem_seed"] + max(choice["problems"].values())
        < held_out["first_problem_seed"]
    )


def test_the_script_writes_the_model_as_it_is_stored():
    stored = stored_model()
    written = json.loads(fit_ranking.as_text(fit_ranking.as_stored(fitted_model(), {})))
    assert list(written) == list(stored)
    for part in ("about", "methods", "features", "weights", "without_groups"):
        assert written[part] == stored[part]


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


def test_the_chance_is_a_share_of_the_null_scores_with_an_exponential_tail():
    model = replace(fitted_model(), without_groups=np.arange(100.0))
    assert [model.chance(odds) for odds in (-1, 50, 95)] == [1, 0.5, 0.05]
    assert model.chance(101) == pytest.approx(0.05 * np.exp(-6 / 2))  # 95 to 99 exceed 95 by 2


def test_the_true_groups_beat_a_merge_and_a_split(blobs):
    points, truth = blobs
    points = (points - points.mean(axis=0)) / points.std(axis=0)
    split = canonical(np.where((truth == 0) & (points[:, 0] > points[:70, 0].mean()), 3, truth))
    methods = fitted_model().methods
    proposals = [Proposal(methods, codes) for codes in (canonical(truth // 2), split, truth)]
    ranking = ranked(points, proposals)
    assert ranking.proposals[0].k == 3
    assert (np.diff(ranking.merits) < 0).all()
    false_borders = {
        p.k: int((odds < 0).sum())
        for p, odds in zip(ranking.proposals, ranking.border_odds, strict=True)
    }
    assert false_borders == {2: 0, 3: 0, 4: 1}
    assert ranking.chance < 0.01


def test_cuts_through_one_gaussian_show_no_structure():
    points = np.random.default_rng(0).normal(size=(400, 2))
    cuts = [points[:, 0] > 0, points[:, 1] > 0, np.digitize(points[:, 0], [-0.5, 0.5])]
    ranking = ranked(points, [Proposal(fitted_model().methods, canonical(cut)) for cut in cuts])
    assert ranking.chance > 0.05
    assert all(odds.min() < -2 for odds in ranking.border_odds)


def test_a_newer_family_can_win_but_changes_nothing_for_the_others():
    points, (right, *others) = probe_candidates()
    before = ranked(points, others)
    after = ranked(points, [*others, Proposal(("newer",), right.codes)])
    is_old = np.array([p.methods != ("newer",) for p in after.proposals])
    assert after.merits[is_old] == pytest.approx(before.merits)
    assert after.chance == pytest.approx(before.chance)
    assert np.isfinite(after.merits).all()
    assert not is_old[0]


def test_newer_families_alone_are_compared_with_each_other():
    points, proposals = probe_candidates()
    ranking = ranked(points, [Proposal(("newer",), p.codes) for p in proposals])
    assert np.isfinite([*ranking.merits, ranking.chance]).all()


def test_familiar_features_match_scikit_learn():
    points, proposals = probe_candidates()
    pool = probe_pool()
    agreement, _ = compare_candidates(proposals)
    for at, (_, codes, _) in enumerate(proposals):
        ari = adjusted_rand_score(proposals[0].codes[:700], codes[:700])
        assert agreement[0, at] == pytest.approx(ari, abs=1e-6)
        assert pool.silhouettes[at] == pytest.approx(
            silhouette_score(points[:700], codes[:700]), abs=1e-5
        )
        assert pool.candidates[at].fit["log_calinski_harabasz"] == pytest.approx(
            np.log(calinski_harabasz_score(points, codes)), abs=1e-4
        )


def test_a_cluster_s_home_holds_most_of_it():
    coarse, fine = np.repeat([0, 1], [20, 10]), np.repeat([0, 1, 2], 10)
    _, homes = compare_candidates([Proposal((), coarse), Proposal((), fine)])
    assert homes[0, 1].tolist() == [0, 0, 1]
    assert homes[1, 0, :2].tolist() == [-1, 2]


def test_the_merge_tree_takes_the_weakest_borders_that_join_all_clusters():
    candidate = probe_pool().candidates[0]
    first, second = np.array([0, 0, 1, 2]), np.array([1, 2, 2, 3])
    candidate = candidate._replace(
        borders=replace(candidate.borders, first=first, second=second), border_features={}
    )
    tree = merge_tree(candidate, np.array([1.0, 2.0, -3.0, 5.0]))
    assert tree.odds.tolist() == [-3, 1, 5]  # by the time of 2, clusters 0 and 2 are joined
