import sqlite3

import duckdb
import numpy as np
import pandas as pd
import pytest
import sqlglot
from sklearn.cluster import KMeans
from sklearn.datasets import make_moons

import clustersense as cs
from clustersense._cli import main
from tests.assign import awkward_tables

STEPS = ["Strongly disagree", "Disagree", "Agree", "Strongly agree"]


def messy(seed, n=300):
    rng = np.random.default_rng(seed)
    group = rng.integers(3, size=n)
    table = pd.DataFrame(
        {
            "spend": rng.lognormal(3 + 0.6 * group, 0.9),
            'the "age"': np.where(
                rng.random(n) < 0.08, -999, rng.normal(40 + 6 * group, 7).round()
            ),
            "region": np.array(["north", "o'hare", "west"])[(group + (rng.random(n) < 0.4)) % 3],
            "likes": np.array(STEPS)[rng.binomial(3, 0.3 + 0.2 * group)],
            "joined": pd.Timestamp("2024-01-01")
            + pd.to_timedelta(rng.integers(200, size=n) + 60 * group, "D"),
        }
    )
    table = table.mask(rng.random(table.shape) < 0.08).assign(
        member=rng.random(n) < 0.2 + 0.3 * group
    )
    return table, group


def in_database(segments, table, dialect):
    query = f"SELECT {segments.to_sql(dialect)} FROM t"
    if dialect == "duckdb":
        database = duckdb.connect()
        database.register("t", table.astype(dict.fromkeys(table.select_dtypes("string"), object)))
    else:
        database = sqlite3.connect(":memory:")
        table.to_sql("t", database, index=False)
    labels = [label for (label,) in database.execute(query).fetchall()]
    database.close()
    return labels


def check(segments, table):
    for dialect in ("sqlite", "duckdb"):
        assert in_database(segments, table, dialect) == cs.assign(segments, table).labels.tolist()


@pytest.mark.parametrize("space", ["raw", "standard", "log", "prepared", "gower"])
def test_every_space_agrees_with_assign_on_gaps_new_levels_and_wild_values(space, tmp_path):
    path = cs.Segments.from_labels(*messy(0), space=space).save(tmp_path / "segments.json")
    new, _ = messy(1)
    new.loc[:20, "region"], new.loc[20:30, "region"], new.loc[30:40, "likes"] = (
        "new",
        " west ",
        "Maybe",
    )
    new.loc[40:45, "spend"], new.loc[45:50, "spend"] = -5, 1e9
    check(cs.Segments.load(path), new)


def test_every_kind_of_model_agrees():
    points, moon = make_moons(600, noise=0.08, random_state=0)
    table = pd.DataFrame(points, columns=["x", "y"])
    labelings = np.where(moon, "it's", "other"), table["x"] > 1.5, (table["x"] > 0.5) * 7
    methods = set()
    for labels in (*labelings, KMeans(3, tol=0, random_state=0).fit_predict(points)):
        segments = cs.Segments.from_labels(table, labels, space="raw")
        check(segments, table + 0.1)
        methods.add(segments.method)
    assert methods == {"nearest centre", "logistic regression", "nearest prototype"}


@pytest.mark.filterwarnings("ignore:the 'timedelta' type")
@pytest.mark.parametrize(
    "column", ["padded", "signs", "rating", "float32", "duration", "time", "zoned"]
)
def test_awkward_columns_agree(column):
    table = pd.DataFrame({"v": awkward_tables.COLUMNS[column]})
    check(cs.Segments.from_labels(table, awkward_tables.GROUPS), table)


@pytest.mark.parametrize("dialect", ["postgres", "mysql", "bigquery", "snowflake", "spark", "tsql"])
def test_other_dialects_parse(dialect):
    sql = cs.Segments.from_labels(*messy(0), space="log").to_sql(dialect)
    columns = {
        column.name for column in sqlglot.parse_one(sql, dialect).find_all(sqlglot.exp.Column)
    }
    assert columns >= {"spend", 'the "age"', "joined"}


def test_what_sql_cannot_express_is_refused(tmp_path):
    table, group = messy(0)
    with pytest.raises(cs.InputError, match="embedding, which SQL cannot compute"):
        cs.Segments.from_labels(table, group, space=np.eye(3)[group]).to_sql("sqlite")
    table.loc[0, "likes"] = "Neutral"
    segments = cs.Segments.from_labels(table, group)
    check(segments, table)
    path = segments.save(tmp_path / "segments.json")
    assert "Neutral" not in path.read_text()
    with pytest.raises(cs.InputError, match="a step of 'likes'"):
        cs.Segments.load(path).to_sql("sqlite")


def test_the_typing_tool_finds_the_telling_questions_and_reports_honestly(tmp_path, capsys):
    rng = np.random.default_rng(0)
    answers = pd.DataFrame(rng.integers(1, 6, (800, 25))).add_prefix("q")
    labels = (answers["q3"] + rng.normal(0, 0.5, 800) > 3) + 2 * (answers["q11"] > 3)
    segments = cs.Segments.from_labels(answers[:400], labels[:400], max_columns=4)
    assert {step.column for step in segments.typing[:2]} == {"q3", "q11"}
    assert set(segments.columns) <= {step.column for step in segments.typing}
    path = segments.save(tmp_path / "typing.json")
    fresh = cs.assign(path, answers[list(segments.columns)][400:])
    assert not fresh.warnings
    assert np.mean(fresh.labels == labels[400:]) == pytest.approx(
        segments.held_out_agreement, abs=0.05
    )
    assert segments.typing[0].agreement < 0.7 < min(segments.typing[1].by_segment)
    assert cs.Segments.load(path).typing == segments.typing
    assert main(["sql", str(path), "--dialect", "duckdb"]) == 0
    assert capsys.readouterr().out.strip() == segments.to_sql("duckdb")


def test_the_typing_tool_claims_nothing_for_random_labels():
    rng = np.random.default_rng(0)
    segments = cs.Segments.from_labels(
        rng.normal(size=(120, 80)), rng.integers(2, size=120), max_columns=6
    )
    assert segments.typing[-1].agreement < 0.65
