import numpy as np
import pandas as pd
import pytest

import clustersense as cs


def quarter(ids, seed):
    rng = np.random.default_rng(seed)
    tier = rng.choice(3, len(ids))
    table = pd.DataFrame({"customer_id": ids, "spend": 10 * tier + rng.normal(size=len(ids)) / 2})
    return table.assign(tier=np.array(["low", "mid", "high"])[tier]).sample(frac=1, random_state=0)


BEFORE, NOW = quarter(np.arange(300), 0), quarter(np.arange(40, 360), 1)


@pytest.fixture(scope="module")
def segments():
    return cs.Segments.from_labels(BEFORE, "tier", features="spend")


@pytest.mark.parametrize("road", ["memory", "file", "index"])
def test_moves_arrivals_and_departures_equal_an_outer_join(segments, road, tmp_path):
    BEFORE.to_csv(tmp_path / "before.csv", index=False)
    previous = {
        "memory": BEFORE,
        "file": tmp_path / "before.csv",
        "index": BEFORE.set_index("customer_id"),
    }[road]
    result = cs.assign(segments, NOW, previous=previous, key="customer_id")
    joined = BEFORE.merge(NOW, "outer", "customer_id")
    assert result.migration == pd.crosstab(joined["tier_x"], joined["tier_y"]).to_dict("index")
    shares = pd.crosstab(joined["tier_x"], joined["tier_y"], normalize="index")
    assert result.migration_shares["low"]["high"] == pytest.approx(shares.loc["low", "high"])
    assert result.arrived == joined["tier_y"][joined["tier_x"].isna()].value_counts().to_dict()
    assert result.left == joined["tier_x"][joined["tier_y"].isna()].value_counts().to_dict()
    assert sorted(BEFORE["customer_id"].iloc[result.rows_that_left]) == list(range(40))
    was = dict(zip(BEFORE["customer_id"], BEFORE["tier"], strict=True))
    assert result.previous_labels.tolist() == list(map(was.get, NOW["customer_id"]))
    assert "60 arrived, and 40 left" in result.save(tmp_path / "moves.html").read_text()


@pytest.mark.parametrize(
    ("previous", "key", "message"),
    [
        (
            pd.concat([BEFORE, BEFORE[BEFORE["customer_id"] == 7]]),
            "customer_id",
            "repeats the value '7' in the previous",
        ),
        (BEFORE, "customer", "Did you mean 'customer_id'"),
        (BEFORE, None, "both previous= and key="),
    ],
)
def test_a_bad_key_is_named(segments, previous, key, message):
    with pytest.raises(cs.InputError, match=message):
        cs.assign(segments, NOW, previous=previous, key=key)


def test_long_keys_match_as_floats_and_an_odd_previous_table_is_told(segments):
    now = NOW.assign(customer_id=NOW["customer_id"] + 10**11)
    previous = BEFORE.assign(customer_id=BEFORE["customer_id"] + 1e11, spend=BEFORE["spend"] * 1000)
    result = cs.assign(segments, now, previous=previous, key="customer_id")
    assert sum(result.left.values()) == 40
    assert any(warning.startswith("In the previous table: ") for warning in result.warnings)
