import numpy as np
import pandas as pd
import pyreadstat
import pytest

import clustersense as cs

GROUP = np.arange(90) % 3
CODES = pd.DataFrame(
    {
        "seg": GROUP + 1.0,
        "educ": np.where(np.arange(90) < 6, 8, GROUP + 1.0),
        "region": np.arange(90) % 2 + 1.0,
        "nps": 3.0 * GROUP + np.arange(90) % 4,
        "income": np.where(np.arange(90) % 10 == 0, 999, 20.5 + 10 * GROUP),
    }
)
LABELS = {
    "seg": {1: "Young", 2: "Mid", 3: "Old"},
    "educ": {1: "School", 2: "College", 3: "Doctorate", 8: "Don't know"},
    "region": {1: "North", 2: "South"},
    "nps": {0: "Never", 10: "Surely"},
}
QUESTIONS = {"nps": "Would you <recommend> us?"}


@pytest.fixture
def spss(tmp_path):
    measures = {
        "seg": "nominal",
        "educ": "ordinal",
        "region": "nominal",
        "nps": "scale",
        "income": "scale",
    }
    options = {"variable_measure": measures, "missing_ranges": {"income": [999]}}
    pyreadstat.write_sav(
        CODES,
        tmp_path / "survey.sav",
        column_labels=QUESTIONS,
        variable_value_labels=LABELS,
        **options,
    )
    return tmp_path / "survey.sav"


def test_spss_labels_levels_missing_values_and_questions(spss):
    result = cs.explain(spss, "seg")
    assert set(result.sizes) == {"Young", "Mid", "Old"}
    assert [result.roles[name] for name in CODES.columns[1:]] == [
        "ordinal",
        "category",
        "number",
        "number",
    ]
    young = (
        result.banner().query("cluster == 'Young'").set_index(["feature", "statistic"]).sort_index()
    )
    assert young.loc[("educ", "share"), "level"].tolist() == ["School", "College", "Doctorate"]
    assert young.loc[("income", "mean"), "value"].item() == pytest.approx(20.5)
    assert "Would you &lt;recommend&gt; us?" in result._repr_html_()


def test_stata(tmp_path):
    pyreadstat.write_dta(
        CODES.astype("int32"),
        tmp_path / "survey.dta",
        column_labels=QUESTIONS,
        variable_value_labels=LABELS,
    )
    result = cs.explain(tmp_path / "survey.dta", "seg")
    assert (result.sizes["Old"], result.roles["region"], result.questions) == (
        30,
        "category",
        QUESTIONS,
    )


def test_a_file_that_is_cut_short(spss):
    spss.write_bytes(spss.read_bytes()[:400])
    with pytest.raises(cs.InputError, match="cannot be read as an SPSS file"):
        cs.explain(spss, "seg")


def test_qualtrics_questions(tmp_path):
    head = 'seg,Q1\nseg,"How old\nare you?"\n"{""ImportId"":""s""}","{""ImportId"":""QID1""}"\n'
    (tmp_path / "export.csv").write_text(
        head + "".join(f"{at % 2},{20 + at}\n" for at in range(20))
    )
    assert cs.explain(tmp_path / "export.csv", "seg").questions == {"Q1": "How old are you?"}


def test_a_scale_is_read_from_its_labels_whichever_answers_occur(tmp_path):
    table = pd.DataFrame({"seg": GROUP, "rating": GROUP + 2.0, "ends": 1.0 + 6 * (GROUP > 0)})
    labels = {
        "rating": dict(zip([1, 2, 3, 4, 5, 99], "abcdez", strict=True)),
        "ends": {1: "Not at all", 7: "Very"},
    }
    measures = {"rating": "ordinal", "ends": "scale"}
    pyreadstat.write_sav(
        table, tmp_path / "t.sav", variable_value_labels=labels, variable_measure=measures
    )
    result = cs.explain(tmp_path / "t.sav", "seg")
    rating = result.banner().query("feature == 'rating' and cluster == 0").set_index("statistic")
    assert (rating.loc["mean", "total"], rating.loc["top_two", "level"]) == (3, "d or e")
    assert result.roles["ends"] == "number"
