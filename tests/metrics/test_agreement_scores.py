from collections import Counter
from itertools import combinations

import numpy as np
import pytest
from scipy import sparse
from scipy.stats import entropy
from sklearn import metrics as sk

from clustersense import InputError, compare, metrics
from tests.support.checks import exactly

SHARED = [
    "rand_score", "adjusted_rand_score", "fowlkes_mallows_score", "mutual_info_score",
    "normalized_mutual_info_score", "adjusted_mutual_info_score", "homogeneity_score",
    "completeness_score", "v_measure_score", "homogeneity_completeness_v_measure",
]  # fmt: skip
AVERAGED = ["normalized_mutual_info_score", "adjusted_mutual_info_score"]


def related(n, k, other_k):
    rng = np.random.default_rng(n)
    first = rng.integers(k, size=n)
    return first, np.where(rng.random(n) < 0.6, first % other_k, rng.integers(other_k, size=n))


ORDINARY = {
    "small": related(12, 2, 3),
    "large": related(5000, 7, 4),
    "many clusters": related(600, 150, 90),
    "names": (list("aabbbcc"), list("xxxyyzz")),
    "negative": ([-1, -1, 5, 5, 10**12], [-7, 0, 0, 0, -7]),
}
DEGENERATE = {
    "one cluster each": ([0, 0, 0], [1, 1, 1]),
    "one against two": ([0, 0, 0, 0], [0, 0, 1, 1]),
    "two against one": ([0, 0, 1, 1], [0, 0, 0, 0]),
    "one against singletons": ([0, 0, 0, 0], [0, 1, 2, 3]),
    "singletons against two": ([0, 1, 2, 3], [0, 0, 1, 1]),
    "independent": ([0, 0, 1, 1], [0, 1, 0, 1]),
}


@pytest.mark.parametrize("name", SHARED)
@pytest.mark.parametrize("case", ORDINARY | DEGENERATE)
def test_equals_scikit_learn(name, case):
    pair = (ORDINARY | DEGENERATE)[case]
    assert getattr(metrics, name)(*pair) == exactly(getattr(sk, name)(*pair))


@pytest.mark.parametrize("name", AVERAGED)
@pytest.mark.parametrize("method", ["min", "geometric", "arithmetic", "max"])
@pytest.mark.parametrize("case", [*ORDINARY, "one cluster each", "one against two"])
def test_every_average_method(name, method, case):
    pair = (ORDINARY | DEGENERATE)[case]
    expected = getattr(sk, name)(*pair, average_method=method)
    assert getattr(metrics, name)(*pair, average_method=method) == exactly(expected)


@pytest.mark.parametrize("name", SHARED)
def test_empty_labelings_are_as_in_scikit_learn(name):
    expected = {
        "mutual_info_score": 0,
        "fowlkes_mallows_score": 0,
        "homogeneity_completeness_v_measure": (1, 1, 1),
    }
    assert getattr(metrics, name)([], []) == expected.get(name, 1)


@pytest.mark.parametrize("beta", [0, 0.5, 3])
def test_beta(beta):
    pair = ORDINARY["large"]
    expected = sk.v_measure_score(*pair, beta=beta)
    assert metrics.v_measure_score(*pair, beta=beta) == exactly(expected)


@pytest.mark.parametrize("form", [np.array, sparse.csr_matrix])
def test_a_ready_made_contingency_table(form):
    table = form([[5, 0, 2], [0, 0, 0], [1, 7, 3]])
    expected = sk.mutual_info_score(None, None, contingency=table)
    assert metrics.mutual_info_score(None, None, contingency=table) == exactly(expected)


def test_new_scores_follow_their_definitions():
    first, second = related(80, 4, 6)
    truly, found = (
        {pair for pair in combinations(range(80), 2) if labels[pair[0]] == labels[pair[1]]}
        for labels in (first, second)
    )
    precision, recall = len(truly & found) / len(found), len(truly & found) / len(truly)
    h_first, h_second, h_joint = (
        entropy(list(Counter(labels).values())) for labels in (first, second, first * 10 + second)
    )
    purity = sum(np.bincount(first[second == label]).max() for label in set(second)) / 80
    scores = compare(first, second).scores

    assert (scores["pairwise_precision"], scores["pairwise_recall"]) == exactly((precision, recall))
    assert metrics.pairwise_f_score(first, second) == exactly(2 / (1 / precision + 1 / recall))
    assert metrics.purity_score(first, second) == exactly(purity)
    variation = metrics.variation_of_information(first, second)
    assert variation == exactly(2 * h_joint - h_first - h_second)


@pytest.mark.parametrize(
    ("name", "second", "options", "message"),
    [
        ("rand_score", [0, 1], {}, "lengths differ"),
        ("rand_score", np.eye(3), {}, "one value per row"),
        ("rand_score", [[0], [1], [1]], {}, "hashable"),
        ("v_measure_score", [0, 1, 1], {"beta": -1}, "beta"),
        ("v_measure_score", [0, 1, 1], {"beta": "high"}, "beta"),
        ("adjusted_mutual_info_score", [0, 1, 1], {"average_method": "mean"}, "average_method"),
        ("mutual_info_score", None, {"contingency": [[0.5, 1]]}, "counts"),
    ],
)
def test_bad_input(name, second, options, message):
    with pytest.raises(InputError, match=message):
        getattr(metrics, name)([0, 0, 1], second, **options)
