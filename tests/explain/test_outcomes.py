import numpy as np
import pandas as pd
import pytest
from scipy import stats

import clustersense as cs

LABELS = np.repeat([0, 1], [150, 250])


def outcomes(values):
    table = pd.DataFrame({"x": LABELS, "y": values})
    result = cs.explain(table, LABELS, outcomes="y")
    assert list(result.jsd[0]) == ["x"]
    return result.outcomes


@pytest.mark.parametrize("spelling", [(False, True), (0, 1), ("No", "Yes")])
def test_a_share_agrees_with_scipy(spelling):
    hits = np.repeat([1, 0, 1, 0], [60, 90, 60, 190])
    outcome = outcomes(np.array(spelling)[hits])["y"][0]
    one_sided = stats.fisher_exact([[60, 90], [60, 190]], alternative="greater").pvalue
    assert (outcome.value, outcome.others, outcome.differs) == (0.4, 0.24, True)
    assert outcome.p_value == pytest.approx(4 * one_sided)  # two tails and two clusters
    wilson = stats.binomtest(60, 150).proportion_ci(method="wilson")
    assert outcome.interval == pytest.approx(wilson, abs=1e-4)


def test_a_mean_agrees_with_scipy_and_skips_gaps():
    values = np.random.default_rng(0).normal(LABELS * 0.3)
    values[:10] = np.nan
    outcome, own, others = outcomes(values)["y"][0], values[10:150], values[150:]
    assert (outcome.value, outcome.rows) == pytest.approx((own.mean(), 140))
    assert outcome.interval == pytest.approx(stats.ttest_1samp(own, 0).confidence_interval())
    cohens_d = stats.ttest_ind(own, others).statistic * np.sqrt(1 / 140 + 1 / 250)
    assert outcome.effect_size == pytest.approx(cohens_d)
    assert outcome.p_value == pytest.approx(2 * stats.mannwhitneyu(own, others).pvalue, rel=0.2)


def test_a_category_gives_a_share_per_level():
    assert set(outcomes(np.resize(list("abc"), 400))) == {"y = a", "y = b", "y = c"}


@pytest.mark.parametrize("values", [np.ones(400), np.where(LABELS, np.arange(400) / 7, np.nan)])
def test_nothing_to_compare_is_no_difference(values):
    assert not any(o.differs for own in outcomes(values).values() for o in own.values())
