import sqlite3
from contextlib import closing

import numpy as np
import pandas as pd
import pytest

import clustersense as cs
from clustersense._explain.rules.candidates import conditions_on
from clustersense._explain.rules.conditions import Condition
from clustersense._load import load

N = 300
rng = np.random.default_rng(0)
AWKWARD = pd.DataFrame(
    {
        'say "when"': rng.normal(size=N),
        "order": rng.choice(["O'Neil", 'a "b"', "50%", "東京"], N),
        "it's tiny": rng.normal(size=N) * 1e-7,
        "day": pd.Timestamp("2024-01-01") + pd.to_timedelta(rng.integers(90, size=N), "D"),
        "time": pd.Timestamp("2024-01-01") + pd.to_timedelta(rng.integers(9999, size=N), "s"),
        "member": pd.array(rng.random(N) < 0.5, "boolean"),
        "flag": rng.integers(2, size=N),
        "note": rng.choice(["Late REFUND", "refunded, thanks", "great café"], N),
    }
).mask(rng.random((N, 8)) < 0.1)


def selected(table, conditions):
    with closing(sqlite3.connect(":memory:")) as database:
        table.to_sql("t", database, index=False)
        queries = [f"SELECT rowid - 1 FROM t WHERE {sql}" for sql in conditions]
        return [[row for (row,) in database.execute(query)] for query in queries]


@pytest.mark.parametrize("column", AWKWARD)
def test_sql_selects_the_rows_that_each_condition_matches(column):
    inside = np.arange(N) < 100
    rows = load(AWKWARD, inside, text="note").rows
    feature = "“refund” in note" if column == "note" else column
    menu = conditions_on(rows.table[feature], inside)
    assert menu
    matched = [np.flatnonzero(condition.matches(rows)).tolist() for condition in menu]
    assert selected(AWKWARD, [condition.sql for condition in menu]) == matched


def test_words_say_what_happens_to_missing_values():
    assert Condition("x", "<", 5.0, or_missing=True).words == "x is below 5 or missing"
    assert Condition("x", "not in", ("a",)).words == "x is known and not “a”"


def test_a_planted_rule_is_found():
    inside = (AWKWARD["order"] == "O'Neil") | AWKWARD["day"].isna()
    rule = cs.explain(AWKWARD, inside).rules[True]
    assert (rule.precision, rule.coverage) == (1, 1)
    assert selected(AWKWARD, [rule.sql, f"0 AND {rule.sql}"]) == [list(np.flatnonzero(inside)), []]


def test_an_xor_cluster_is_a_combination():
    table = pd.DataFrame(np.random.default_rng(1).normal(size=(2000, 4)), columns=list("abcd"))
    result = cs.explain(table, (table.a > 0) ^ (table.b > 0))
    assert "combination" in result.sentences[True]
    assert set(result.rules[True].features) == {"a", "b"}


def test_random_labels_get_no_informative_rule():
    rules = cs.explain(AWKWARD, np.arange(N) % 3).rules
    assert not any(rule.is_informative for rule in rules.values())
